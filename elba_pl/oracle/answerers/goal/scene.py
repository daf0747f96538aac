"""All that the Commander is shown. It has no field for the recorded future."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from elba_pl.contracts.goals import Goal
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.scene import Scene
from elba_pl.contracts.timeline import Frames
from elba_pl.oracle.answerers.goal.hints import open_hints
from elba_pl.oracle.answerers.goal.queries import Need
from elba_pl.oracle.goals import open_conditions, true_goal
from elba_pl.teach.game import GameSetup
from elba_pl.teach.instance import EdhInstance, Instance
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import Cell, Pose


@dataclass(frozen=True)
class CommanderScene:
    """A `Scene` with the goal. Only an answerer that says `sees_goal` is shown one.

    Attributes:
        goal: What the episode is judged on.
        unmet: Its open conditions, or for a whole task its open hints.
        dialogue: The recorded lines that the agent was given, then its questions and their answers.
        episode_id: With `asked`, it keys the random draws.
        asked: How many questions have been put before.
    """

    objects: Sequence[SceneObject]
    pose: Pose
    walkable: frozenset[Cell]
    portrait: Callable[[SceneObject], Frames]
    goal: Goal
    unmet: tuple[Need, ...]
    dialogue: tuple[str, ...]
    episode_id: str
    asked: int


def commander_scene(
    room: Scene, instance: Instance, game: GameSetup, asked: Sequence[Candidate] = ()
) -> CommanderScene:
    """Return what the Commander sees of an instance now, after these questions and answers."""
    goal = true_goal(instance, game)
    unmet: Sequence[Need]
    if isinstance(instance, EdhInstance):
        unmet = open_conditions(instance.state_changes.objects, room.objects)
    else:
        assert goal.task is not None
        unmet = open_hints(goal.task, room.objects)
    dialogue = [text for _, text in instance.dialog_history]
    dialogue += [line.text for pair in asked for line in (pair.question, pair.answer) if line]
    seen = room.objects, room.pose, room.walkable, room.portrait
    return CommanderScene(
        *seen, goal, tuple(unmet), tuple(dialogue), instance.instance_id, len(asked)
    )
