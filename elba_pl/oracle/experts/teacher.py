"""The expert as a teacher: it carries out the learner's own sub-goal, whether or not it is wise.

`approach` searches anew from each pose, and aims for itself. A learner leaves the path at every
other step and clicks with the pointer, so a route is a field that the pointer has checked.

A plan names classes, so the teacher picks among instances by rules that a learner can see.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from elba_pl.contracts.plans import NEEDS_HAND, Interaction
from elba_pl.oracle.experts.expert import Ease, Use, nearest, preparations, remedies
from elba_pl.oracle.experts.reachable import Field, Station
from elba_pl.oracle.pointer import middle_of, pointed
from elba_pl.sim.driver import ELIGIBLE, REACH, Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import Box
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import base_type
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import GRID, HEADINGS, HORIZONS, Pose

_TRAVEL_HORIZON = 30  # shows both the floor and what stands on counters
_ALMOST_THERE = 2  # motions from the end, within which the head may stay as it is
_MOST_REFUSALS = 30  # stations, after which the fault is not in the pose
_LOOKS = (Action.LOOK_UP, Action.LOOK_DOWN)
# These broadcast to (yaws, horizons, cells).
_YAWS = list(HEADINGS)
_DX, _DZ = np.array(list(HEADINGS.values())).T[..., None, None]
_SIN, _COS = (of(np.radians(HORIZONS))[:, None] for of in (np.sin, np.cos))


# Clicks well within reach first, so that a learner that is a step off still succeeds.
_EASES = (Ease(1.2, 0.15), Ease(REACH, 0.0))


class Route:
    """Holds until an object changes. `targets` index the objects that will do, all of one class."""

    def __init__(self, twin: Twin, action: Action, targets: Collection[int], size: int) -> None:
        self.action = action
        self.object_class = base_type(twin.objects[next(iter(targets))]["objectId"])
        self._scout, self._targets, self._size = twin.plain(), targets, size
        # The pointer has one click for each pose, so what was refused is tried from elsewhere.
        self._stiff = {a.pose[:2] for look in _LOOKS for a in twin.vain(look)}
        self._vain = {a.pose[:2] for i in targets for a in twin.vain(action, twin.objects[i])}
        self._floor = twin.walkable | {twin.pose.cell}
        self._eases = list(_EASES)
        self._field: Field
        self._survey()

    def next_action(self, pose: Pose) -> Action | None:
        """A motion, the interaction itself, or None if there is no way."""
        here = (pose.cell, pose.yaw)
        while self._eases:
            if not (way := self._field.at(here)) or self._refusals > _MOST_REFUSALS:
                del self._eases[0]
                self._survey()
                continue
            steps, end = way
            horizons = sorted(self._ends[end], key=lambda h: abs(h - pose.horizon))
            horizon = next((h for h in horizons if self._works(Pose(end[0], end[1], h))), None)
            if horizon is not None:
                return self._towards(pose, steps, horizon)
            del self._ends[end]
            self._refusals += 1
            self._field = Field(self._ends, self._floor)
        return None

    def _towards(self, pose: Pose, steps: int, last_horizon: int) -> Action:
        horizon = (
            _TRAVEL_HORIZON if steps > _ALMOST_THERE else pose.horizon if steps else last_horizon
        )
        if horizon != pose.horizon and pose[:2] not in self._stiff:
            return Action.LOOK_DOWN if horizon > pose.horizon else Action.LOOK_UP
        for motion in (Action.FORWARD, Action.TURN_LEFT, Action.TURN_RIGHT):
            after = pose.after(motion)
            if (way := self._field.at((after.cell, after.yaw))) and way[0] < steps:
                return motion
        return self.action

    def _survey(self) -> None:
        """Find the poses that face a target from near enough, without rendering any."""
        self._ends: dict[Station, list[int]] = {}
        self._verdicts: dict[Pose, bool] = {}
        self._refusals = 0
        cells = sorted(self._floor)
        eyes = np.insert(np.array(cells) * GRID, 1, self._scout.camera.origin[1], axis=1)
        for index in self._targets if self._eases else ():
            box, (reach, margin) = Box.of(self._scout.objects[index]), self._eases[0]
            core = box.scaled(0.5, 0.5, 0.5) if margin else box
            east, up, north = (np.clip(eyes, core.low, core.high) - eyes).T
            near = np.flatnonzero(np.hypot(east, north) <= reach)
            east, up, north = east[near], up[near], north[near]
            ahead, aside = east * _DX + north * _DZ, east * _DZ - north * _DX
            limit = (ahead * _COS - up * _SIN) * (1 - 2 * margin)
            in_view = np.maximum(abs(aside), abs(ahead * _SIN + up * _COS)) < limit
            for turn, tilt, row in np.argwhere(in_view).tolist():
                self._ends.setdefault((cells[near[row]], _YAWS[turn]), []).append(HORIZONS[tilt])
        self._field = Field(self._ends, self._floor)

    def _works(self, pose: Pose) -> bool:
        if pose[:2] in self._vain or pose[:2] in self._stiff:
            return False
        if pose not in self._verdicts:
            self._verdicts[pose] = self._try(pose)
        return self._verdicts[pose]

    def _try(self, pose: Pose) -> bool:
        scout = self._scout
        scout.teleport(pose)
        mask = scout.render(self._size).mask
        index = pointed(scout.objects, mask).get(self.object_class)
        if index is None or index not in self._targets:
            return False
        point = middle_of(mask, index)
        if point is None or scout.distance_at(point) > self._eases[0].reach + 0.1:
            return False
        driver = Driver(scout.fork())
        driver.step(self.action, point)
        return base_type(driver.last_target or "") == self.object_class


# What the Driver put into one of these, it comes back for.
_WORKPLACES = frozenset({"CoffeeMachine", "Microwave", "Pan", "Pot", "Sink", "Toaster"})


class Advice(NamedTuple):
    action: Action
    object_class: str  # of the interaction that the action leads to; it may only prepare


class Teacher:
    """Ask it at every step of one episode, whoever acts. `size` is that of the pointer's masks."""

    def __init__(self, twin: Twin, size: int) -> None:
        self._twin = twin
        self._size = size
        self._task: object = None
        self._route: Route | None = None

    def advise(
        self, interaction: Interaction, following: Interaction | None, changes: int
    ) -> Advice | None:
        """None if the sub-goal cannot be done. `changes` counts the successful interactions."""
        if self._task != (task := (interaction, following, changes, len(self._twin.refused))):
            routes = (
                Route(self._twin, *aim, self._size) for aim in self._aims(interaction, following)
            )
            self._task = task
            self._route = next((r for r in routes if r.next_action(self._twin.pose)), None)
        action = self._route.next_action(self._twin.pose) if self._route else None
        return Advice(action, self._route.object_class) if self._route and action else None

    def _aims(
        self, interaction: Interaction, following: Interaction | None
    ) -> Iterator[tuple[Action, set[int]]]:
        """Interactions that would bring the sub-goal nearer, the best first."""
        twin = self._twin
        held = twin.held["objectId"] if twin.held and interaction.action in NEEDS_HAND else None
        targets = _best_instances(twin, interaction, following)
        if not targets or not Driver(twin).hand_allows(interaction.action):
            return
        index_of = {obj["objectId"]: index for index, obj in enumerate(twin.objects)}
        uses = [Use(interaction.action, obj["objectId"], held) for obj in targets]
        needs = {use.target: preparations(use, twin) for use in uses}
        if ready := {index_of[use.target] for use in uses if needs[use.target] == [use]}:
            yield interaction.action, ready
        first = needs[nearest(targets, twin.camera.origin.tolist())[0]["objectId"]]
        doors = [use for use in remedies(first[0], twin) if use.action == Action.CLOSE]
        for use in dict.fromkeys([*(use for use in first if use not in uses), *doors[:2]]):
            yield use.action, {index_of[use.target]}


