"""What an episode left undone, and why it failed."""

from collections.abc import Sequence

from elba_pl.contracts.agent import Account
from elba_pl.contracts.coverage import changes_of, covers, names_in
from elba_pl.contracts.goals import Condition, Goal
from elba_pl.contracts.records import Cause, Ending, InteractionRecord
from elba_pl.language.checklist import Checklist
from elba_pl.teach.lexicon import classes_of, uncut_type
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.tasks import Task


class GoalWatch:
    """Follows the lines of a goal's checklist through an episode.

    Args:
        task: What the episode is judged on.
        objects: The room as the episode begins.
    """

    def __init__(self, task: Task, objects: Sequence[SceneObject]) -> None:
        self._checklist = Checklist(task)
        self._ticks = self._checklist.check(objects)
        self._has_held = all(self._ticks)
        self._met: set[int] = set()  # the lines that the agent has brought about at some step

    def update(self, objects: Sequence[SceneObject]) -> None:
        """Check the room again, after it has changed."""
        before, self._ticks = self._ticks, self._checklist.check(objects)
        self._has_held |= all(self._ticks)
        self._met |= {line for line, holds in enumerate(self._ticks) if holds and not before[line]}

    @property
    def is_undone(self) -> bool:
        """Whether the whole goal, or a line that the agent met, has held and no longer does."""
        lost = {line for line, holds in enumerate(self._ticks) if not holds}
        return bool(lost if self._has_held else lost & self._met)

    @property
    def open_lines(self) -> list[str]:
        lines = zip(self._checklist.lines, self._ticks, strict=True)
        return [line for line, holds in lines if not holds]


def cause_of(
    ending: Ending,
    is_undone: bool,
    goal: Goal,
    unmet: Sequence[Condition | str],
    account: Account | None,
    interactions: Sequence[InteractionRecord],
) -> Cause | Ending:
    """Return the first cause that fits a failed episode. docs/evaluation.md gives the order.

    Args:
        ending: Why the episode is over. Unless the agent stopped or met a limit, it is the cause.
        is_undone: As `GoalWatch` tells.
        goal: The true goal.
        unmet: What is open at the end.
        account: The agent's side, if it gave one.
        interactions: Those that it tried.
    """
    if ending not in ("stop", "max_traj_steps", "max_api_fails"):
        return ending
    # A condition that was met in passing did not have to be pursued.
    left = goal._replace(conditions=tuple(each for each in goal.conditions if each in unmet))
    if account and account.goal is not None and not covers(account.goal, left):
        return "wrong_goal"
    if is_undone:
        return "undone"
    if ending == "max_traj_steps":
        return "out_of_steps"
    if ending == "max_api_fails":
        return "interaction_failed"
    names = names_in(changes_of(left), with_means=True)

    def is_needed(kind: str) -> bool:
        return not names.isdisjoint(classes_of(uncut_type(kind)))

    for kind, reason in account.given_up if account else ():
        if is_needed(kind):
            return reason
    last = {(each.action, each.target): each.worked for each in interactions}
    if any(kind and is_needed(kind) and not worked for (_, kind), worked in last.items()):
        return "interaction_failed"
    return "unknown"
