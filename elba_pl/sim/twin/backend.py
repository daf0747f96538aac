"""The twin: what Unity does by itself, on simple solids."""

import copy
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.timeline import Frames
from elba_pl.sim.backend import NO_OBJECT, SCREEN, DepthView, Mask, Point, View
from elba_pl.sim.driver import is_heating, is_running
from elba_pl.sim.twin.body import OWNER, UNTURNED, Array, Body, Parts, set_body
from elba_pl.sim.twin.box import Box, Y
from elba_pl.sim.twin.camera import EYE_HEIGHT, Camera
from elba_pl.sim.twin.floor import BODY_RADIUS, RoomFacts, cells_within, clearance
from elba_pl.sim.twin.placing import attach, contents, detach, hits_on_stove, landing, pieces_of
from elba_pl.sim.twin.raycast import Trace, may_show
from elba_pl.sim.twin.renderer import Renderer
from elba_pl.sim.twin.room import BODY_HEIGHT, Room
from elba_pl.sim.twin.rough import SPOT, Attempt, flicker, is_glass, is_refused
from elba_pl.teach.actions import Action
from elba_pl.teach.game import State
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import SEATS, SceneObject, index_by_id, xyz
from elba_pl.teach.pose import HORIZONS, Cell, Pose

# Part of every cache key and result. Raise it when states or frames change.
TWIN_VERSION = 2

_GLIMPSE = 40  # pixels across an object, in the search for a point on it
# Beyond these, Places are of one class: quarters of the receptacle's length, and things in it.
_TOO_LONG, _CROWD = 5, 3
_NO_ROOM = 0.01  # metres of misfit, beyond which Unity refused six times in seven


class Snapshot(NamedTuple):
    """All of a twin that changes, and what is slow to derive from it."""

    objects: list[SceneObject]
    solids: dict[int, Parts]  # by owner
    floor: frozenset[Cell]
    pose: Pose
    carried: list[int]
    moved: frozenset[int]


