"""Each interaction on an instance, with what it needs: walking there, a door, a free hand."""

from collections.abc import Collection, Generator

import numpy as np

from elba_pl.goal_agent.memory.floor import index_at
from elba_pl.goal_agent.memory.geometry import EYE_HEIGHT, Floats
from elba_pl.goal_agent.memory.memory import Attempt
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.skills.navigation import Navigator, Stance
from elba_pl.goal_agent.skills.outcome import DONE, Outcome, Skill
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import DISHES, SURFACES
from elba_pl.teach.pose import Cell

# Metres to keep from a door, so that it can swing.
_SWING = {"Cabinet": 0.6, "Drawer": 0.62, "Fridge": 0.8, "Microwave": 0.5, "Safe": 0.5}
_SIDES = ((0, 1), (0, -1), (2, 1), (2, -1))  # an axis and a sign
_TRIES = 3  # clicks, for one interaction
_SURFACE_TRIES = 4  # pieces of furniture, for setting one thing down
_FAILURES_A_TRY = 9  # TEACh allows 30 failures, so after each so many a Place gets one try fewer
_CRAMPED_AREA = 0.25  # square metres
_BASIN_SIGHT = 1.0  # metres from a sink's rim, within which its basin shows
_FEW_SIGHTINGS = 2  # what was seen no more often, and is not met again, was misseen
_DOORS_IN_THE_WAY, _DOOR_DISTANCE = 2, 2  # the most that are shut, and within how many metres
# What counts for or against setting down on a surface, in metres of walking.
_FLOOR_COST, _CRAMPED_COST, _FAILURE_COST, _AT_HAND_GAIN = 10.0, 1.5, 2, 1
# Standing before a container, in metres.
_SPARE, _FARTHEST = 0.05, 1.4  # beyond its door's swing; and from its front
_ABOVE_ITS_FOOT = 0.15  # where a high one is aimed at, as it is barely in reach
# Signs that a side is the front. Each spot of floor before it counts 1.
_SPOTS, _ENOUGH_SPOTS = (0.5, 0.75, 1.0), 2  # metres from it
_SEEN_SIGN, _WIDTH_SIGN, _SWING_SIGN = 3, 3, 20  # the last two for each metre
_ENOUGH_WIDTH = 0.8  # metres


