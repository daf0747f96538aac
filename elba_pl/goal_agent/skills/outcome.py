"""What a skill is: a generator of attempts, which ends with an outcome."""

from collections.abc import Generator
from typing import Literal, NamedTuple

from elba_pl.contracts.agent import Move
from elba_pl.goal_agent.memory.memory import Attempt, Memory
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.teach.lexicon import uncut_type

_ROUNDING = 0.5 / 900  # TEACh rounds a click to a pixel's corner, and looks at that pixel's middle


def move_of(attempt: Attempt, memory: Memory) -> Move:
    """Return the move for an attempt that was made from the memory's present view."""
    if attempt.target is None or attempt.pixel is None:
        return Move(attempt.action)
    size, (row, column) = len(memory.percept.depth), attempt.pixel
    point = (column + 0.5) / size - _ROUNDING, (row + 0.5) / size - _ROUNDING
    name = uncut_type(attempt.target.kind).removesuffix("Basin")
    return Move(attempt.action, name, point)


Reason = Literal["not_found", "unreachable", "refused", "no_room", "hand"]


class Outcome(NamedTuple):
    """How a skill ended. It is true if the skill worked.

    Attributes:
        reason: Why it failed: the object is nowhere, or no pose reaches it; the simulator refused
            the action, or a Place; or the hand did not hold what was needed.
        about: The type of the object that it failed on.
    """

    reason: Reason | None = None
    about: str = ""

    def __bool__(self) -> bool:
        return self.reason is None


DONE = Outcome()
# Whoever runs one takes each attempt, shows the next view to the `Memory`, and then resumes it.
Skill = Generator[Attempt, None, Outcome]
Steps = Generator[Attempt, None, None]  # a skill that tells of failure by raising `Failed`


class Failed(Exception):
    """A part of a chore has failed.

    Args:
        outcome: The part's.
        culprit: The instance that it failed on. It counts as less promising from now on.
    """

    def __init__(self, outcome: Outcome, culprit: Instance | None = None) -> None:
        super().__init__(outcome)
        self.outcome = outcome
        if culprit:
            culprit.failures += 1


def must(skill: Skill, instance: Instance | None = None) -> Steps:
    """Run a skill, and raise `Failed` if it fails on its instance."""
    if not (outcome := (yield from skill)):
        raise Failed(outcome, instance)
