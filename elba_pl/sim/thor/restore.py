"""From a scene as it was built to a game's initial state, by TEACh's sequence of calls.

TEACh's map and its two cameras serve the Commander alone, and are left out.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from elba_pl.sim.rules import Before, apply_rules
from elba_pl.sim.thor.backend import Thor
from elba_pl.sim.thor.events import UnityObject
from elba_pl.sim.thor.unity import SimulatorError
from elba_pl.storage.formats import read_json
from elba_pl.teach.files import blaming
from elba_pl.teach.game import REDOWNLOAD, Game
from elba_pl.teach.lexicon import classes_of
from elba_pl.teach.objects import SceneObject, index_by_id, xyz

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
