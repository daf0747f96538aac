"""AI2-THOR as a `Backend`, from a game's initial state on, and TEACh's Driver over it.

TEACh's map and its two cameras serve the Commander alone, and are left out.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.timeline import Frames
from elba_pl.sim.backend import SCREEN, DepthView, Mask, Point
from elba_pl.sim.driver import Before, Driver, apply_rules
from elba_pl.sim.thor.events import EventState, Request, UnityObject
from elba_pl.sim.thor.unity import SimulatorError, Unity
from elba_pl.storage.formats import read_json
from elba_pl.teach.actions import Action
from elba_pl.teach.files import REDOWNLOAD, blaming
from elba_pl.teach.game import Event, Game
from elba_pl.teach.images import resized
from elba_pl.teach.lexicon import classes_of
from elba_pl.teach.objects import SceneObject, index_by_id, xyz
from elba_pl.teach.pose import Cell, Pose

_MOTIONS: dict[Action, dict[str, Any]] = {
    Action.FORWARD: {"action": "MoveAhead", "moveMagnitude": 0.25},
    Action.BACKWARD: {"action": "MoveBack", "moveMagnitude": 0.25},
    Action.PAN_LEFT: {"action": "MoveLeft"},
    Action.PAN_RIGHT: {"action": "MoveRight"},
    Action.TURN_LEFT: {"action": "RotateLeft", "degrees": 90},
    Action.TURN_RIGHT: {"action": "RotateRight", "degrees": 90},
    Action.LOOK_UP: {"action": "LookUp", "degrees": 30},
    Action.LOOK_DOWN: {"action": "LookDown", "degrees": 30},
}
_SEGMENT = {"action": "Pass", "renderObjectImage": True}
_PORTRAIT_PITCH = 30  # degrees


class _View:
    """Each image costs a call, so it is made only if it is read."""

    def __init__(self, backend: "Thor", size: int) -> None:
        self._backend, self._size = backend, size

    @cached_property
    def frame(self) -> Frames:
        frame = self._backend.send(Request({"action": "Pass"}, with_frame=True)).frame
        assert frame is not None
        return resized(frame, self._size)

    @cached_property
    def mask(self) -> Mask:
        return _sampled(self._backend.segment(range(SCREEN), range(SCREEN)), self._size)


def _sampled(image: NDArray[Any], size: int) -> NDArray[Any]:
    """Shrink a screen to the pixels under the new centres. An average would blend objects."""
    centres = (2 * np.arange(size) + 1) * SCREEN // (2 * size)
    return image[np.ix_(centres, centres)]


class Thor:
    def __init__(self, unity: Unity, scene: str) -> None:
        """Start Unity in a scene, as it was built. `restore` makes it a game's."""
        self._unity = unity
        self.objects: list[SceneObject] = []
        self._has_camera = False
        self._portraits: dict[str, Frames] = {}
        self._absorb(unity.start(scene))

    def send(self, request: Request) -> EventState:
        self._absorb(self._unity.call(request))
        return self.last

    def call(self, action: str, **arguments: Any) -> bool:
        return self.send(Request({"action": action, **arguments})).success

    def insist(self, action: str, **arguments: Any) -> None:
        if not self.call(action, **arguments):
            target = f" on {arguments['objectId']}" if "objectId" in arguments else ""
            raise SimulatorError(f"{action}{target} failed: {self.last.error}")

    @property
    def pose(self) -> Pose:
        agent = self.last.agent
        horizon = (agent.cameraHorizon + 180) % 360 - 180  # some builds give 330 for -30
        return Pose.snapped(agent.position["x"], agent.position["z"], agent.rotation["y"], horizon)

    @property
    def held(self) -> SceneObject | None:
        return index_by_id(self.objects).get(self.last.held_id or "")

    @cached_property
    def walkable(self) -> frozenset[Cell]:
        self.insist("GetReachablePositions")
        return frozenset(Pose.snapped(p["x"], p["z"], 0, 0).cell for p in self.last.returned)

    def portrait(self, obj: SceneObject) -> Frames:
        """From a camera close by, on the agent's side. What is shut away has no pixels."""
        if (name := obj["objectId"]) not in self._portraits:
            self._aim_camera(obj)
            seen = self.send(Request(_SEGMENT, with_frame=True, camera=0))
            assert seen.frame is not None
            ids = [each["objectId"] for each in self.objects]
            self._portraits[name] = seen.frame[seen.mask == ids.index(name)]
            self.last = seen._replace(mask=None)  # it is not the agent's
        return self._portraits[name]

    def render(self, size: int) -> _View:
        return _View(self, size)

    def render_depth(self, size: int) -> DepthView:
        """Return the mask and the depth of one and the same moment."""
        seen = self.send(Request(_SEGMENT, with_depth=True))
        if seen.depth is None:
            raise SimulatorError("Unity sent no depth. It must be launched with renderDepthImage")
        assert seen.mask is not None
        return DepthView(_sampled(seen.mask, size), _sampled(seen.depth, size))

    def segment(self, rows: range, columns: range) -> Mask:
        mask = self.send(Request(_SEGMENT)).mask if self.last.mask is None else self.last.mask
        assert mask is not None
        return mask[rows.start : rows.stop, columns.start : columns.stop]

    def distance_at(self, point: Point) -> float:
        if not self.call("GetCoordinateFromRaycast", x=point[0], y=point[1]):
            return math.inf
        return math.dist(xyz(self.last.returned), xyz(self.last.agent.position))

    def balks(self, action: Action, target: SceneObject | None, point: Point | None) -> bool:
        return False  # Unity refuses by itself

    def move(self, motion: Action) -> bool:
        return self.call(**_MOTIONS[motion], agentId=0, forceAction=True)

    def teleport(self, pose: Pose) -> None:
        x, z = pose.xz
        y, rotation = self.last.agent.position["y"], {"x": 0, "y": pose.yaw, "z": 0}
        self.insist(
            "Teleport", x=x, y=y, z=z, rotation=rotation, horizon=pose.horizon, forceAction=True
        )

    def pickup(self, obj: SceneObject, force: bool) -> bool:
        return self._act("PickupObject", obj, force)

    def put(self, receptacle: SceneObject, point: Point, force: bool) -> bool:
        """Always forced, and Unity finds the receptacle by a ray of its own."""
        self._portraits.clear()
        options = dict.fromkeys(("putNearXY", "forceAction", "placeStationary"), True)
        return self.call("PutObject", agentId=0, x=point[0], y=point[1], **options)

    def set_open(self, obj: SceneObject, value: bool, force: bool) -> bool:
        return self._act("OpenObject" if value else "CloseObject", obj, force)

    def set_toggled(self, obj: SceneObject, value: bool, force: bool) -> bool:
        return self._act("ToggleObjectOn" if value else "ToggleObjectOff", obj, force)

    def slice(self, obj: SceneObject, point: Point, force: bool) -> list[SceneObject]:
        known = index_by_id(self.objects)
        self._act("SliceObject", obj, force, x=point[0], y=point[1])
        return [
            piece
            for piece in self.objects
            if piece["objectId"] not in known and piece["objectId"].startswith(obj["objectId"])
        ]

    def set_liquid(self, obj: SceneObject, liquid: str | None, force: bool = True) -> bool:
        if liquid is None:
            return self._act("EmptyLiquidFromObject", obj, force)
        return self._act("FillObjectWithLiquid", obj, force, fillLiquid=liquid)

    def clean(self, obj: SceneObject) -> None:
        self._act("CleanObject", obj, force=True)

    def _act(self, action: str, obj: SceneObject, force: bool, **arguments: Any) -> bool:
        self._portraits.clear()
        forced = {"forceAction": True} if force else {}
        return self.call(action, agentId=0, objectId=obj["objectId"], **arguments, **forced)

    def _aim_camera(self, obj: SceneObject) -> None:
        box, agent = obj["axisAlignedBoundingBox"], self.last.agent.position
        x, y, z = xyz(box["center"])
        yaw, pitch = math.atan2(x - agent["x"], z - agent["z"]), math.radians(_PORTRAIT_PITCH)
        away = min(max(0.3, *xyz(box["size"])), 1.5)
        position = {
            "x": x - away * math.cos(pitch) * math.sin(yaw),
            "y": y + away * math.sin(pitch),
            "z": z - away * math.cos(pitch) * math.cos(yaw),
        }
        rotation = {"x": _PORTRAIT_PITCH, "y": math.degrees(yaw), "z": 0}
        place = {"position": position, "rotation": rotation}
        if self._has_camera:
            self.insist("UpdateThirdPartyCamera", thirdPartyCameraId=0, **place)
        else:
            self.insist("AddThirdPartyCamera", fieldOfView=90, **place)
            self._has_camera = True

    def _absorb(self, snapshot: EventState) -> None:
        """Take Unity's list, in its order, into the dicts that hold TEACh's custom properties."""
        self.last = snapshot
        known: dict[str, list[Any]] = defaultdict(list)  # a few games have an id twice
        for obj in self.objects:
            known[obj["objectId"]].append(obj)
        self.objects.clear()
        for new in snapshot.objects:
            obj = copies.pop(0) if (copies := known[new["objectId"]]) else new
            obj.update(new)
            self.objects.append(obj)


