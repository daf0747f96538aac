"""An instance's true goal, in the agent's terms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from elba_pl.contracts.coverage import IMPLYING, brings_about
from elba_pl.contracts.goals import (
    PLACE_PROPERTY,
    STATE_OF,
    Condition,
    Goal,
    GoalBelief,
    GoalPlanner,
    TaskCall,
)
from elba_pl.contracts.timeline import Briefing
from elba_pl.teach.game import GameSetup
from elba_pl.teach.instance import Changes, EdhInstance, Instance
from elba_pl.teach.lexicon import base_type, exact_type, source_id, uncut_type
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import Component, Task, edh_task

_FOR_SLICES = frozenset({"Bowl", "Microwave", "Pan", "Plate", "Pot", "Toaster"})


def true_goal(instance: Instance, game: GameSetup) -> Goal:
    """Return what an instance is judged on."""
    if isinstance(instance, EdhInstance):
        return Goal(conditions_of(instance.state_changes.objects))
    return Goal(task=TaskCall(game.task_id, tuple(game.task_params)))


class TrueGoalPlanner(GoalPlanner):
    """A `GoalPlanner` that is told the goal, to measure all the rest.

    Args:
        goal_of: From an episode's id to its true goal.
    """

    def __init__(self, goal_of: Callable[[str], Goal]) -> None:
        self._goal_of = goal_of

    def beliefs(
        self, briefings: Sequence[Briefing], known: Sequence[Sequence[Condition]] = ()
    ) -> list[GoalBelief]:
        return [GoalBelief((self._goal_of(each.episode_id),), (1.0,)) for each in briefings]


def conditions_of(changes: Changes) -> tuple[Condition, ...]:
    """Return an EDH goal as conditions, without those that the others imply.

    What is put somewhere has been taken, and pieces inherit all that was done to their source.
    """
    counts = Counter(
        condition
        for object_id, values in _by_source(changes).items()
        for condition in _conditions_on(exact_type(object_id), values)
    )
    return tuple(sorted(each._replace(number=count) for each, count in counts.items()))


def open_conditions(changes: Changes, objects: Sequence[SceneObject]) -> list[Condition]:
    """Return the conditions of an EDH goal that TEACh's check finds unmet. None means success."""
    unmet = [
        component
        for component in edh_task(changes).components.values()
        if not check_progress(Task(0, "", {"": component}), objects).success
    ]
    conditions = conditions_of(changes)
    found = {each for component in unmet for each in _standing_for(component, conditions)}
    return sorted(found)


def _standing_for(component: Component, conditions: Sequence[Condition]) -> Iterable[Condition]:
    """Return the conditions that would meet a component: its own, or else those that imply it."""
    kind, (name, value) = component.wanted, list(component.conditions.items())[-1]
    whole = uncut_type(kind)
    own = _condition_of(kind, name, value)
    if name == "objectType":
        return [Condition(whole, "sliced")]
    if own is None:  # a change that no action of the Driver's brings about
        return []
    related = [c for c in conditions if c.object in (kind, whole)]
    same = [c for c in related if c[1:3] == own[1:3]]
    implying = [c for c in related if c.state in IMPLYING.get(own.state, ())]
    return same or implying or [own]


def _by_source(changes: Changes) -> Changes:
    """Give the source of new pieces the changes that all of them inherited from it."""
    cut: dict[str, list[str]] = defaultdict(list)
    for object_id, values in changes.items():
        if "objectType" in values:
            cut[source_id(object_id)].append(object_id)
    result = {object_id: dict(values) for object_id, values in changes.items()}
    for source, pieces in cut.items():
        inherited: dict[str, Any] = {"objectType": base_type(source)}
        for name in changes[pieces[0]].keys() - {"objectType"}:
            shared = [changes[piece][name] for piece in pieces if name in changes[piece]]
            if len(shared) == len(pieces) > 1:
                inherited[name] = _most_original(shared)
        result[source] = result.get(source, {}) | inherited
        for piece in pieces:
            own = changes[piece].items()
            result[piece] = {
                k: v for k, v in own if k != "objectType" and inherited.get(k, ()) != v
            }
        # The end of a loaf is no slice, and has only its source's native states.
        result.pop(f"{source}|{base_type(source)}_0", None)
    return result


def _most_original(values: list[Any]) -> Any:
    """Return the value that pieces had when cut. Some have been moved since, most to a dish."""
    counts = Counter(values)

    def rank(value: Any) -> tuple[bool, int]:
        was_moved = value is None or base_type(str(value)) in _FOR_SLICES
        return not was_moved, counts[value]

    return max(counts, key=rank)


def _conditions_on(kind: str, values: dict[str, Any]) -> Iterator[Condition]:
    found = {each for item in values.items() if (each := _condition_of(kind, *item))}
    if Condition(kind, "coffee") in found and "simbotIsFilledWithWater" not in values:
        found.discard(Condition(kind, "water"))  # coffee is a liquid too
    return (c for c in found if not any(brings_about(other, c) for other in found - {c}))


def _condition_of(kind: str, name: str, value: Any) -> Condition | None:
    """Return the condition that gives an object of this type a property's value, if any does."""
    if name == "objectType":
        return Condition(kind, "sliced")
    if name == PLACE_PROPERTY and value is not None:
        return Condition(kind, "in", base_type(value))
    state = STATE_OF.get((name, bool(value)))
    return Condition(kind, state) if state else None
