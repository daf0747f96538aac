"""Sub-goals: TEACh's verb-and-object lists, and the same in the paper's words."""

from collections.abc import Sequence
from typing import NamedTuple

from elba_pl.teach.actions import Action
from elba_pl.teach.instance import ActionRecord, Instance
from elba_pl.teach.lexicon import base_type, preposition, words

NAVIGATE = "Navigate"
SEPARATOR = "; "
_UNKNOWN = "object"


class SubGoal(NamedTuple):
    verb: str
    target: str  # for Place and Pour, the destination
    held: str

    @property
    def text(self) -> str:
        target, held = words(self.target), words(self.held)
        if self.verb == NAVIGATE:
            return f"find {target}"
        if self.verb == Action.PLACE:
            return f"place {held} {preposition(self.target)} {target}"
        if self.verb == Action.POUR:
            return f"pour {held} into {target}"
        return f"{words(self.verb)} {target}"


def subgoals(records: Sequence[ActionRecord], past: Sequence[ActionRecord] = ()) -> list[SubGoal]:
    """The sub-goals of `records`; `past` tells what is in the hand at their start."""
    pickups = [record for record in past if record.action_name == Action.PICKUP]
    held = _target(pickups[-1]) if pickups else _UNKNOWN
    result = []
    moved = False
    for record in records:
        if not record.is_interaction:
            moved = True  # speech counts as moving, as in TEACh's files
            continue
        target = _target(record)
        if moved:
            result.append(SubGoal(NAVIGATE, target, held))
        result.append(SubGoal(record.action_name, target, held))
        moved = False
        if record.action_name == Action.PICKUP:
            held = target
    return result


def future_plan(instance: Instance) -> str:
    """Return the sub-goals of the human's future actions, as the text that plans are scored on."""
    goals = subgoals(instance.driver_actions_future, instance.driver_action_history)
    return SEPARATOR.join(goal.text for goal in goals)


def flat_subgoals(records: Sequence[ActionRecord]) -> list[str]:
    """The form of `history_subgoals` and `future_subgoals`."""
    return [word for goal in subgoals(records) for word in (goal.verb, goal.target)]


def _target(record: ActionRecord) -> str:
    return base_type(record.oid) if record.oid else _UNKNOWN