# Ability, state, the action that sets it, and the one that clears it.
_REPAIRS = (
    ("toggleable", "isToggled", "ToggleObjectOn", "ToggleObjectOff"),
    ("canFillWithLiquid", "isFilledWithLiquid", "FillObjectWithLiquid", "EmptyLiquidFromObject"),
    ("dirtyable", "isDirty", "DirtyObject", "CleanObject"),
    ("openable", "isOpen", "OpenObject", "CloseObject"),
    ("canBeUsedUp", "isUsedUp", "UseUpObject", None),
    ("sliceable", "isSliced", "SliceObject", None),
    ("cookable", "isCooked", "CookObject", None),
    ("breakable", "isBroken", "BreakObject", None),
)
_UPRIGHT = {"x": 0.0, "y": 0.0, "z": 0.0}  # invented games give no rotations


def restore(thor: Thor, game: Game) -> None:
    """The file is read again, since a `Game` keeps only the properties that the twin needs."""
    episode = read_json(game.path, dict[str, Any], REDOWNLOAD)["tasks"][0]["episodes"][0]
    with blaming(game.path):
        saved = msgspec.convert(episode["initial_state"]["objects"], list[UnityObject])
    thor.call("LookDown", degrees=30)
    _settle(thor)
    thor.insist("SetObjectPoses", objectPoses=_poses(saved, thor.objects), placeStationary=True)
    placed = [obj.copy() for obj in thor.objects]
    index = index_by_id(placed)
    for obj in saved:
        _repair(thor, obj, index.get(obj["objectId"]) or _nearest(obj, placed))
    agent = game.initial_state.agents[1]
    thor.insist("Teleport", **agent.position, rotation=agent.rotation, horizon=agent.cameraHorizon)
    _settle(thor)
    for kind in dict.fromkeys(obj["objectType"] for obj in thor.objects if obj.get("breakable")):
        thor.call("MakeObjectsOfTypeUnbreakable", objectType=kind)


