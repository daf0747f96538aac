"""When one goal condition holds for one object."""

from collections.abc import Mapping
from typing import Any

from elba_pl.teach.lexicon import TWIN_TYPES
from elba_pl.teach.objects import SceneObject, parent_ids


def holds(obj: SceneObject, name: str, wanted: Any, index: Mapping[str, SceneObject]) -> bool:
    if name not in obj:
        return False
    value: Any = obj.get(name)
    if name == "objectType":
        return _is_type(obj, wanted)
    if name == "simbotLastParentReceptacle" and wanted is not None:
        return value in index and _is_kind(index[value], wanted)
    if name == "parentReceptacles":
        return any(_is_kind(index[p], wanted) for p in parent_ids(obj, index) if p in index)
    if type(wanted) is int and wanted in (0, 1):
        return bool(value) == bool(wanted)
    if isinstance(value, list):
        return wanted in value
    return bool(value == wanted)


def _is_type(obj: SceneObject, wanted: str) -> bool:
    return wanted in (obj["objectType"], TWIN_TYPES.get(obj["objectType"], obj["objectType"]))


def _is_kind(obj: SceneObject, wanted: str) -> bool:
    return _is_type(obj, wanted) or wanted in obj.get("simbotObjectClass", ())
