"""Labelled sentences from ALFRED (Shridhar et al., CVPR 2020), whose crowd workers wrote them.

ALFRED labels the demonstration, not the sentence. So a label teaches what is said only if the
sentence has words for it: "put the egg on the table" must not come to say that the egg is cooked.
The other labels teach only the guess at what people usually mean. They also score a reader.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from elba_pl.contracts.goals import ALL, GoalEntry, Reader, State, Target
from elba_pl.goal_agent.reader.network import Mark, Role, Sentence, plain_facets
from elba_pl.language.names import CLASSES
from elba_pl.language.tokens import Token, masked, tokenize
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_json

HELD_OUT = "held-out"  # one in `_FOLDS` of the trials in train/, which no training reads
_FOLDS = 8
_REMEDY = "Give ALFRED's json_2.1.0 folder, which holds train/ and valid_seen/."
_TYPES = {name.lower(): name for name in CLASSES} | {
    "sinkbasin": "Sink", "bathtubbasin": "Bathtub", "glassbottle": "Bottle",
}  # fmt: skip
_CUES = {
    "clean": re.compile(r"clean|wash(?! ?(cloth|rag))|rins|wet|damp|soak"),
    "cooked": re.compile(r"heat|cook|warm|hot|microwaved|^microwave|toast(?!er)|bake|nuke"),
    "sliced": re.compile(r"slic|cut|piece|chop|wedge|half|chunk|dice|section"),
}
# States that a sentence may say, though ALFRED has no label for them.
_UNLABELLED = {
    "water": re.compile(r"water(?!ing)|fill|full"),
    "coffee": re.compile(r"coffee(?! ?(table|ma|cup|mug|pot))"),
    "boiled": re.compile(r"boil"),
    "empty": re.compile(r"empty (it|the|a)|pour|dump"),
}
_SOURCE = {"from", "off", "out"}
_IMPLIED = {
    "GarbageCan": re.compile(r"throw|discard|dispos|toss"),
    "Fridge": re.compile(r"chill|cool|refrigerat"),
    "Cabinet": re.compile(r"(under|underneath|below|beneath) (the |a )?(sink|counter)"),
    "CounterTop": re.compile(r"(by|next to|near|beside|of) (the |a )?(sink|toaster|microw|stove)"),
}
_COOLED = re.compile(r"chill|cool|cold|refrigerate")  # no state says so
_DOORS = re.compile(r"open|clos|shut")
_MOVES = re.compile(r"put|plac|set|carr|bring|mov|drop|leav|return|replac|stor|throw|toss|transf")
_INTO_A_NAME = re.compile(r"\b(in|on|into|onto|inside|(?<!next )to) (?!front)(\w+ ){0,3}NAME")
_NESTED = re.compile(r"NAME (in|on|into|inside) the (\w+ )?NAME (on|in) the ")
_SOMEWHERE = re.compile(r"\b(away|back|return|replace|next to|near|by|beside|behind|front|where)\b")
_TASK_STATES: dict[str, State] = {
    "pick_clean_then_place_in_recep": "clean",
    "pick_heat_then_place_in_recep": "cooked",
    "look_at_obj_in_light": "held",
}


class _Description(Struct):
    task_desc: str


class _Descriptions(Struct):
    anns: list[_Description]


class _Parameters(Struct):
    object_target: str
    object_sliced: bool
    mrecep_target: str
    parent_target: str
    toggle_target: str


class Trial(Struct):
    """What the reader needs of a `traj_data.json`."""

    task_id: str
    task_type: str
    pddl_params: _Parameters
    turk_annotations: _Descriptions


def read_trials(folder: Path, split: str) -> list[Trial]:
    """Return the trials of one of ALFRED's splits, or of `HELD_OUT`, which `train` leaves out."""
    part = "train" if split == HELD_OUT else split
    if not (files := sorted((folder / part).glob("*/*/traj_data.json"))):
        raise ElbaError(f"{folder}: it has no {part}/*/*/traj_data.json. {_REMEDY}")
    trials = []
    for path in files:
        trial = read_json(path, Trial, "Unpack ALFRED's archive again.")
        is_held_out = part == "train" and zlib.crc32(trial.task_id.encode()) % _FOLDS == 0
        if is_held_out == (split == HELD_OUT):
            trials.append(trial)
    return trials


