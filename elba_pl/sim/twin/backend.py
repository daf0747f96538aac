"""The twin: what Unity does by itself, on boxes."""

import math

from elba_pl.contracts.timeline import Frames
from elba_pl.sim.backend import NO_OBJECT, SCREEN, Mask, Point, View
from elba_pl.sim.rules import is_heating, is_running
from elba_pl.sim.twin.box import Box, Triple, X, Y, Z, set_box
from elba_pl.sim.twin.raycast import Camera, Image
from elba_pl.sim.twin.renderer import Renderer
from elba_pl.sim.twin.room import BODY_HEIGHT, Room, RoomFacts
from elba_pl.sim.twin.shapes import SHUT_AWAY
from elba_pl.sim.twin.slicing import pieces_of
from elba_pl.teach.actions import Action
from elba_pl.teach.game import State
from elba_pl.teach.objects import SceneObject, index_by_id, xyz
from elba_pl.teach.pose import HORIZONS, Cell, Pose

# Part of every cache key and result. Raise it when states or frames change.
TWIN_VERSION = 1

_EYE_HEIGHT = 0.675  # above the agent's position
_SINGLE_SEAT = {
    "Toaster": ("BreadSliced",),
    "CoffeeMachine": ("Mug",),
    "StoveBurner": ("Pot", "Pan"),
}


