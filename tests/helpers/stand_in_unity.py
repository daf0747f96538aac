"""A program that takes Unity's place under the real `ai2thor` Controller.

It speaks the package's pipe protocol over the twin's backend, and knows none of TEACh's rules. It
proves the plumbing, and nothing about Unity. Its one argument is a folder: `plan.json` there names
the dataset and the fault of each launch, and each launch logs its calls to `<number>.jsonl`.
"""

import json
import math
import os
import signal
import struct
import sys
import time
from itertools import count
from pathlib import Path

import msgpack
import msgspec
import numpy as np

METADATA, RGB, DEPTH, IDS, CAMERA_RGB, CAMERA_IDS, END = 1, 4, 5, 9, 10, 14, 255
HEADER = struct.Struct("!BI")
SIZE = 900
NEAR, FAR = 0.1, 20.0
SCREEN = range(SIZE)
STATES = ("isToggled", "isFilledWithLiquid", "isDirty", "isOpen", "isUsedUp", "isCooked")
MOTIONS = {
    "MoveAhead": "Forward", "MoveBack": "Backward", "MoveLeft": "Pan Left",
    "MoveRight": "Pan Right", "RotateLeft": "Turn Left", "RotateRight": "Turn Right",
    "LookUp": "Look Up", "LookDown": "Look Down",
}  # fmt: skip
SETTERS = {
    "ToggleObjectOn": ("isToggled", True), "ToggleObjectOff": ("isToggled", False),
    "FillObjectWithLiquid": ("isFilledWithLiquid", True),
    "EmptyLiquidFromObject": ("isFilledWithLiquid", False),
    "DirtyObject": ("isDirty", True), "CleanObject": ("isDirty", False),
    "OpenObject": ("isOpen", True), "CloseObject": ("isOpen", False),
    "UseUpObject": ("isUsedUp", True), "CookObject": ("isCooked", True),
}  # fmt: skip


class Refused(Exception):
    pass


def check(done):
    if not done:
        raise Refused