def _poses(saved: Sequence[UnityObject], scene: Sequence[SceneObject]) -> list[dict[str, Any]]:
    """Unity copies what is listed twice, which is how a game's duplicates come back."""
    names = {obj["name"] for obj in scene}
    return [
        {"objectName": name, "position": obj["position"], "rotation": obj.get("rotation", _UPRIGHT)}
        for obj in saved
        if (obj["pickupable"] or obj.get("moveable"))
        and (name := obj["name"].partition("(")[0]) in names
    ]


def _nearest(obj: SceneObject, scene: Sequence[SceneObject]) -> SceneObject:
    return min(scene, key=lambda other: math.dist(xyz(other["position"]), xyz(obj["position"])))


def _repair(thor: Thor, saved: Mapping[str, Any], match: Mapping[str, Any]) -> None:
    if match["objectType"] != saved["objectType"]:
        raise SimulatorError(f"the scene has {match['objectId']} in place of {saved['objectId']}")
    for ability, state, to_set, to_clear in _REPAIRS:
        if saved.get(ability) and saved.get(state) != match.get(state):
            if (action := to_set if saved.get(state) else to_clear) is None:
                raise SimulatorError(f"{state} of {match['objectId']} cannot be undone")
            liquid = {"fillLiquid": "water"} if action == "FillObjectWithLiquid" else {}
            thor.insist(action, objectId=match["objectId"], forceAction=True, **liquid)


def _settle(thor: Thor) -> None:
    """Classes, then the state rules: nothing counts as filled before, and nothing can boil."""
    for obj in thor.objects:
        obj["simbotObjectClass"] = list(classes_of(obj["objectType"]))
    apply_rules(thor, Before(frozenset(), frozenset(index_by_id(thor.objects))))


class ThorDriver(Driver):
    backend: Thor

    def __init__(self, unity: Unity, game: Game) -> None:
        """Start Unity, and bring it to the game's initial state."""
        super().__init__(Thor(unity, game.room))
        restore(self.backend, game)

    def follow(self, event: Event) -> bool:
        """Repeat a successful event, and repair a click that misses. Failing that, raise."""
        if not (event.success and (event.is_motion or event.is_interaction)):
            return True
        point = None if event.x is None or event.y is None else (event.x, event.y)
        done = self.step(event.name, point)
        if event.oid and self.last_target != event.oid:
            done = self.repair(event)
        if not done:
            raise SimulatorError(
                f"the history's {event.name} at {event.time_start:.1f} s cannot be replayed"
            )
        return True

    def repair(self, event: Event) -> bool:
        """Force a recorded interaction on its recorded object.

        TEACh first tries a pixel from a camera that is not the Driver's, which can only misfire.
        """
        return self.hand_allows(Action(event.name)) and super().follow(event)