class Twin:
    """A `Backend` that starts from a saved state, which it leaves untouched."""

    def __init__(self, state: State, facts: RoomFacts) -> None:
        self.objects = [_restored(obj) for obj in state.objects]
        self.pose = state.pose
        self.held: SceneObject | None = None
        self._load: list[SceneObject] = []  # what lies on the held object
        self._body_height = state.body_height
        self._room = Room(self.objects, state.body_height - BODY_HEIGHT, facts)
        self._renderer = Renderer(self.objects, self._room)

    @property
    def walkable(self) -> frozenset[Cell]:
        return self._room.walkable

    def render(self, size: int) -> View:
        return self._renderer.view(self._camera(), size)

    def portrait(self, obj: SceneObject) -> Frames:
        return self._renderer.portrait(obj)

    def segment(self, rows: range, columns: range) -> Mask:
        return self._renderer.window(self._camera(), SCREEN, rows, columns).mask

    def distance_at(self, point: Point) -> float:
        camera = self._camera()
        hit = camera.origin + camera.ray(*point) * self._pixel(point).depth.item()
        x, z = self.pose.xz
        return math.dist(hit.tolist(), (x, self._body_height, z))

    def move(self, motion: Action) -> bool:
        pose = self.pose.after(motion)
        is_free = pose.cell == self.pose.cell or pose.cell in self.walkable
        if not is_free or pose.horizon not in HORIZONS:
            return False
        self.pose = pose
        return True

    def teleport(self, pose: Pose) -> None:
        self.pose = pose

    def pickup(self, obj: SceneObject, force: bool) -> bool:
        if self.held is not None:
            if not force:
                return False
            self.held["isPickedUp"] = False  # the log shows that it had left the hand
        self.held, self._load = obj, self._contents(obj)
        for other in self.objects:  # two objects can be recorded as each other's parent
            if obj["objectId"] in (parents := other["parentReceptacles"] or []):
                other["parentReceptacles"] = [p for p in parents if p != obj["objectId"]]
        obj["isPickedUp"] = True
        self._attach(obj, self._load, None)
        self._renderer.carry([obj, *self._load])
        return True

    def put(self, receptacle: SceneObject, point: Point, force: bool) -> bool:
        held = self.held
        assert held is not None
        if receptacle is held:  # logged for a click on the held object; Unity used what lay behind
            behind = self._pixel(point).mask.item()
            floor = next(obj for obj in self.objects if obj["objectType"] == "Floor")
            receptacle = floor if behind == NO_OBJECT else self.objects[behind]
        if not force and not self._accepts(receptacle, held):
            return False
        offset = self._landing_offset(Box.of(held), receptacle, point)
        for obj in (held, *self._load):
            set_box(obj, Box.of(obj).shifted(offset))
        held["isPickedUp"] = False
        self._attach(
            held, self._load, [receptacle["objectId"], *(receptacle["parentReceptacles"] or ())]
        )
        self._renderer.carry([])
        self._changed(held, *self._load)
        self.held, self._load = None, []
        return True

    def set_open(self, obj: SceneObject, value: bool, force: bool) -> bool:
        if value and is_running(obj, "Microwave") and not force:
            return False
        obj["isOpen"] = value
        self._changed(obj)
        return True

    def set_toggled(self, obj: SceneObject, value: bool, force: bool) -> bool:
        if value and obj["objectType"] == "Microwave" and obj["isOpen"] and not force:
            return False
        obj["isToggled"] = value
        burner_id = self._room.facts.burner_of_knob.get(obj["objectId"], "")
        if burner := index_by_id(self.objects).get(burner_id):
            burner["ObjectTemperature"] = "Hot" if value else "RoomTemp"
            self._renderer.invalidate(burner)
        self._changed(obj)
        return True

    def slice(self, obj: SceneObject) -> list[SceneObject]:
        pieces = [] if obj["isSliced"] else pieces_of(obj, self._room.facts)
        if pieces:
            obj["isSliced"], obj["parentReceptacles"] = True, None
            self.objects += pieces
            self._changed(obj)
        return pieces

    def set_liquid(self, obj: SceneObject, liquid: str | None) -> bool:
        if not obj["canFillWithLiquid"] or obj["isFilledWithLiquid"] == (liquid is not None):
            return False
        obj["isFilledWithLiquid"], obj["fillLiquid"] = liquid is not None, liquid
        self._renderer.invalidate(obj)
        return True

    def clean(self, obj: SceneObject) -> None:
        obj["isDirty"] = False
        self._renderer.invalidate(obj)

    def _camera(self) -> Camera:
        x, z = self.pose.xz
        return Camera.at((x, self._body_height + _EYE_HEIGHT, z), self.pose.yaw, self.pose.horizon)

    def _pixel(self, point: Point) -> Image:
        column, row = (min(max(round(SCREEN * share), 0), SCREEN - 1) for share in point)
        return self._renderer.window(
            self._camera(), SCREEN, range(row, row + 1), range(column, column + 1)
        )

    def _contents(self, holder: SceneObject) -> list[SceneObject]:
        """What lies in or on an object. Of two that name each other, the wider holds the other."""

        def width(obj: SceneObject) -> float:
            size = Box.of(obj).size
            return size[X] * size[Z]

        return [
            obj
            for obj in self.objects
            if obj["pickupable"]
            and obj is not holder
            and holder["objectId"] in (obj["parentReceptacles"] or ())
            and (
                obj["objectId"] not in (holder["parentReceptacles"] or ())
                or width(obj) < width(holder)
            )
        ]

    @staticmethod
    def _attach(obj: SceneObject, load: list[SceneObject], parents: list[str] | None) -> None:
        obj["parentReceptacles"] = parents
        carried = {item["objectId"] for item in load}
        for item in load:
            inner = [p for p in item["parentReceptacles"] or () if p in carried]
            item["parentReceptacles"] = [*inner, obj["objectId"], *(parents or ())]

    def _accepts(self, receptacle: SceneObject, obj: SceneObject) -> bool:
        kind = receptacle["objectType"]
        if kind in _SINGLE_SEAT:
            seated = {other["objectType"] for other in self._contents(receptacle)}
            return obj["objectType"] in _SINGLE_SEAT[kind] and seated.isdisjoint(_SINGLE_SEAT[kind])
        return kind not in SHUT_AWAY or receptacle["isOpen"]

    def _landing_offset(self, box: Box, receptacle: SceneObject, point: Point) -> Triple:
        """To where the click's ray crosses the resting height, within the receptacle."""
        area, height = Box.of(receptacle), self._room.resting_height(receptacle)
        camera = self._camera()
        origin, ray = camera.origin.tolist(), camera.ray(*point).tolist()
        spot = list(area.centre)
        if receptacle["objectType"] not in _SINGLE_SEAT and (height - origin[Y]) * ray[Y] > 0:
            for axis in (X, Z):
                crossing = origin[axis] + ray[axis] * (height - origin[Y]) / ray[Y]
                slack = max(0, (area.size[axis] - box.size[axis]) / 2)
                spot[axis] += min(max(crossing - spot[axis], -slack), slack)
        return spot[X] - box.centre[X], height - box.low[Y], spot[Z] - box.centre[Z]

    def _changed(self, *objects: SceneObject) -> None:
        """Redraw these objects, and let running appliances work on what is in them."""
        self._renderer.invalidate(*objects)
        hot = {o["objectId"] for o in self.objects if is_heating(o) or is_running(o, "Toaster")}
        brewing = {o["objectId"] for o in self.objects if is_running(o, "CoffeeMachine")}
        for obj in self.objects:
            parents = obj["parentReceptacles"] or ()
            if obj["cookable"] and not obj["isCooked"] and not hot.isdisjoint(parents):
                obj["isCooked"] = True
                self._renderer.invalidate(obj)
            if obj["objectType"] == "Mug" and not brewing.isdisjoint(parents):
                self.set_liquid(obj, "coffee")


def _restored(saved: SceneObject) -> SceneObject:
    obj = saved.copy()
    if obj["pickupable"] and max(Box.of(obj).size) > 3:  # some toilet rolls' boxes span the house
        set_box(obj, Box.around(xyz(obj["position"]), (0.11, 0.11, 0.11)))
    if obj["isFilledWithLiquid"]:
        obj["fillLiquid"] = "coffee" if obj.get("simbotIsFilledWithCoffee") else "water"
    return obj
