"""The stream Actioner's tasks in training: the humans' sub-goals, with a Planner's faults.

The faults are drawn at fixed rates, not from the Planner, so that either can be retrained alone.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle, groupby
from typing import NamedTuple

from elba_pl.contracts.plans import Interaction
from elba_pl.contracts.timeline import Briefing, briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.oracle.reference import reference_plan
from elba_pl.sim.twin.backend import Twin
from elba_pl.storage.draws import keyed_random
from elba_pl.teach.actions import Action
from elba_pl.teach.instance import EdhInstance
from elba_pl.teach.lexicon import OBJECT_CLASSES, SHUT_AWAY, base_type
from elba_pl.teach.pose import HEADINGS, Pose

_MOST_SUBGOALS = 6
_ELSEWHERE = 0.4  # share of tasks that start at a random pose
_SEARCH = 0.25  # share of tasks that fetch something hidden, which the humans' seldom do
_PUTS_DOWN = 0.7  # share of those whose plan first frees a full hand
_HIDING = SHUT_AWAY | {"Chair", "Floor", "GarbageCan", "Shelf", "Sink", "Stool"}
# The chances that a plan forgets a door, names another object, opens a door in vain, skips a step.
_NO_DOOR, _OTHER_OBJECT, _VAIN_DOOR, _SKIPPED = 0.6, 0.2, 0.06, 0.05


class TrainingTask(NamedTuple):
    """An episode to train on: its past, its room at the start, and the sub-goals to follow."""

    briefing: Briefing
    twin: Twin
    plan: list[Interaction]


class TaskSampler:
    """A split's instances, game by game, in a shuffled order that goes round and round.

    The words in its `keyed_random` keys are part of the seed: other words train other weights.
    """

    def __init__(self, corpus: Corpus, split: str, seed: int) -> None:
        self._corpus, self._split, self._seed = corpus, split, seed
        games = [list(g) for _, g in groupby(corpus.edh_instances(split), lambda i: i.game_id)]
        keyed_random(seed, "syllabus").shuffle(games)
        self._instances = [instance for game in games for instance in game]

    def tasks(self, start: int, count: int) -> Iterator[TrainingTask]:
        """Yield `count` tasks from number `start` on. A task depends only on its number."""
        first = start % len(self._instances)
        instances = cycle(self._instances[first:] + self._instances[:first])
        for number, instance in zip(range(start, start + count), instances, strict=False):
            yield self._task(instance, keyed_random(self._seed, "lesson", number))

    def _task(self, instance: EdhInstance, rng: random.Random) -> TrainingTask:
        twin = self._corpus.twin_at(self._split, instance)
        if rng.random() < _ELSEWHERE and twin.walkable:
            cell, yaw = rng.choice(sorted(twin.walkable)), rng.choice(list(HEADINGS))
            twin.teleport(Pose(cell, yaw, twin.pose.horizon))
        plan = faulty(reference_plan(instance)[:_MOST_SUBGOALS], twin, rng)
        hidden = _out_of_sight(twin) if rng.random() < _SEARCH else []
        if hidden:
            puts_down = twin.held is not None and rng.random() < _PUTS_DOWN
            free_hand = [Interaction(Action.PLACE, "CounterTop")] if puts_down else []
            plan = [*free_hand, Interaction(Action.PICKUP, rng.choice(hidden)), *plan[:1]]
        return TrainingTask(briefing_of(instance), twin, plan)


def _out_of_sight(twin: Twin) -> list[str]:
    """Classes that have no instance on an open surface."""
    lying: dict[str, list[bool]] = {}
    for obj in twin.objects:
        name = base_type(obj["objectId"])
        if obj["pickupable"] and name in OBJECT_CLASSES:
            holders = {base_type(parent) for parent in obj["parentReceptacles"] or ()}
            lying.setdefault(name, []).append(not holders.isdisjoint(_HIDING))
    return sorted(name for name, are_hidden in lying.items() if all(are_hidden))


def faulty(plan: Sequence[Interaction], twin: Twin, rng: random.Random) -> list[Interaction]:
    """Return the plan with a Planner's faults drawn into it, or whole if nothing is left."""

    def classes(ability: str) -> list[str]:
        found = {base_type(obj["objectId"]) for obj in twin.objects if obj.get(ability)}
        return sorted(found.intersection(OBJECT_CLASSES))

    stand_ins = {Action.PICKUP: classes("pickupable"), Action.PLACE: classes("receptacle")}
    doors = [name for name in classes("openable") if name in SHUT_AWAY]
    changed = []
    for action, target in plan:
        if rng.random() < (_NO_DOOR if action == Action.OPEN else _SKIPPED):
            continue
        if action == Action.PICKUP and doors and rng.random() < _VAIN_DOOR:
            changed.append(Interaction(Action.OPEN, rng.choice(doors)))
        is_swapped = stand_ins.get(action) and rng.random() < _OTHER_OBJECT
        changed.append(Interaction(action, rng.choice(stand_ins[action]) if is_swapped else target))
    return changed or list(plan)
