"""What is read from an AI2-THOR event. It is small enough to cross between processes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.timeline import Frames
from elba_pl.sim.backend import NO_OBJECT, Mask
from elba_pl.teach.game import AgentState
from elba_pl.teach.objects import SceneObject


class UnityObject(SceneObject, total=False):
    """With the further properties that restoring a scene reads."""

    breakable: bool
    canBeUsedUp: bool


class EventState(NamedTuple):
    success: bool
    error: str
    returned: Any
    agent: AgentState
    held_id: str | None
    objects: list[UnityObject]
    frame: Frames | None = None
    mask: Mask | None = None
    depth: NDArray[np.float32] | None = None  # in metres, which is the Controller's default


class Request(NamedTuple):
    """A call, and which of its images to send back. Any segmentation that it asks for comes."""

    action: dict[str, Any]
    with_frame: bool = False
    camera: int | None = None  # a third-party camera, in place of the agent's
    with_depth: bool = False  # only a Unity that was launched with depth has any


def read_metadata(metadata: Mapping[str, Any]) -> EventState:
    # Builds after TEACh's renamed the temperature.
    objects = [
        obj | {"ObjectTemperature": obj["temperature"]} if "temperature" in obj else obj
        for obj in metadata["objects"]
    ]
    return EventState(
        bool(metadata["lastActionSuccess"]),
        metadata["errorMessage"] or "",
        metadata["actionReturn"],
        msgspec.convert(metadata["agent"], AgentState),
        next((held["objectId"] for held in metadata["inventoryObjects"]), None),
        msgspec.convert(objects, list[UnityObject]),
    )


def read_event(event: Any, request: Request) -> EventState:
    snapshot = read_metadata(event.metadata)
    camera = request.camera
    if request.with_frame:
        frame = event.frame if camera is None else event.third_party_camera_frames[camera]
        snapshot = snapshot._replace(frame=np.ascontiguousarray(frame[..., :3]))
    if request.with_depth:
        snapshot = snapshot._replace(depth=event.depth_frame)
    if not request.action.get("renderObjectImage"):
        return snapshot
    index: dict[str, int] = {}
    for position, obj in enumerate(snapshot.objects):
        index.setdefault(obj["objectId"], position)
    if camera is None:
        image = event.instance_segmentation_frame
        # As in TEACh, an object that is not among the detections cannot be clicked.
        index = {name: index[name] for name in event.instance_detections2D if name in index}
    else:
        image = event.third_party_instance_segmentation_frames[camera]
    owners = np.full(1 << 24, NO_OBJECT, np.int16)
    for colour, name in event.color_to_object_id.items():
        owners[_packed(np.array(colour))] = index.get(name, NO_OBJECT)
    return snapshot._replace(mask=owners[_packed(image)].astype(np.int32))


def _packed(colours: NDArray[Any]) -> NDArray[np.int32]:
    red, green, blue = (colours[..., channel].astype(np.int32) for channel in range(3))
    return red << 16 | green << 8 | blue