def wanted_by(trial: Trial) -> list[Target]:
    """Return a trial's end states, that of its main object first."""
    given = trial.pddl_params
    place, carrier = _type(given.parent_target) or None, _type(given.mrecep_target)
    states: list[State | None] = [_TASK_STATES.get(trial.task_type)]
    states += ["sliced"] if given.object_sliced else []
    number = 2 if trial.task_type == "pick_two_obj_and_place" else 1
    main = Target(_type(given.object_target), (*filter(None, states),), carrier or place, number)
    if given.toggle_target:
        return [main, Target(_type(given.toggle_target), ("on",))]
    return [main, Target(carrier, place=place)] if carrier else [main]


def task_sentences(trials: list[Trial]) -> Iterator[Sentence]:
    for trial in trials:
        for description in trial.turk_annotations.anns:
            if sentence := _labelled(description.task_desc, wanted_by(trial)):
                yield sentence


def _type(name: str) -> str:
    """Return the class of one of ALFRED's names; empty if there is none."""
    return _TYPES.get(name.lower(), "")


def _labelled(text: str, wanted: list[Target]) -> Sentence | None:
    """Find the wanted objects and places in a sentence. Return None if it does not fit them."""
    tokens, text = tokenize(text), text.lower()
    objects, is_whole = {each.object for each in wanted}, len(wanted) == 1
    if not is_whole and _NESTED.search(masked(tokens)):  # to most people, it says which bowl
        return None
    # Another name of a wanted object may repeat its goal, and a door may be meant to stay open.
    repeated = set() if is_whole else objects
    marks = {
        at: Mark(None if repeated & {*token.meanings} or _DOORS.search(text) else "named")
        for at, token in enumerate(tokens)
        if token.name and token.name not in ("water", "microwave", "light")
    } | {0: Mark("word")}
    cued = {state for state, cue in _CUES.items() if cue.search(text)}
    for each in wanted:
        found = [at for at, token in enumerate(tokens) if each.object in token.meanings]
        if not found:
            return None
        at, states, is_pair = found[0], set[str](each.states), each.number == 2
        place = _place(tokens, each.place, at) if each.place else "nowhere"
        place = place or (_unnamed_place(tokens, at, bool(cued & states)) if is_whole else None)
        number = _count(tokens, found) if is_pair else "one"
        if place is None or (is_pair and number is None):
            return None
        unsure = (states & _CUES.keys()) - cued
        if unsure and _is_listed(tokens, at):  # "the knife and the apple" are both wanted
            return None
        unsure |= {state for state, cue in _UNLABELLED.items() if cue.search(text)}
        if not is_whole:
            unsure |= cued - states
        if not is_pair and any(token.number for token in tokens[:at]):
            number = None
        marks[at] = replace(
            _named(tokens[at], "goal", each.object),
            states=each.states,
            unsure=tuple(sorted(unsure)),
            place=place,
            number=number,
            shown_place=each.place,
        )
        if isinstance(place, int) and each.place not in objects:
            marks[place] = _named(tokens[place], marks.get(place, Mark("named")).role, each.place)
    facets = plain_facets("instruction")
    if re.search("other|second", text):
        del facets["other"]
    is_kept_cool = any(each.place == "Fridge" for each in wanted)
    unread = {at for at, t in enumerate(tokens) if _COOLED.match(t.text) and not is_kept_cool}
    return Sentence(tokens, facets, marks, {"unread": unread})