def colour(index):
    return [(index + 1) % 256, (index + 1) // 256, 7]


def encoded_depth(metres, as_floats):
    """As `ai2thor` decodes it: a share of FAR - NEAR in three bytes, or in later builds metres."""
    metres = np.minimum(metres, FAR - NEAR)
    if as_floats:
        return metres.astype(np.float32)
    share = np.minimum(metres / (FAR - NEAR) * 2**24, 2**24 - 1).astype(np.uint32)
    return np.stack([share >> 16, share >> 8, share], axis=-1).astype(np.uint8)


class Scene:
    """Until `Teleport`, plain objects with every state cleared. From then on, a twin of them."""

    def __init__(self, data, float_depth):
        from elba_pl.corpus.corpus import Corpus

        self.corpus = Corpus(Path(data))
        self.renders_depth, self.float_depth = False, float_depth
        self.games = {}
        for path in self.corpus.folder.game_files():
            episode = json.loads(path.read_bytes())["tasks"][0]["episodes"][0]
            self.games[path.name.partition(".")[0]] = episode["world"], episode["initial_state"]
        self.objects, self.twin, self.camera = [], None, None
        self.agent = {"position": dict.fromkeys("xyz", 0.0), "rotation": dict.fromkeys("xyz", 0.0)}

    def perform(self, action, **arguments):
        if action in MOTIONS:
            return self.move(MOTIONS[action], **arguments)
        if action in SETTERS:
            return self.set_state(*SETTERS[action], **arguments)
        return getattr(self, action)(**arguments)

    def native(self, obj):
        kept = {key: value for key, value in obj.items() if not key.startswith("simbot")}
        return kept | dict.fromkeys(STATES, False)

    def find(self, objectId):
        found = next((obj for obj in self.objects if obj["objectId"] == objectId), None)
        check(found)
        return found

    def GetScenesInBuild(self):
        return [
            room + "_physics" * (not room.endswith("_physics")) for room in self.rooms()
        ] + self.rooms()

    def rooms(self):
        return [room for room, _ in self.games.values()]

    def Reset(self, sceneName):
        self.games = {
            k: game
            for k, game in self.games.items()
            if sceneName in (game[0], f"{game[0]}_physics")
        }
        originals = {
            obj["name"].partition("(")[0]: obj
            for _, state in self.games.values()
            for obj in state["objects"]
        }
        self.objects = [self.native(obj) | {"name": name} for name, obj in originals.items()]

    def Initialize(
        self, gridSize, snapToGrid, visibilityDistance, agentCount, renderDepthImage=False
    ):
        self.renders_depth = renderDepthImage
        return {"cameraNearPlane": NEAR, "cameraFarPlane": FAR}

    def ChangeQuality(self, quality):
        pass

    def Pass(self, renderObjectImage=False, renderInstanceSegmentation=False):
        pass

    def MakeObjectsOfTypeUnbreakable(self, objectType):
        pass

    def SetObjectPoses(self, objectPoses, placeStationary):
        wanted = [pose["position"] for pose in objectPoses]
        for self.game_id, (_, state) in self.games.items():  # noqa: B020
            loose = [o for o in state["objects"] if o["pickupable"] or o.get("moveable")]
            if [obj["position"] for obj in loose] == wanted:
                self.objects = [self.native(obj) for obj in state["objects"]]
                return
        raise Refused

    def Teleport(self, x, y, z, rotation, horizon, forceAction=False):
        from elba_pl.sim.twin.backend import Twin
        from elba_pl.teach.game import State
        from elba_pl.teach.pose import Pose

        self.agent["position"]["y"] = y
        if self.twin:
            self.twin.teleport(Pose.snapped(x, z, rotation["y"], horizon))
            return
        agent = {
            "position": {"x": x, "y": y, "z": z},
            "rotation": rotation,
            "cameraHorizon": horizon,
        }
        state = msgspec.convert({"agents": [agent, agent], "objects": self.objects}, State)
        self.twin = Twin(state, self.corpus.atlas.facts(self.game_id))
        for ours, full in zip(self.twin.objects, self.objects, strict=True):
            ours["breakable"] = full.get("breakable", False)
        self.objects = self.twin.objects

    def move(self, motion, agentId=0, forceAction=False, degrees=None, moveMagnitude=None):
        from elba_pl.teach.actions import Action

        check(self.twin is None or self.twin.move(Action(motion)))

    def set_state(self, state, value, objectId, agentId=0, forceAction=False, fillLiquid=None):
        obj = self.find(objectId)
        if self.twin is None:
            obj[state] = value
        elif state == "isDirty":
            self.twin.clean(obj)
        elif state == "isFilledWithLiquid":
            check(self.twin.set_liquid(obj, fillLiquid))
        else:
            setter = {"isOpen": self.twin.set_open, "isToggled": self.twin.set_toggled}[state]
            check(setter(obj, value, forceAction))

    def PickupObject(self, objectId, agentId, forceAction=False):
        check(self.twin.held is None and self.twin.pickup(self.find(objectId), forceAction))

    def PutObject(self, x, y, putNearXY, forceAction, placeStationary, agentId):
        """Onto the receptacle whose pixel is nearest the point."""
        row, column = round(y * SIZE), round(x * SIZE)
        rows, columns = (range(max(0, c - 10), min(SIZE, c + 10)) for c in (row, column))
        near = [
            (math.dist((rows[i], columns[j]), (row, column)), index)
            for (i, j), index in np.ndenumerate(self.twin.segment(rows, columns))
            if index >= 0 and self.objects[index]["receptacle"]
        ]
        check(near and self.twin.held and self.twin.put(self.objects[min(near)[1]], (x, y), False))

    def SliceObject(self, objectId, x, y, agentId, forceAction=False):
        check(self.twin.slice(self.find(objectId), (x, y), forceAction))

    def GetCoordinateFromRaycast(self, x, y):
        """A point as far away as the true one, which is all that the twin tells."""
        check(math.isfinite(distance := self.twin.distance_at((x, y))))
        position = self.metadata()["agent"]["position"]
        return position | {"z": position["z"] + distance}

    def GetReachablePositions(self):
        return [{"x": x / 4, "y": 0.9, "z": z / 4} for x, z in self.twin.walkable]

    def AddThirdPartyCamera(self, position, rotation, fieldOfView):
        self.UpdateThirdPartyCamera(0, position, rotation)

    def UpdateThirdPartyCamera(self, thirdPartyCameraId, position, rotation):
        self.camera = position, rotation

    def camera_images(self):
        """The twin's portrait of the object that lies most nearly on the camera's axis."""
        position, rotation = self.camera
        yaw, pitch = math.radians(rotation["y"]), math.radians(rotation["x"])
        axis = [math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch)]
        centres = [obj["axisAlignedBoundingBox"]["center"] for obj in self.objects]
        rays = np.array([[centre[k] - position[k] for k in "xyz"] for centre in centres])
        index = int(np.argmax(rays @ axis / np.linalg.norm(rays, axis=1)))
        pixels = self.twin.portrait(self.objects[index])
        frame, ids = np.zeros((2, SIZE * SIZE, 3), np.uint8)
        frame[: len(pixels)], ids[: len(pixels)] = pixels, colour(index)
        return frame.reshape(SIZE, SIZE, 3), ids.reshape(SIZE, SIZE, 3)

    def metadata(self):
        held = self.twin and self.twin.held
        if self.twin:
            pose = self.twin.pose
            self.agent["position"] |= dict(zip("xz", pose.xz, strict=True))
            self.agent["rotation"]["y"], self.agent["cameraHorizon"] = pose.yaw, pose.horizon
        return {
            "agent": self.agent,
            "objects": [
                {k: v for k, v in o.items() if not k.startswith("simbot")} | {"visible": False}
                for o in self.objects
            ],
            "inventoryObjects": [{key: held[key] for key in ("objectId", "objectType")}]
            if held
            else [],
            "thirdPartyCameras": [{"thirdPartyCameraId": 0}] if self.camera else [],
        }

    def images(self, call, metadata):
        """Unity draws after every call. That is slow, so only `Pass` does here."""
        if call["action"] != "Pass":
            return {}
        if not call.get("renderInstanceSegmentation"):
            return {RGB: self.twin.render(SIZE).frame}
        images = {}
        if self.renders_depth:  # the held object then shows, as it does in Unity
            mask, depth = self.twin.render_depth(SIZE)
            images[DEPTH] = encoded_depth(depth, self.float_depth)
            metadata |= {"depthFormat": "Meters"} if self.float_depth else {}
        else:
            mask = self.twin.segment(SCREEN, SCREEN)
        palette = np.array([*map(colour, range(len(self.objects))), [0, 0, 0]], np.uint8)
        metadata["colors"] = [
            {"name": obj["objectId"], "color": colour(i)} for i, obj in enumerate(self.objects)
        ]
        seen = np.flatnonzero(np.bincount(mask[mask >= 0])).tolist()
        metadata["colorBounds"] = [{"color": colour(i), "bounds": [0, 0, 1, 1]} for i in seen]
        images[IDS] = palette[mask]
        if self.camera:
            images[CAMERA_RGB], images[CAMERA_IDS] = self.camera_images()
        return images