class Twin:
    """A `Backend` that starts from a saved state, which it leaves untouched.

    Attributes:
        rough_key: Seeds the rough twin's draws. It is None in the plain twin.
        refused: The attempts that roughness has refused so far.
    """

    def __init__(self, state: State, facts: RoomFacts) -> None:
        self.objects = [_restored(obj) for obj in state.objects]
        self.pose = state.pose
        self._body_height = state.body_height
        self._room = Room(self.objects, state.body_height - BODY_HEIGHT, self.pose.cell, facts)
        self._renderer = Renderer(self.objects, self._room)
        self._carried: list[int] = []  # the held object, then what lies on it
        self._moved: frozenset[int] = frozenset()
        self._walkable: frozenset[Cell] | None = None
        self.rough_key: str | None = None
        self.refused: tuple[Attempt, ...] = ()
        self._steps = 0

    def roughen(self, seed: int, episode_id: str) -> None:
        """From now on, show Unity's traits: its refusals, glass without depth, and flicker."""
        self.rough_key = f"{seed} {episode_id}"

    def plain(self) -> "Twin":
        """A fork without roughness, for a planner that is not to foresee refusals."""
        twin = self.fork()
        twin.rough_key = None
        return twin

    def fork(self) -> "Twin":
        """An independent copy, in which to try something out."""
        twin = copy.copy(self)
        twin.objects = [obj.copy() for obj in self.objects]
        twin._renderer = self._renderer.fork(twin.objects)
        return twin

    def snapshot(self) -> Snapshot:
        twin = self.fork()
        solids, floor = twin._renderer.solids, self._room.walkable
        return Snapshot(twin.objects, solids, floor, self.pose, self._carried, self._moved)

    def restore(self, snapshot: Snapshot) -> None:
        """Go to a snapshot of this game's twin, and take its objects over."""
        self.objects, solids, self._room.walkable, self.pose, self._carried, self._moved = snapshot
        self._renderer, self._walkable = Renderer(self.objects, self._room, solids), None
        self._renderer.carry(self._carried)

    @property
    def held(self) -> SceneObject | None:
        return self.objects[self._carried[0]] if self._carried else None

    @property
    def walkable(self) -> frozenset[Cell]:
        """The floor map, without the cells that open doors take."""
        if self._walkable is None:
            standing_open = [
                o for o in self.objects if o["isOpen"] and o["objectType"] in SHUT_AWAY
            ]
            self._walkable = self._room.walkable.difference(*map(self._taken, standing_open))
        return self._walkable

    @property
    def camera(self) -> Camera:
        return Camera.of(self.pose, self._body_height)

    def render(self, size: int) -> View:
        view = self._renderer.view(self.camera, size)
        if self.rough_key:
            flicker(self.objects, (self.rough_key, self._steps), view.mask, view.frame)
        return view

    def render_depth(self, size: int) -> DepthView:
        if not self.rough_key:
            return self._renderer.depth_view(self.camera, size)
        glass = [index for index, obj in enumerate(self.objects) if is_glass(obj)]
        view = self._renderer.depth_view(self.camera, size, glass)
        flicker(self.objects, (self.rough_key, self._steps), view.mask)
        return view

    def portrait(self, obj: SceneObject) -> Frames:
        return self._renderer.portrait(*self._indices(obj))

    def segment(self, rows: range, columns: range) -> Mask:
        return self._renderer.window(self.camera, SCREEN, rows, columns).mask

    def may_show(
        self, index: int, poses: NDArray[np.int64], reach: float, margin: float
    ) -> NDArray[np.bool_]:
        """Rule out poses, as rows of x, z, yaw and horizon, at which `points_on` finds none."""
        parts = self._renderer.standing()
        spread = 1 - 2 * margin + 2 / _GLIMPSE  # its window is rounded outwards, to whole pixels
        own = parts[parts[:, OWNER] == index]
        return may_show(own, poses, self._body_height, reach, spread)

    def points_on(self, index: int, reach: float, margin: float) -> list[Point]:
        """A few screen points that show an object within reach, the most central of it first."""
        camera = self.camera
        if not (bounds := camera.screen_bounds(Body.of(self.objects[index]).corners, margin)):
            return []
        (left, right), (top, bottom) = bounds
        size = int(min(SCREEN, _GLIMPSE / max(right - left, bottom - top)))
        columns, rows = (range(int(a * size), math.ceil(b * size)) for a, b in bounds)
        seen = self._renderer.window(camera, size, rows, columns)
        if index not in seen.mask:
            return []
        offsets = seen.rays * seen.depth + np.array([0, EYE_HEIGHT, 0])[:, None, None]
        pixels = np.argwhere((seen.mask == index) & (np.linalg.norm(offsets, axis=0) < reach))
        if not len(pixels):
            return []
        order = np.argsort(((pixels - pixels.mean(0)) ** 2).sum(1), kind="stable")
        points = (pixels[order, ::-1] + (columns.start + 0.5, rows.start + 0.5)) / size
        return [(x, y) for x, y in points[:: math.ceil(len(points) / 3)].tolist()]

    def distance_at(self, point: Point) -> float:
        x, z = self.pose.xz
        return math.dist(self._under(point).tolist(), (x, self._body_height, z))

    def balks(self, action: Action, target: SceneObject | None, point: Point | None) -> bool:
        if not self.rough_key:
            return False
        self._steps += 1
        attempt = self.attempt(action, target, point)
        if attempt is None or not is_refused(attempt, self.rough_key):
            return False
        self.refused += (attempt,)
        return True

    def vain(self, action: Action, target: SceneObject | None = None) -> list[Attempt]:
        """The distinct refused attempts at an action, made with the present hand and load."""
        if not self.refused:
            return []
        case = target["objectId"] if target else "", self._situation(target)
        distinct = dict.fromkeys(self.refused)
        return [each for each in distinct if each.kind[0] == action and each[1:3] == case]

    def attempt(
        self, action: Action, target: SceneObject | None, point: Point | None
    ) -> Attempt | None:
        """Describe a step, if it is one that roughness may refuse."""
        held, pose = self.held, self.pose
        if held and action in (Action.LOOK_UP, Action.LOOK_DOWN):  # what is held may hit something
            if pose.after(action).horizon not in HORIZONS:
                return None
            kind = str(action), f"from {pose.horizon}"
            return Attempt(kind, "", self._situation(None), pose, None)
        if target is None or point is None:
            return None
        case, situation = [str(action), target["objectType"]], self._situation(target)
        if held and action == Action.PLACE and target["objectType"] == "StoveBurner":
            parts = self._renderer.standing()
            loose = [index for index, obj in enumerate(self.objects) if obj["pickupable"]]
            is_blocked = hits_on_stove(
                held, target, parts[np.isin(parts[:, OWNER], loose)], self._room
            )
            case += ["blocked" if is_blocked else "clear"]
        elif held and action == Action.PLACE:
            quarters = int(4 * max(Body.of(held).box.size) / max(Body.of(target).box.size[::2]))
            load = min(len(situation) - 1, _CROWD)
            case += [f"{min(quarters, _TOO_LONG)}/4 as long", f"load {load}"]
        x, _, z = (round(metres / SPOT) for metres in self._under(point).tolist())
        return Attempt(tuple(case), target["objectId"], situation, pose, (x, z))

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
        load = contents(obj, self.objects)
        detach(obj, load, self.objects)
        obj["isPickedUp"] = True
        self._carried = self._indices(obj, *load)
        self._renderer.carry(self._carried)
        return True

    def put(self, receptacle: SceneObject, point: Point, force: bool) -> bool:
        held, *load = (self.objects[index] for index in self._carried)
        if receptacle is held:  # logged for a click on the held object; Unity used what lay behind
            behind = self._pixel(point).mask.item()
            floor = next(obj for obj in self.objects if obj["objectType"] == "Floor")
            receptacle = floor if behind == NO_OBJECT else self.objects[behind]
        if not force and not self._accepts(receptacle, held):
            return False
        parts = self._renderer.standing()
        # These are drawn too roughly for their own walls to count as obstacles.
        is_rough = receptacle["pickupable"] or receptacle["objectType"] == "Fridge"
        ignored = [NO_OBJECT, *(self._indices(receptacle) if is_rough else ())]
        others = parts[~np.isin(parts[:, OWNER], ignored)]
        start = Body.of(held)
        end, misfit = landing(held, receptacle, self._aim(receptacle, point), others, self._room)
        if misfit > _NO_ROOM and not force:
            return False
        for obj in (held, *load):
            set_body(obj, Body.of(obj).carried(start, end))
        held["isPickedUp"] = False
        attach(held, load, [receptacle["objectId"], *(receptacle["parentReceptacles"] or ())])
        self._moved, self._carried = self._moved.union(self._carried), []
        self._renderer.carry([])
        self._changed(held, *load)
        return True

    def set_open(self, obj: SceneObject, value: bool, force: bool) -> bool:
        has_door = obj["objectType"] in SHUT_AWAY
        is_in_the_way = has_door and value and self.pose.cell in self._taken(obj)
        if not force and (is_in_the_way or (value and is_running(obj, "Microwave"))):
            return False
        if obj["objectType"] == "Drawer" and value != obj["isOpen"]:
            self._slide(obj, outwards=value)
        obj["isOpen"], self._walkable = value, None
        self._changed(obj)
        return True

    def set_toggled(self, obj: SceneObject, value: bool, force: bool) -> bool:
        if value and obj["objectType"] == "Microwave" and obj["isOpen"] and not force:
            return False
        obj["isToggled"] = value
        burner_id = self._room.facts.burner_of_knob.get(obj["objectId"], "")
        if burner := index_by_id(self.objects).get(burner_id):
            burner["ObjectTemperature"] = "Hot" if value else "RoomTemp"
            self._redraw(burner)
        self._changed(obj)
        return True

    def slice(self, obj: SceneObject, point: Point, force: bool) -> list[SceneObject]:
        pieces = [] if obj["isSliced"] else pieces_of(obj, self._room.facts)
        if pieces:
            obj["isSliced"], obj["parentReceptacles"] = True, None
            self.objects += pieces
            self._changed(obj)
        return pieces

    def set_liquid(self, obj: SceneObject, liquid: str | None, force: bool = True) -> bool:
        if not obj["canFillWithLiquid"] or obj["isFilledWithLiquid"] == (liquid is not None):
            return False
        obj["isFilledWithLiquid"], obj["fillLiquid"] = liquid is not None, liquid
        self._redraw(obj)
        return True

    def clean(self, obj: SceneObject) -> None:
        obj["isDirty"] = False
        self._redraw(obj)

    def _situation(self, target: SceneObject | None) -> tuple[str, ...]:
        load = sorted(obj["objectId"] for obj in contents(target, self.objects)) if target else []
        return self.held["objectId"] if self.held else "", *load

    def _indices(self, *objects: SceneObject) -> list[int]:
        ids = list(map(id, self.objects))
        return [ids.index(id(obj)) for obj in objects]

    def _redraw(self, *objects: SceneObject) -> None:
        self._renderer.invalidate(self._indices(*objects))

    def _pixel(self, point: Point) -> Trace:
        column, row = (min(max(round(SCREEN * share), 0), SCREEN - 1) for share in point)
        return self._renderer.window(
            self.camera, SCREEN, range(row, row + 1), range(column, column + 1)
        )

    def _under(self, point: Point) -> Array:
        camera = self.camera
        return np.asarray(
            camera.origin + camera.ray(*point) * self._pixel(point).depth.item(), float
        )

    def _aim(self, receptacle: SceneObject, point: Point) -> Array:
        """Where a click meets a receptacle, also if the twin has something else before it."""
        crossing = self.camera.crossing(point, self._room.resting_height(receptacle) - 0.005)
        is_hit = [self._pixel(point).mask.item()] == self._indices(receptacle)
        return self._under(point) if is_hit or crossing is None else crossing

    def _taken(self, container: SceneObject) -> set[Cell]:
        """The cells on which the agent would touch a container's open door."""
        body = Body.of(container)
        if body.bounds.low[Y] > self._body_height + EYE_HEIGHT:
            return set()
        leaves = self._room.door(container).leaves(container["objectType"], body.box)
        cells = cells_within(body.bounds, margin=-1.5)
        gaps = clearance(cells, [body._replace(box=leaf) for leaf in leaves])
        return {(x, z) for x, z in cells[gaps < BODY_RADIUS - 0.05].tolist()}

    def _slide(self, drawer: SceneObject, outwards: bool) -> None:
        """What was put into a drawer goes with it. What started there stays, as in Unity."""
        (axis, sign), reach, _ = self._room.door(drawer)
        shift = Body.of(drawer).turn[:, axis] * sign * reach * (1 if outwards else -1)
        inside = self._indices(*contents(drawer, self.objects))
        for obj in (self.objects[index] for index in self._moved.intersection(inside)):
            body = Body.of(obj)
            set_body(obj, body._replace(origin=body.origin + shift))
            self._redraw(obj)

    def _accepts(self, receptacle: SceneObject, obj: SceneObject) -> bool:
        kind = receptacle["objectType"]
        if kind in SEATS:
            seated = {other["objectType"] for other in contents(receptacle, self.objects)}
            return obj["objectType"] in SEATS[kind] and seated.isdisjoint(SEATS[kind])
        return kind not in SHUT_AWAY or receptacle["isOpen"]

    def _changed(self, *objects: SceneObject) -> None:
        """Redraw these objects, and let running appliances work on what is in them."""
        self._redraw(*objects)
        hot = {o["objectId"] for o in self.objects if is_heating(o) or is_running(o, "Toaster")}
        brewing = {o["objectId"] for o in self.objects if is_running(o, "CoffeeMachine")}
        for obj in self.objects:
            parents = obj["parentReceptacles"] or ()
            if obj["cookable"] and not obj["isCooked"] and not hot.isdisjoint(parents):
                obj["isCooked"] = True
                self._redraw(obj)
            if obj["objectType"] == "Mug" and not brewing.isdisjoint(parents):
                self.set_liquid(obj, "coffee")


def _restored(saved: SceneObject) -> SceneObject:
    obj = saved.copy()
    if obj["pickupable"] and max(Box.of(obj).size) > 3:  # some toilet rolls' boxes span the house
        roll = Box.around((0, 0, 0), (0.11, 0.11, 0.11))
        set_body(obj, Body(roll, np.array(xyz(obj["position"])), UNTURNED))
    if obj["isFilledWithLiquid"]:
        obj["fillLiquid"] = "coffee" if obj.get("simbotIsFilledWithCoffee") else "water"
    return obj
