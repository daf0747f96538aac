"""What an answerer may see of the room, and the answerer's interface."""

from collections.abc import Sequence
from typing import Protocol

from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.timeline import Frames
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import Cell, Pose

# How a result lists the ground truth of an answerer that `sees_goal`.
GOAL_THROUGH_ANSWERS = "the goal and which of its conditions hold, through answers"


class Scene(Protocol):
    """The room as it is now. It knows nothing of the goal."""

    @property
    def objects(self) -> Sequence[SceneObject]: ...

    @property
    def pose(self) -> Pose: ...

    @property
    def walkable(self) -> frozenset[Cell]: ...

    def portrait(self, obj: SceneObject) -> Frames:
        """The object's pixels, (n, 3), from a camera that nothing obstructs."""
        ...


class Answerer(Protocol):
    def answer(self, question: Question, scene: Scene) -> Answer | None:
        """None means that there is no answer."""
        ...


def knows_goal(answerer: Answerer) -> bool:
    """Return whether an answerer is shown the goal, and the recorded sub-goals."""
    return getattr(answerer, "knows_goal", False)


def sees_goal(answerer: Answerer) -> bool:
    """Return whether an answerer is shown the goal and what is open of it, but not the future."""
    return getattr(answerer, "sees_goal", False)
