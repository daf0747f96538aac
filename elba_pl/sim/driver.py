"""TEACh's Driver: the 17 actions and their bookkeeping, over any backend."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from elba_pl.sim.backend import NO_OBJECT, SCREEN, Backend, Point
from elba_pl.teach.actions import ACTIONS, MOTIONS, Action
from elba_pl.teach.game import Event
from elba_pl.teach.objects import (
    BASINS,
    SceneObject,
    index_by_id,
    is_lit,
    is_piece,
    parent_ids,
    xyz,
)


class Before(NamedTuple):
    """Which objects were filled or cooked just before an interaction."""

    filled: frozenset[str]
    cooked: frozenset[str]

    @classmethod
    def of(cls, objects: Sequence[SceneObject]) -> "Before":
        return cls(
            frozenset(obj["objectId"] for obj in objects if obj["isFilledWithLiquid"]),
            frozenset(obj["objectId"] for obj in objects if obj["isCooked"]),
        )


def is_running(obj: SceneObject, object_type: str) -> bool:
    return obj["objectType"] == object_type and obj["isToggled"]


def is_heating(obj: SceneObject) -> bool:
    return is_lit(obj) or is_running(obj, "Microwave")


def apply_rules(backend: Backend, before: Before) -> None:
    index = index_by_id(backend.objects)
    faucets = [obj for obj in backend.objects if obj["objectType"] == "Faucet"]
    affected = [
        (obj, [index[p] for p in parent_ids(obj, index) if p in index])
        for obj in backend.objects
        if obj["dirtyable"] or obj["canFillWithLiquid"] or obj["cookable"]
    ]
    # Sinks go first for all objects: boiling depends on the parent's water.
    for obj, parents in affected:
        if any(p["objectType"] in BASINS and _tap_runs(p, faucets) for p in parents):
            _rinse(backend, obj)
    for obj, parents in affected:
        newly_filled = obj["isFilledWithLiquid"] and obj["objectId"] not in before.filled
        if newly_filled and any(is_running(parent, "CoffeeMachine") for parent in parents):
            obj["simbotIsFilledWithCoffee"] = True
        if obj["isCooked"] or (obj["cookable"] and any(map(is_heating, parents))):
            obj["simbotIsCooked"] = True
        newly_cooked = obj["isCooked"] and obj["objectId"] not in before.cooked
        if newly_cooked and any(map(_holds_water, parents)):
            obj["simbotIsBoiled"] = True


def _tap_runs(basin: SceneObject, faucets: list[SceneObject]) -> bool:
    def distance(faucet: SceneObject) -> float:
        return math.dist(xyz(faucet["position"]), xyz(basin["position"]))

    return bool(faucets) and min(faucets, key=distance)["isToggled"]


def _rinse(backend: Backend, obj: SceneObject) -> None:
    if obj["isDirty"]:
        backend.clean(obj)
    if obj["canFillWithLiquid"]:
        backend.set_liquid(obj, "water")
        obj["simbotIsFilledWithWater"] = 1


def _holds_water(obj: SceneObject) -> bool:
    return obj["isFilledWithLiquid"] or bool(obj.get("simbotIsFilledWithWater"))


REACH = 1.5  # metres
_WINDOW = 10  # pixels searched on each side of a click

ELIGIBLE: dict[Action, Callable[[SceneObject], bool]] = {
    Action.PICKUP: lambda obj: obj["pickupable"] and not obj["isPickedUp"],
    Action.PLACE: lambda obj: obj["receptacle"],
    Action.OPEN: lambda obj: obj["openable"] and not obj["isOpen"],
    Action.CLOSE: lambda obj: obj["openable"] and obj["isOpen"],
    Action.TOGGLE_ON: lambda obj: obj["toggleable"] and not obj["isToggled"],
    Action.TOGGLE_OFF: lambda obj: obj["toggleable"] and obj["isToggled"],
    Action.SLICE: lambda obj: obj["sliceable"] and not obj["isSliced"],
    Action.POUR: lambda obj: (
        obj["objectType"] in BASINS or (obj["canFillWithLiquid"] and not obj["isFilledWithLiquid"])
    ),
}


def pixel_of(point: Point) -> tuple[int, int] | None:
    """The row and column of a point, if it is on the screen."""
    row, column = round(SCREEN * point[1]), round(SCREEN * point[0])
    return (row, column) if 0 <= row < SCREEN and 0 <= column < SCREEN else None


def select(backend: Backend, action: Action, point: Point) -> SceneObject | None:
    """The eligible object at or around a point, if the point is within reach."""
    chosen = _eligible_at(backend, action, *pixel) if (pixel := pixel_of(point)) else None
    return chosen if chosen and backend.distance_at(point) <= REACH else None


def _eligible_at(backend: Backend, action: Action, row: int, column: int) -> SceneObject | None:
    rows, columns = (range(max(0, c - _WINDOW), min(SCREEN, c + _WINDOW)) for c in (row, column))
    window = backend.segment(rows, columns)
    objects = backend.objects
    # Column by column, since a tie goes to the object met first.
    seen = dict.fromkeys(window.T.ravel().tolist())
    eligible = [i for i in seen if i != NO_OBJECT and ELIGIBLE[action](objects[i])]
    if (clicked := window[row - rows.start, column - columns.start]) in eligible:
        return objects[int(clicked)]
    if len(eligible) <= 1:
        return objects[eligible[0]] if eligible else None
    screen = backend.segment(range(SCREEN), range(SCREEN))
    return objects[max(eligible, key=lambda i: np.sum(window == i) / np.sum(screen == i))]


class Driver:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.last_target: str | None = None  # the object of the last action, if it succeeded

    def step(self, name: str, point: Point | None = None) -> bool:
        """Take an action and say whether it succeeded. An unknown name or a missing point fails."""
        self.last_target = None
        if name not in ACTIONS:
            return False
        action = Action(name)
        if action == Action.STOP:
            return True
        if action in MOTIONS:
            return not self.backend.balks(action, None, None) and self.backend.move(action)
        before = Before.of(self.backend.objects)
        target = select(self.backend, action, point) if point and self.hand_allows(action) else None
        target = None if self.backend.balks(action, target, point) else target
        return self._interact(action, target, point, before, force=False)

    def hand_allows(self, action: Action) -> bool:
        if action not in (Action.PLACE, Action.SLICE, Action.POUR):
            return True
        if (held := self.backend.held) is None:
            return False
        if action == Action.SLICE:
            return "Knife" in held["objectType"]
        return action == Action.PLACE or held["isFilledWithLiquid"]

    def follow(self, event: Event) -> bool:
        """Give a recorded event its recorded outcome, and say whether that was possible."""
        if event.is_motion:
            self.backend.teleport(event.pose_after)
        if not event.is_interaction:
            return True
        assert event.x is not None and event.y is not None
        # A failure has no target, but the state rules still run after it.
        target = index_by_id(self.backend.objects).get(event.oid or "") if event.success else None
        before = Before.of(self.backend.objects)
        done = self._interact(Action(event.name), target, (event.x, event.y), before, force=True)
        return done == bool(event.success)

    def _interact(
        self,
        action: Action,
        target: SceneObject | None,
        point: Point | None,
        before: Before,
        force: bool,
    ) -> bool:
        done = target is not None and point is not None and self._do(action, target, point, force)
        self.last_target = target["objectId"] if target and done else None
        apply_rules(self.backend, before)
        return done

    def _do(self, action: Action, target: SceneObject, point: Point, force: bool) -> bool:
        if action == Action.PICKUP:
            return self._pickup(target, force)
        if action in (Action.OPEN, Action.CLOSE):
            return self.backend.set_open(target, action == Action.OPEN, force)
        if action in (Action.TOGGLE_ON, Action.TOGGLE_OFF):
            return self.backend.set_toggled(target, action == Action.TOGGLE_ON, force)
        held = self.backend.held
        if held is None:
            return False
        if action == Action.PLACE:
            return self._place(held, target, point, force)
        if action == Action.SLICE:
            return self.hand_allows(action) and self._slice(target, point, force)
        return self._pour(held, target, force)

    def _pickup(self, target: SceneObject, force: bool) -> bool:
        if not self.backend.pickup(target, force):
            return False
        target["simbotPickedUp"] = 1
        target["simbotLastParentReceptacle"] = None
        return True

    def _place(self, held: SceneObject, target: SceneObject, point: Point, force: bool) -> bool:
        if not self.backend.put(target, point, force):
            return False
        held["simbotLastParentReceptacle"] = target["objectId"]
        return True

    def _slice(self, source: SceneObject, point: Point, force: bool) -> bool:
        if not (pieces := self.backend.slice(source, point, force)):
            return False
        properties = cast(dict[str, Any], source)
        custom = {key: properties.pop(key) for key in list(source) if key.startswith("simbot")}
        for piece in pieces:
            if is_piece(piece["objectType"]):  # a loaf's end gets none
                cast(dict[str, Any], piece).update(custom)
        return True

    def _pour(self, held: SceneObject, target: SceneObject, force: bool) -> bool:
        liquid = "coffee" if held.get("simbotIsFilledWithCoffee") else "water"
        if not (self.backend.set_liquid(target, liquid, force) or target["objectType"] in BASINS):
            return False
        if not (self.backend.set_liquid(held, None, force) or force):
            return False
        held["simbotIsFilledWithCoffee"] = False
        return True
