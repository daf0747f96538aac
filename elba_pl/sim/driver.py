"""TEACh's Driver: the 17 actions and their bookkeeping, over any backend."""

from typing import Any, cast

from elba_pl.sim.backend import Backend, Point
from elba_pl.sim.rules import Before, apply_rules, is_basin
from elba_pl.sim.selection import select
from elba_pl.teach.actions import ACTIONS, MOTIONS, Action
from elba_pl.teach.game import Event
from elba_pl.teach.lexicon import uncut_type
from elba_pl.teach.objects import SceneObject, index_by_id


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
            return self.backend.move(action)
        before = Before.of(self.backend.objects)
        target = select(self.backend, action, point) if point and self.hand_allows(action) else None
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
        if not (pieces := self._cut(source, point, force)):
            return False
        properties = cast(dict[str, Any], source)
        custom = {key: properties.pop(key) for key in list(source) if key.startswith("simbot")}
        for piece in pieces:
            if piece["objectType"] != uncut_type(piece["objectType"]):  # a loaf's end gets none
                cast(dict[str, Any], piece).update(custom)
        return True

    def _pour(self, held: SceneObject, target: SceneObject, force: bool) -> bool:
        liquid = "coffee" if held.get("simbotIsFilledWithCoffee") else "water"
        if not (self._transfer(target, liquid, force) or is_basin(target)):
            return False
        if not (self._transfer(held, None, force) or force):
            return False
        held["simbotIsFilledWithCoffee"] = False
        return True

    # Unity takes further arguments for these two, which mean nothing to the twin.

    def _cut(self, source: SceneObject, point: Point, force: bool) -> list[SceneObject]:
        return self.backend.slice(source)

    def _transfer(self, obj: SceneObject, liquid: str | None, force: bool) -> bool:
        return self.backend.set_liquid(obj, liquid)
