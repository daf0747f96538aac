"""The agent's memory of one episode. It takes in each view, and tells how the last move went."""

from functools import partial
from typing import NamedTuple

import numpy as np

from elba_pl.contracts.observation import Percept, VisibleObject
from elba_pl.contracts.plans import held_after, interactions_of
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.memory.floor import FloorMap
from elba_pl.goal_agent.memory.geometry import (
    MAYBE_GLASS,
    USUAL_TILT,
    Detections,
    Floats,
    detections_of,
    eye_of,
    has_moved,
    points_of,
)
from elba_pl.goal_agent.memory.objects import Instance, ObjectMemory
from elba_pl.teach.actions import MOTIONS, Action
from elba_pl.teach.lexicon import uncut_type
from elba_pl.teach.objects import DISHES, PIECE_OF
from elba_pl.teach.pose import HORIZONS, Pose

_START = Pose((0, 0), 0, USUAL_TILT)
_TURNS = (Action.TURN_LEFT, Action.TURN_RIGHT)
_FEW_PIXELS, _DEPTH_CHANGE = 12, 0.15  # a view has changed if so many depths have, by this share
_BESIDE = 0.35  # metres between middles, within which a click or a dish may take another object
_OFF_THE_RIM = 0.04  # metres between boxes, beyond which a thing has missed its dish


class Attempt(NamedTuple):
    """An action, as the agent means it."""

    action: Action
    target: Instance | None = None
    pixel: tuple[int, int] | None = None  # row and column


