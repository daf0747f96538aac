"""An answerer that knows the goal, as TEACh's Commander does. Its results are always labelled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from elba_pl.contracts.plans import NEEDS_HAND, Interaction, held_after
from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.scene import Answerer, Scene
from elba_pl.contracts.timeline import Frames
from elba_pl.language.plans import ALL_DONE, instruction
from elba_pl.language.questions import MISSING, WHAT_NEXT
from elba_pl.oracle.reference import still_to_do
from elba_pl.teach.actions import Action
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import Cell, Pose

_SUBGOALS_AN_ANSWER = 4


@dataclass(frozen=True)
class GoalScene:
    """A `Scene` with the goal. Only an answerer that says `knows_goal` is shown one."""

    objects: Sequence[SceneObject]
    pose: Pose
    walkable: frozenset[Cell]
    portrait: Callable[[SceneObject], Frames]
    past: Sequence[Interaction]  # before the episode
    reference: Sequence[Interaction]  # the recorded Driver's
    done: Sequence[Interaction]  # the agent's
    is_met: bool


class CommanderAnswerer:
    """Says what to do next, and leaves questions about the room to `scene`."""

    knows_goal = True

    def __init__(self, scene: Answerer) -> None:
        self._scene = scene

    def answer(self, question: Question, scene: Scene) -> Answer | None:
        if question.kind not in (WHAT_NEXT.name, MISSING.name):
            answer = self._scene.answer(question, scene)
            return Answer(answer.text, "commander", answer.cost) if answer else None
        assert isinstance(scene, GoalScene)
        return Answer(ALL_DONE if scene.is_met else _what_next(scene), "commander")


def _what_next(scene: GoalScene) -> str:
    # If every sub-goal was done and the goal is still open, something went wrong: begin again.
    remaining = still_to_do(scene.reference, scene.done) or list(scene.reference)
    before = scene.reference[: len(scene.reference) - len(remaining)]
    needed = held_after([*scene.past, *before])
    uses_hand = next((d for d in remaining if d.action in (Action.PICKUP, *NEEDS_HAND)), None)
    is_needed = uses_hand and uses_hand.action in NEEDS_HAND
    if needed and is_needed and needed != held_after([*scene.past, *scene.done]):
        remaining.insert(0, Interaction(Action.PICKUP, needed))
    said = instruction(remaining[:_SUBGOALS_AN_ANSWER])
    return said if len(remaining) > _SUBGOALS_AN_ANSWER else f"{said} {ALL_DONE}"
