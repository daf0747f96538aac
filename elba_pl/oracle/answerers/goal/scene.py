"""All that the Commander is shown. It has no field for the recorded future."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from msgspec.structs import replace

from elba_pl.contracts.coverage import targets_in
from elba_pl.contracts.goals import Goal, Target, TaskCall
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.scene import Scene
from elba_pl.contracts.timeline import Frames
from elba_pl.oracle.answerers.goal.queries import Need
from elba_pl.oracle.goals import open_conditions, true_goal
from elba_pl.teach.game import GameSetup
from elba_pl.teach.instance import EdhInstance, Instance
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import Cell, Pose
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import Component, Task, build_task


@cache
def task_hints(call: TaskCall) -> tuple[Target, ...]:
    """Return every hint of a task, in working order. It needs no room."""
    return tuple(_hints(_task(call), lambda _: False))


def open_hints(call: TaskCall, objects: Sequence[SceneObject]) -> list[Target]:
    """Return the hints that are still to be carried out. There are none once the task is met."""
    if check_progress(task := _task(call), objects).success:
        return []
    return list(_hints(task, lambda part: check_progress(part, objects).success))


def task_parts(call: TaskCall) -> dict[str, Task]:
    """Return a task and all its sub-tasks, by name."""

    def parts(task: Task) -> Iterator[Task]:
        yield task
        yield from (part for c in task.components.values() if c.task for part in parts(c.task))

    return {each.task_name: each for each in parts(_task(call))}


@cache
def _task(call: TaskCall) -> Task:
    return build_task(call.task_id, call.params)


def _hints(task: Task, is_met: Callable[[Task], bool], servings: int = 1) -> Iterator[Target]:
    """Yield a hint for each component that cannot be added to those that are met."""
    tails = [each.tail_entity_list[0] for each in task.relations]
    keys = [key for key, c in task.components.items() if c.determiner != "0" and key not in tails]
    met: list[str] = []
    for key in keys:
        component, hints = task.components[key], targets_in(_only(task, [*tails, key]))
        if not hints:  # a tool need only exist
            continue
        if is_met(_only(task, [*tails, *met, key])):
            met.append(key)
        elif not (dish := hints[0]).holds:
            yield from hints
        elif component.task and component.task.relations:  # a whole dish: first what goes in it

            def is_part_met(part: Task, whole: Component = component) -> bool:
                return is_met(Task(0, "", {"": replace(whole, task=part)}))

            yield from _hints(component.task, is_part_met, dish.number)
            if dish.place:
                yield dish._replace(states=(), holds=(dish.holds[0]._replace(number=0),))
        else:  # one part of a dish, which joins the first
            first = targets_in(task)[0].holds[0]._replace(number=0)
            yield dish._replace(number=servings, holds=(first,) * (key != keys[0]) + dish.holds)


def _only(task: Task, keys: Sequence[str]) -> Task:
    """Return a task with only these components. The check skips a relation's missing heads."""
    return replace(task, components={k: v for k, v in task.components.items() if k in keys})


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
