"""The calls that TEACh makes to AI2-THOR, written out apart from the code under test."""

import json
from itertools import zip_longest

FORCED = {"agentId": 0, "forceAction": True}
MOTIONS = {
    "Forward": {"action": "MoveAhead", "moveMagnitude": 0.25},
    "Backward": {"action": "MoveBack", "moveMagnitude": 0.25},
    "Pan Left": {"action": "MoveLeft"},
    "Pan Right": {"action": "MoveRight"},
    "Turn Left": {"action": "RotateLeft", "degrees": 90},
    "Turn Right": {"action": "RotateRight", "degrees": 90},
    "Look Up": {"action": "LookUp", "degrees": 30},
    "Look Down": {"action": "LookDown", "degrees": 30},
}
BY_ID = {
    "Pickup": "PickupObject", "Open": "OpenObject", "Close": "CloseObject",
    "ToggleOn": "ToggleObjectOn", "ToggleOff": "ToggleObjectOff",
}  # fmt: skip
REPAIRS = [
    ("toggleable", "isToggled", {"action": "ToggleObjectOn"}),
    (
        "canFillWithLiquid",
        "isFilledWithLiquid",
        {"action": "FillObjectWithLiquid", "fillLiquid": "water"},
    ),
    ("dirtyable", "isDirty", {"action": "DirtyObject"}),
    ("openable", "isOpen", {"action": "OpenObject"}),
    ("canBeUsedUp", "isUsedUp", {"action": "UseUpObject"}),
    ("cookable", "isCooked", {"action": "CookObject"}),
]


def set_up(game_file):
    """For a scene in which every state is clear, as the stand-in's are."""
    episode = json.loads(game_file.read_text())["tasks"][0]["episodes"][0]
    objects, agent = episode["initial_state"]["objects"], episode["initial_state"]["agents"][1]
    yield {"action": "GetScenesInBuild"}
    yield {"action": "Reset", "sceneName": episode["world"]}
    yield {
        "action": "Initialize",
        "gridSize": 0.25,
        "snapToGrid": True,
        "visibilityDistance": 1.5,
        "agentCount": 1,
    }
    yield {"action": "LookDown", "degrees": 30}
    poses = [
        {
            "objectName": o["name"].split("(")[0],
            "position": o["position"],
            "rotation": o.get("rotation", dict.fromkeys("xyz", 0)),
        }
        for o in objects
        if o["pickupable"] or o.get("moveable")
    ]
    yield {"action": "SetObjectPoses", "objectPoses": poses, "placeStationary": True}
    for obj in objects:
        for ability, state, call in REPAIRS:
            if obj.get(ability) and obj[state]:
                yield call | {"objectId": obj["objectId"], "forceAction": True}
    yield {
        "action": "Teleport",
        **agent["position"],
        "rotation": agent["rotation"],
        "horizon": agent["cameraHorizon"],
    }
    for kind in dict.fromkeys(obj["objectType"] for obj in objects if obj.get("breakable")):
        yield {"action": "MakeObjectsOfTypeUnbreakable", "objectType": kind}


def acting(events, looks):
    """For successful events. With `looks`, there is an observation before each and at the end."""
    look, held = [{"action": "Pass"}] * looks, None
    for event in events:
        yield from look
        if event.is_motion:
            yield MOTIONS[event.name] | FORCED
        if not event.is_interaction:
            continue
        point, target = {"x": event.x, "y": event.y}, {"agentId": 0, "objectId": event.oid}
        yield {"action": "Pass", "renderObjectImage": True, "renderInstanceSegmentation": True}
        yield {"action": "GetCoordinateFromRaycast", **point}
        if event.name == "Place":
            yield {
                "action": "PutObject",
                "putNearXY": True,
                "placeStationary": True,
                **point,
                **FORCED,
            }
        elif event.name == "Slice":
            yield {"action": "SliceObject", **target, **point}
        elif event.name == "Pour":
            yield {"action": "FillObjectWithLiquid", **target, "fillLiquid": "water"}
            yield {"action": "EmptyLiquidFromObject", "agentId": 0, "objectId": held}
        else:
            yield {"action": BY_ID[event.name], **target}
            held = event.oid if event.name == "Pickup" else held
    yield from look


def assert_teachs_calls(calls, game_file, events, looks):
    """The sink rule's calls, which depend on the world, are set aside."""
    launch, *calls = calls
    assert " ".join(launch["argv"]).endswith("-screen-width 900 -screen-height 900")
    made = [
        call
        for call in calls
        if not (
            call["action"] in ("CleanObject", "FillObjectWithLiquid")
            and FORCED.items() <= call.items()
        )
    ]
    for ours, teachs in zip_longest(made, [*set_up(game_file), *acting(events, looks)]):
        assert ours == teachs, (ours, teachs)
