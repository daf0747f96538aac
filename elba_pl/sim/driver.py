"""TEACh's Driver: the 17 actions and their bookkeeping, over any backend."""

from typing import Any, cast

from elba_pl.sim.backend import Backend, Point
from elba_pl.sim.rules import Before, apply_rules, is_basin
from elba_pl.sim.selection import select
from elba_pl.teach.actions import MOTIONS, Action
from elba_pl.teach.game import Event
from elba_pl.teach.lexicon import uncut_type
from elba_pl.teach.objects import SceneObject, index_by_id


class Driver:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    def step(self, action: Action, point: Point | None = None) -> bool:
        """Take an action and say whether it succeeded. An interaction without a point fails."""
        if action == Action.STOP:
            return True
        if action in MOTIONS:
            return self.backend.move(action)
        target = select(self.backend, action, point) if point else None
        return self._interact(action, target, point, force=False)

    def follow(self, event: Event) -> bool:
        """Give a recorded event its recorded outcome, and say whether that was possible."""
        if event.is_motion:
            self.backend.teleport(event.pose_after)
        if not event.is_interaction:
            return True
        assert event.x is not None and event.y is not None
        # A failure has no target, but the state rules still run after it.
        target = index_by_id(self.backend.objects).get(event.oid or "") if event.success else None
        done = self._interact(Action(event.name), target, (event.x, event.y), force=True)
        return done == bool(event.success)

    def _interact(
        self, action: Action, target: SceneObject | None, point: Point | None, force: bool
    ) -> bool:
        before = Before.of(self.backend.objects)
        done = target is not None and point is not None and self._do(action, target, point, force)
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
            return "Knife" in held["objectType"] and self._slice(target)
        return (force or held["isFilledWithLiquid"]) and self._pour(held, target)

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

    def _slice(self, source: SceneObject) -> bool:
        pieces = self.backend.slice(source)
        properties = cast(dict[str, Any], source)
        custom = {key: properties.pop(key) for key in list(source) if key.startswith("simbot")}
        for piece in pieces:
            if piece["objectType"] != uncut_type(piece["objectType"]):  # a loaf's end gets none
                cast(dict[str, Any], piece).update(custom)
        return bool(pieces)

    def _pour(self, held: SceneObject, target: SceneObject) -> bool:
        liquid = "coffee" if held.get("simbotIsFilledWithCoffee") else "water"
        if not (self.backend.set_liquid(target, liquid) or is_basin(target)):
            return False
        self.backend.set_liquid(held, None)
        held["simbotIsFilledWithCoffee"] = False
        return True