def reply(pipe, scene, call):
    arguments = {key: value for key, value in call.items() if key != "sequenceId"}
    outcome = {
        "lastActionSuccess": True,
        "errorCode": None,
        "errorMessage": "",
        "actionReturn": None,
    }
    try:
        outcome["actionReturn"] = scene.perform(**arguments) if call["action"] else None
    except Refused:
        outcome |= {"lastActionSuccess": False, "errorMessage": "refused"}
    except (AttributeError, TypeError) as error:
        outcome |= {
            "lastActionSuccess": False,
            "errorCode": "InvalidAction",
            "errorMessage": str(error),
        }
    metadata = scene.metadata() | outcome
    metadata |= {
        "screenWidth": SIZE,
        "screenHeight": SIZE,
        "sceneName": "",
        "lastAction": call["action"],
    }
    fields = {kind: image[::-1].tobytes() for kind, image in scene.images(call, metadata).items()}
    message = {"agents": [metadata], "sequenceId": call["sequenceId"], "activeAgentId": 0}
    for kind, body in {METADATA: msgpack.dumps(message), **fields, END: b""}.items():
        pipe.write(HEADER.pack(kind, len(body)) + body)
    pipe.flush()


def suffer(fault):
    if fault == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(900)
    elif fault == "kill worker":
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(900)
    os.kill(os.getpid(), {"crash": signal.SIGSEGV, "kill": signal.SIGKILL}[fault])


def main(folder):
    plan = json.loads((folder / "plan.json").read_text())
    for number in count():
        try:
            log = (folder / f"{number}.jsonl").open("x", buffering=1)
            break
        except FileExistsError:
            continue
    launch = {"pids": [os.getpid(), os.getppid()], "display": os.environ.get("DISPLAY")}
    print(json.dumps({"action": "launch", "argv": sys.argv[2:], **launch}), file=log)
    fault, when = plan["faults"][number] if number < len(plan["faults"]) else (None, None)
    if when == "launch":
        suffer(fault)
    scene = Scene(plan["data"], plan["float_depth"])
    replies = Path(os.environ["AI2THOR_FIFO_SERVER_PIPE_PATH"]).open("wb")  # noqa: SIM115
    reply(replies, scene, {"action": None, "sequenceId": 0})
    calls = Path(os.environ["AI2THOR_FIFO_CLIENT_PIPE_PATH"]).open("rb")  # noqa: SIM115
    while header := calls.read(HEADER.size):
        kind, length = HEADER.unpack(header)
        if kind != END:
            call = json.loads(calls.read(length))
            print(json.dumps({k: v for k, v in call.items() if k != "sequenceId"}), file=log)
            if when == call["action"]:
                suffer(fault)
            reply(replies, scene, call)
    time.sleep(900)  # like Unity, it outlives whoever started it


if __name__ == "__main__":
    main(Path(sys.argv[1]))