class Memory:
    """All that the agent knows of the room, from its own views and actions alone.

    Args:
        briefing: The past. Its motions give the floor that was walked, and the camera's tilt.

    Attributes:
        pose: By dead reckoning, in the frame of the game's first pose.
        held: What is in the hand, with `load` lying in or on it.
        worked: Whether the last action did.
        failures: How many have not. TEACh ends an episode at 30.
        vain_motions: Those that failed, each with its pose and with what was held.
        viewed: The poses that it has looked from since the last interaction.
        visited: All those that it has ever looked from.
        handled: For each class that the past touched, the poses from which it did, the last first.
    """

    percept: Percept
    points: Floats
    detections: Detections

    def __init__(self, briefing: Briefing) -> None:
        self.floor, self.objects = FloorMap(), ObjectMemory()
        self.pose, self.worked, self.failures, self.steps = _START, True, 0, 0
        self.held: Instance | None = None
        self.load: list[Instance] = []
        self.vain_motions: set[tuple[Action, Pose, Instance | None]] = set()
        self.viewed: set[Pose] = set()
        self.visited: set[Pose] = set()
        self.handled: dict[str, list[Pose]] = {}
        self.past = interactions_of(briefing.actions, briefing.targets)
        self._attempt: Attempt | None = None
        self._last_handled: Instance | None = None  # by a Pickup or a Place, in vain or not
        self._retrace(briefing)

    @property
    def eye(self) -> Floats:
        return eye_of(self.pose)

    def note(self, attempt: Attempt) -> None:
        """Note the action that is about to be taken from the present view."""
        self._attempt = attempt

    def observe(self, percept: Percept) -> None:
        """Take in the view that follows the noted action, or the first one."""
        attempt, self._attempt = self._attempt, None
        if attempt is None:
            if not self.visited:
                self._find_hand(percept)
            self._enter(percept)
            return
        self.steps += 1
        if attempt.action in MOTIONS:
            self.worked = self._follow_motion(attempt.action, percept)
            self._enter(percept)
        else:
            target, pixel = attempt.target, attempt.pixel
            assert target is not None and pixel is not None
            click, held = self.points[pixel].copy(), self.held
            self.worked = self._follow_interaction(attempt.action, target, click, percept)
            is_lost = attempt.action == Action.PLACE and held is not None and held.holder is None
            target.vain_clicks = [*target.vain_clicks, click] if is_lost or not self.worked else []
        self.failures += not self.worked

    def distance(self, instance: Instance) -> float:
        """Return the metres over the ground to an instance's box; 0 for what is in the hand."""
        if instance is self.held or instance in self.load:
            return 0.0
        (low, high), (x, z) = self.objects.box(instance).tolist(), self.pose.xz
        gaps = max(low[0] - x, x - high[0], 0), max(low[2] - z, z - high[2], 0)
        return float(np.hypot(*gaps))

    def forget_unseen(self) -> None:
        """Forget where it has looked, and the objects out of view that it has not moved."""
        self.floor.looks[:] = 0
        for each in list(self.objects):
            is_holder = any(other.holder is each for other in self.objects.in_view)
            if not (each in self.objects.in_view or each.done or each.was_put or is_holder):
                self.objects.forget(each)

    def _retrace(self, briefing: Briefing) -> None:
        held = None
        self.floor.tread(self.pose.cell, True)
        targets = [*briefing.targets, *[None] * len(briefing.actions)]
        for action, target in zip(briefing.actions, targets, strict=False):
            if action in MOTIONS and self.pose.after(action).horizon in HORIZONS:
                self.pose = self.pose.after(action)
                self.floor.tread(self.pose.cell, True)
            elif target:
                for name in {target, held if action == Action.PLACE and held else target}:
                    self.handled.setdefault(name, []).insert(0, self.pose)
                held = held_after(interactions_of([action], [target]), held)

    def _enter(self, percept: Percept) -> None:
        in_hand = [each for each in percept.objects if each.is_held]
        if in_hand and self._last_handled and not self.held:  # a view that missed it has misled
            self._take(self._last_handled, in_hand)
        self.percept, self.points = percept, points_of(percept, self.pose)
        self.detections = detections_of(percept, self.points, self.pose)
        self.objects.update(percept, self.detections, self.eye)
        if self.pose not in self.viewed:
            self.floor.update(percept, self.points, self.pose)
            self.viewed.add(self.pose)
            self.visited.add(self.pose)
        if self.held:
            shown = (each for each in in_hand if each.object_type == self.held.kind)
            self.held.state = next(shown, self.held.state)

    def _follow_motion(self, motion: Action, percept: Percept) -> bool:
        end = self.pose.after(motion)
        moved = motion in _TURNS or has_moved(self.percept, percept, self.pose, end)
        if end.cell != self.pose.cell:
            self.floor.tread(end.cell, moved)
        if not moved:
            self.vain_motions.add((motion, self.pose, self.held))
        self.pose = end if moved else self.pose
        return moved

    def _follow_interaction(
        self, action: Action, target: Instance, click: Floats, percept: Percept
    ) -> bool:
        before, count = self.percept, len(self.objects)
        in_hand = [each for each in percept.objects if each.is_held]
        is_changed = _has_changed(before, percept)
        placed = self.held if action == Action.PLACE else None
        self._last_handled = target if action == Action.PICKUP else placed or self._last_handled
        self.viewed.clear()
        if action == Action.PICKUP and (in_hand or is_changed):
            self._take(target, in_hand)
        elif placed and not in_hand and (is_changed or placed.kind in MAYBE_GLASS):
            self._release(target, click)
        elif action in (Action.OPEN, Action.CLOSE) and is_changed:
            self.objects.expect_open(target, action == Action.OPEN)
            target.state = target.state._replace(is_open=action == Action.OPEN)
            if action == Action.CLOSE:
                self.floor.forget_doors(self.pose.cell)
        elif action in (Action.TOGGLE_ON, Action.TOGGLE_OFF):  # the view corrects it, if it shows
            target.state = target.state._replace(is_on=action == Action.TOGGLE_ON)
        elif action == Action.POUR and self.held:
            self.held.state = self.held.state._replace(liquid=None)
        self._enter(percept)
        if placed and not self.held:
            self._check_landing(placed, target)
        if action == Action.SLICE:
            return self._cut(target, count)
        if action == Action.POUR:
            return self.held is not None and self.held.state.liquid is None
        return {
            Action.PICKUP: self.held is not None,
            Action.PLACE: self.held is None,
            Action.OPEN: target.state.is_open,
            Action.CLOSE: not target.state.is_open,
            Action.TOGGLE_ON: target.state.is_on,
            Action.TOGGLE_OFF: not target.state.is_on,
        }[action]

    def _find_hand(self, percept: Percept) -> None:
        """Begin with what the past left in the hand."""
        in_hand, name = [each for each in percept.objects if each.is_held], held_after(self.past)
        named = [each for each in in_hand if uncut_type(each.object_type) == name]
        if in_hand or name:
            self._take(
                self.objects.add((named or in_hand or [VisibleObject(name or "")])[0]), in_hand
            )

    def _take(self, target: Instance, in_hand: list[VisibleObject]) -> None:
        kinds = [each.object_type for each in in_hand]
        apart = partial(self.objects.apart, target)
        near = [each for each in self.objects if each is not target and apart(each) < _BESIDE]
        near.sort(key=apart)
        if kinds and target.kind not in kinds:  # the click met a neighbour
            target = next((e for e in near if e.kind == kinds[0]), target)
        self.held, self.load = target, [e for e in self.objects if e.was_put and e.holder is target]
        unknown = [each for each in in_hand if each.object_type != target.kind]
        for state in unknown if target.kind in DISHES else ():
            kind = state.object_type
            if kinds.count(kind) > sum(each.kind == kind for each in self.load):
                others = (e for e in near if e.kind == kind and e not in self.load)
                self.load.append(next(others, None) or self.objects.add(state))
                self.load[-1].holder, self.load[-1].was_put = target, True
        for each in (target, *self.load):
            self.objects.lift(each)
        target.holder, target.was_put = None, False
        target.done.add("taken")

    def _release(self, receptacle: Instance, click: Floats) -> None:
        assert self.held is not None
        self.held.holder, self.held.was_put = receptacle, True
        for each in (self.held, *self.load):
            each.state = each.state._replace(is_held=False)
            self.objects.set_down(each, click, self.eye)
        self.held, self.load = None, []

    def _check_landing(self, item: Instance, receptacle: Instance) -> None:
        """A click on a dish's rim can put a thing beside the dish."""
        if receptacle.kind in DISHES and item in self.objects.in_view:
            (low, high), (foot, top) = self.objects.box(receptacle), self.objects.box(item)
            if np.maximum(low - top, foot - high)[::2].max() > _OFF_THE_RIM:
                item.holder = None

    def _cut(self, source: Instance, known_before: int) -> bool:
        """Return whether pieces have appeared, and give them what their source had."""
        new = [each for each in self.objects.in_view if each.number >= known_before]
        pieces = [each for each in new if each.kind == PIECE_OF.get(source.kind)]
        if not pieces and source in self.objects.in_view:
            return False
        if not pieces:  # they are there, though nothing of them shows from here
            pieces = [self.objects.add(source.state._replace(object_type=PIECE_OF[source.kind]))]
            self.objects.set_down(pieces[0], self.objects.middle(source), self.eye)
        for piece in pieces:
            piece.done = source.done - {"taken"}
            piece.holder = source.holder if source.is_inside else None
        source.done.add("sliced")  # the end of a loaf keeps its type, and cannot be cut again
        if source not in self.objects.in_view:
            self.objects.lift(source)
        return True


def _has_changed(before: Percept, after: Percept) -> bool:
    """Return whether something has moved, by more than the blur of depth."""
    is_changed = abs(after.depth / before.depth - 1) > _DEPTH_CHANGE
    return bool(np.count_nonzero(is_changed) >= _FEW_PIXELS)