def _best_instances(
    twin: Twin, interaction: Interaction, following: Interaction | None
) -> list[SceneObject]:
    eligible = [
        obj
        for obj in twin.objects
        if base_type(obj["objectId"]) == interaction.target
        and ELIGIBLE[interaction.action](obj)
        and not obj["isSliced"]
    ]
    is_fetching = (
        interaction.action == Action.OPEN and following and following.action == Action.PICKUP
    )
    wanted = _best_instances(twin, following, None) if following and is_fetching else []
    holders = {parent for obj in wanted for parent in obj["parentReceptacles"] or ()}
    destination = following.target if following and following.action == Action.PLACE else None

    def merit(obj: SceneObject) -> tuple[bool, ...]:
        is_part = obj["objectType"] != interaction.target  # a slice or a basin
        if interaction.action != Action.PICKUP:
            is_clean = interaction.action == Action.PLACE and not obj["isDirty"]
            return obj["objectId"] in holders, is_part, is_clean
        put_on = base_type(obj.get("simbotLastParentReceptacle") or "")
        stands_on = {put_on, *map(base_type, obj["parentReceptacles"] or ())}
        is_delivered = destination in stands_on and destination != "CounterTop"
        needs_washing = destination == "Sink" and obj["isDirty"]
        return is_part, not is_delivered, needs_washing, put_on in _WORKPLACES

    best = max(map(merit, eligible), default=())
    return [obj for obj in eligible if merit(obj) == best]