def _named(token: Token, role: Role | None, name: str | None) -> Mark:
    """A "cup" that was a mug teaches what people mean, but not what the word says."""
    if name == "ButterKnife" and token.name == "knife":  # a butter knife is a knife
        return Mark(role)
    is_said = token.own_class in (None, name)
    return Mark(role, name if is_said else None, shown=name)


def _is_listed(tokens: list[Token], at: int) -> bool:
    """Return whether a name comes after another one and "and"."""
    return bool(re.search(r"NAME and( \w+){0,2}$", masked(tokens[:at])))


def _unnamed_place(tokens: list[Token], goal: int, is_treated: bool) -> str | None:
    """Return what a sentence says in place of the demonstration's place, unless it is another."""
    text = " ".join(token.text for token in tokens)
    puts = [at for at, token in enumerate(tokens) if _MOVES.match(token.text)]
    if not puts:
        return "nowhere" if is_treated else None
    start = max(goal, puts[-1])
    rest = masked(tokens[start + 1 :])
    if _INTO_A_NAME.search(rest) or any(cue.search(text) for cue in _IMPLIED.values()):
        return None
    return "somewhere" if _SOMEWHERE.search(text) else None


def _place(tokens: list[Token], place: str, goal: int) -> int | str | None:
    """Return the token that names where an object goes, rather than where it comes from."""
    text = " ".join(token.text for token in tokens)
    named = [at for at, token in enumerate(tokens) if at != goal and place in token.meanings]
    found = [at for at in named if _SOURCE.isdisjoint(t.text for t in tokens[max(0, at - 3) : at])]
    found = found or (named if re.search(r"\b(back|return|replace)\b", text) else [])
    if not found:
        return place if place in _IMPLIED and _IMPLIED[place].search(text) else None
    return min(found, key=lambda at: (at < goal, tokens[at].meanings[0] != place, -at))


def _count(tokens: list[Token], found: list[int]) -> int | str | None:
    """Return what says that there are two: a number, a plural, or "a roll and an empty roll"."""
    if any(token.number == ALL for token in tokens):  # "all" says all, though there were two
        return None
    said = next((at for at, token in enumerate(tokens) if token.number == 2), None)
    first, last = found[0], found[-1]
    is_plural = any(token.is_plural for token in tokens[: last + 1])
    is_plural |= [token.text for token in tokens[first + 1 : first + 2]] == ["s"]  # "CD's"
    is_repeated = any(token.text in ("and", "plus", "with", "as") for token in tokens[first:last])
    return said or ("several" if is_plural or is_repeated else None)


# Those that are scored. The other kinds of task need cooling, a lamp, or one object inside another.
_SCORED = (
    "pick_and_place_simple",
    "pick_two_obj_and_place",
    "pick_clean_then_place_in_recep",
    "pick_heat_then_place_in_recep",
)
_SURFACES = "CoffeeTable CounterTop Desk DiningTable Dresser Shelf SideTable TVStand".split()
_ALIKE = dict.fromkeys(_SURFACES, "a surface") | {"ButterKnife": "Knife"}


def score_on_alfred(reader: Reader, folder: Path, split: str) -> list[bool]:
    """Return for each task whether it is read as one entry: its object, place, count and states."""
    cases = [
        (description.task_desc, wanted_by(trial)[0])
        for trial in read_trials(folder, split)
        if trial.task_type in _SCORED
        for description in trial.turk_annotations.anns
    ]
    if not cases:
        raise ElbaError(
            f"{folder}: {split} has no task of a kind that is scored. Unpack all of it."
        )
    readings = reader.read([text for text, _ in cases])
    return [
        [_coarse(each, each.count) for each in reading.goal] == [_coarse(wanted, wanted.number)]
        for (_, wanted), reading in zip(cases, readings, strict=True)
    ]


def _coarse(wanted: Target | GoalEntry, number: int | str) -> tuple[object, ...]:
    names = (_ALIKE.get(name or "", name) for name in (wanted.object, wanted.place))
    return *names, _CUES.keys() & wanted.states, number == 2