class Handler(Navigator):
    """Interacts with remembered instances. Every method returns a `Skill`."""

    def interact(
        self, action: Action, instance: Instance, stance: Stance | None = None, tries: int = _TRIES
    ) -> Skill:
        """Go to an instance and act on it. If that is refused, try another pixel and pose.

        A Place depends more on the click than on the pose, so its second try is from the same one.
        """
        memory, avoid = self.memory, list[Cell]()
        is_place = action == Action.PLACE
        for count in range(tries):
            if not (arrived := (yield from self._reach(instance, stance, avoid))):
                if is_place and avoid:
                    break
                return arrived
            if pixel := self.pixel_on(instance):
                yield Attempt(action, instance, pixel)
                if memory.worked:
                    return DONE
            if count or not (is_place and pixel):
                avoid.append(memory.pose.cell)
        return Outcome("no_room" if is_place else "refused", instance.kind)

    def open(self, instance: Instance) -> Skill:
        """Open something, from where its inside will show."""
        if instance.state.is_open:
            return DONE
        is_running = instance.kind == "Microwave" and instance.state.is_on
        if instance.kind in SHUT_AWAY:
            yield from self.go_to(instance, self.facing(instance))
        if is_running and not (outcome := (yield from self.switch(instance, False))):
            return outcome
        return (
            yield from self.interact(Action.OPEN, instance, Stance(_SWING.get(instance.kind, 0)))
        )

    def close(self, instance: Instance) -> Skill:
        """Close something."""
        if not instance.state.is_open:
            return DONE
        return (yield from self.interact(Action.CLOSE, instance))

    def switch(self, instance: Instance, is_on: bool) -> Skill:
        """Switch something on or off."""
        if instance.state.is_on == is_on:
            return DONE
        if is_on and instance.kind == "Microwave":
            yield from self.close(instance)
        return (
            yield from self.interact(Action.TOGGLE_ON if is_on else Action.TOGGLE_OFF, instance)
        )

    def take(self, item: Instance) -> Skill:
        """Get an item into the hand. What hid it is shut again, unless more like it is inside."""
        memory = self.memory
        if memory.held is item:
            return DONE
        if not (outcome := (yield from self.free_hand())):
            return outcome
        container = self.container_of(item)
        if container and not (outcome := (yield from self.open(container))):
            return outcome
        if not (outcome := (yield from self.interact(Action.PICKUP, item))):
            return outcome
        if container and all(e.kind != item.kind for e in memory.objects.contents(container)):
            yield from self.shut_from_here(container)
        return DONE if memory.held is item else Outcome("hand", item.kind)

    def place(self, receptacle: Instance) -> Skill:
        """Put what is held in or on a receptacle."""
        held = self.memory.held
        if held is None:
            return Outcome("hand")
        if receptacle.kind in ("Sink", "Bathtub"):
            receptacle = yield from self._basin_of(receptacle, held)
        door = receptacle if receptacle.kind in SHUT_AWAY else self.container_of(receptacle)
        if door and not (outcome := (yield from self.open(door))):
            return outcome
        tries = max(1, _TRIES - self.memory.failures // _FAILURES_A_TRY)
        outcome = yield from self.interact(Action.PLACE, receptacle, tries=tries)
        if outcome.reason == "no_room":
            receptacle.refuses.add(held.kind)
        return outcome

    def free_hand(self, near: Instance | None = None, avoid: Collection[Instance] = ()) -> Skill:
        """Set down what is held, on the nearest furniture that takes it.

        Args:
            near: Choose the furniture, and the spot on it, near this instead.
            avoid: Not on these.
        """
        memory = self.memory
        if near and memory.held:
            yield from self.go_to(near)
        for _ in range(_SURFACE_TRIES):
            if memory.held is None:
                return DONE
            kind = memory.held.kind
            surfaces = [
                each
                for each in memory.objects.of(*SURFACES, "Floor")
                if each.is_usable and kind not in each.refuses and each not in avoid
            ]
            if not surfaces:
                break
            surface = min(surfaces, key=self._cost_of_setting_down)
            if not (yield from self.place(surface)):
                surface.refuses.add(kind)
        return DONE if memory.held is None else Outcome("no_room", memory.held.kind)

    def shut_from_here(self, container: Instance) -> Skill:
        """Close a container if that takes no walking."""
        if container.state.is_open and (pixel := self.pixel_on(container)):
            yield Attempt(Action.CLOSE, container, pixel)
        return DONE

    def container_of(self, item: Instance) -> Instance | None:
        """Return the cabinet, fridge or the like that an item is in, in a dish or not."""
        holder = item.holder
        if holder and holder.kind in DISHES:
            holder = holder.holder
        return holder if holder and holder.kind in SHUT_AWAY else None

    def facing(self, container: Instance) -> Stance:
        """Return the stance before a container's front: a side that was seen, and has floor."""
        memory = self.memory
        (low, high), middle = memory.objects.box(container), memory.objects.middle(container)
        eyes, costs = memory.objects.anchors(container)[:, 3:], memory.floor.step_costs()
        with_door = memory.objects.box(container, with_door=True)

        def face(side: tuple[int, int]) -> tuple[Floats, Floats]:
            axis, sign = side
            point, normal = middle.copy(), np.zeros(3, np.float32)
            point[axis], normal[axis] = (high if sign > 0 else low)[axis], sign
            point[1] = min(point[1], max(low[1] + _ABOVE_ITS_FOOT, EYE_HEIGHT))
            return point, normal

        def likelihood(side: tuple[int, int]) -> float:
            (point, normal), (axis, sign) = face(side), side
            spots = (point + normal * metres for metres in _SPOTS)
            floor = min(_ENOUGH_SPOTS, sum(costs[index_at(x, z)] < np.inf for x, _, z in spots))
            was_seen = bool(((eyes - point) @ normal > 0).any())
            width = min(_ENOUGH_WIDTH, float((high - low)[2 - axis]))
            # An open door stands out from the front. What lies behind is the inside.
            swing = sign * float(with_door[int(sign > 0), axis] - point[axis]) * bool(floor)
            swing *= container.kind != "Cabinet"
            return floor + _SEEN_SIGN * was_seen + _WIDTH_SIGN * width + _SWING_SIGN * swing

        point, normal = face(max(_SIDES, key=likelihood))
        eye = point + normal
        eye[1] = EYE_HEIGHT
        return Stance(
            _SWING[container.kind] + _SPARE, _FARTHEST, np.concatenate([point, eye])[None]
        )

    def _basin_of(self, rim: Instance, item: Instance) -> Generator[Attempt, None, Instance]:
        """Go to a sink or a tub, and return its basin. A click on the rim may meet the counter."""
        yield from self.go_to(rim, Stance(most=_BASIN_SIGHT))
        objects = self.memory.objects
        basins = [e for e in objects.of(rim.kind) if e.kind != rim.kind and e in objects.in_view]
        return next((e for e in basins if item.kind not in e.refuses and self.pixel_on(e)), rim)

    def _reach(self, instance: Instance, stance: Stance | None, avoid: list[Cell]) -> Skill:
        """Go to an instance. If there is no way, shut the doors that may be in it."""
        memory, sightings = self.memory, instance.sightings
        if outcome := (yield from self.go_to(instance, stance, avoid)):
            return outcome
        if instance.sightings == sightings <= _FEW_SIGHTINGS and not instance.was_put:
            memory.objects.forget(instance)  # it was misseen, or seen twice
            return outcome
        own = (instance, self.container_of(instance))
        doors = [e for e in memory.objects.of(*SHUT_AWAY) if e.state.is_open and e not in own]
        doors = [each for each in doors if memory.distance(each) < _DOOR_DISTANCE]
        for door in sorted(doors, key=memory.distance)[:_DOORS_IN_THE_WAY]:
            if (yield from self.go_to(door)):
                yield from self.shut_from_here(door)
        return (yield from self.go_to(instance, stance, avoid)) if doors else outcome

    def _cost_of_setting_down(self, surface: Instance) -> float:
        if surface.kind == "Floor":
            return _FLOOR_COST
        memory, gain = self.memory, _AT_HAND_GAIN * (self.pixel_on(surface) is not None)
        is_cramped = memory.objects.footprint(surface) < _CRAMPED_AREA or surface.kind == "Shelf"
        doubt = _CRAMPED_COST * is_cramped + _FAILURE_COST * surface.failures
        return memory.distance(surface) - gain + doubt
