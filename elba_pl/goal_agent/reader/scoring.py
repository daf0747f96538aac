"""Scores a reader on ALFRED's descriptions of whole tasks."""

from pathlib import Path
from typing import NamedTuple

from elba_pl.contracts.goals import GoalEntry, Reader, SentenceReading, Target
from elba_pl.goal_agent.reader.alfred import read_trials, wanted_by
from elba_pl.storage.errors import ElbaError

# The other kinds of task need cooling, a lamp, or one object inside another.
_TASKS = (
    "pick_and_place_simple",
    "pick_two_obj_and_place",
    "pick_clean_then_place_in_recep",
    "pick_heat_then_place_in_recep",
)
_SURFACES = "CoffeeTable CounterTop Desk DiningTable Dresser Shelf SideTable TVStand".split()
_ALIKE = dict.fromkeys(_SURFACES, "a surface") | {"ButterKnife": "Knife"}
_STATES = {"clean", "cooked", "sliced"}


class Scored(NamedTuple):
    text: str
    wanted: Target
    reading: SentenceReading

    @property
    def is_right(self) -> bool:
        """Whether the goal is one entry, with the object, place, count and states wanted."""
        found = [_coarse(each, each.count) for each in self.reading.goal]
        return found == [_coarse(self.wanted, self.wanted.number)]


def _coarse(wanted: Target | GoalEntry, number: int | str) -> tuple[object, ...]:
    names = (_ALIKE.get(name or "", name) for name in (wanted.object, wanted.place))
    return *names, _STATES.intersection(wanted.states), number == 2


def score_on_alfred(reader: Reader, folder: Path, split: str = "valid_seen") -> list[Scored]:
    cases = [
        (description.task_desc, wanted_by(trial)[0])
        for trial in read_trials(folder, split)
        if trial.task_type in _TASKS
        for description in trial.turk_annotations.anns
    ]
    if not cases:
        raise ElbaError(
            f"{folder}: {split} has no task of a kind that is scored. Unpack all of it."
        )
    readings = reader.read([text for text, _ in cases])
    return [Scored(*case, reading) for case, reading in zip(cases, readings, strict=True)]
