"""The listening E.T.'s tasks in training: the humans' sub-goals, and errands that it must be told.

The errands are drawn at fixed rates, not from the Planner, so that either can be retrained alone.
"""

import random
from collections.abc import Iterator
from itertools import cycle, groupby
from typing import NamedTuple

from elba_pl.contracts.plans import Interaction
from elba_pl.contracts.timeline import Briefing, briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.oracle.reference import needed_plan
from elba_pl.sim.twin.backend import Twin
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.actions import Action
from elba_pl.teach.instance import EdhInstance
from elba_pl.teach.lexicon import OBJECT_CLASSES, SHUT_AWAY, base_type
from elba_pl.teach.pose import HEADINGS, Pose

_ELSEWHERE = 0.4  # share of tasks that start at a random pose
# Shares of the tasks: the human's plan, that and another, another alone, and fetching something.
_KINDS = {"own": 0.45, "longer": 0.15, "other": 0.2, "fetch": 0.2}
_HIDDEN = 0.5  # share of the fetching that is of something out of sight, if there is any
_HIDING = SHUT_AWAY | {"Chair", "Floor", "GarbageCan", "Shelf", "Sink", "Stool"}
_DRAWS = 20  # of another instance's plan, until one fits the room


class TrainingTask(NamedTuple):
    """An episode to train on: its past, its room at the start, and the sub-goals to follow."""

    briefing: Briefing
    twin: Twin
    plan: list[Interaction]
    is_errand: bool  # whether the plan is not the one that the dialogue led to


class TaskSampler:
    """A split's instances, game by game, in a shuffled order that goes round and round.

    The words in its `keyed_random` keys are part of the seed: other words train other weights.
    """

    def __init__(self, corpus: Corpus, split: str, seed: int, has_errands: bool = True) -> None:
        self._corpus, self._split, self._seed = corpus, split, seed
        self._kinds = _KINDS if has_errands else {"own": 1.0}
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
        (kind,) = rng.choices(list(self._kinds), list(self._kinds.values()))
        plan = needed_plan(instance) if kind in ("own", "longer") else []
        if kind != "own":
            plan += (kind != "fetch" and self._other_plan(twin, rng)) or _fetching(twin, rng)
        return TrainingTask(briefing_of(instance), twin, plan, kind != "own")

    def _other_plan(self, twin: Twin, rng: random.Random) -> list[Interaction]:
        present = {base_type(obj["objectId"]) for obj in twin.objects}
        plans = (needed_plan(rng.choice(self._instances)) for _ in range(_DRAWS))
        return next((p for p in plans if len(p) > 1 and {e.target for e in p} <= present), [])


def _fetching(twin: Twin, rng: random.Random) -> list[Interaction]:
    """Return a plan that takes any loose thing to any furniture."""
    lying: dict[str, list[bool]] = {}
    places = set()
    for obj in twin.objects:
        if (name := base_type(obj["objectId"])) not in OBJECT_CLASSES:
            continue
        if obj["pickupable"]:
            holders = {base_type(parent) for parent in obj["parentReceptacles"] or ()}
            lying.setdefault(name, []).append(not holders.isdisjoint(_HIDING))
        elif obj["receptacle"] and name != "Floor":
            places.add(name)
    hidden = sorted(name for name, are_hidden in lying.items() if all(are_hidden))
    thing = rng.choice(hidden if hidden and rng.random() < _HIDDEN else sorted(lying))
    place = rng.choice(sorted(places))
    return [Interaction(Action.PICKUP, thing), Interaction(Action.PLACE, place)]
