"""The flaws of Unity's images: glass has no depth, and water and flames never hold still."""

import numpy as np

from elba_pl.contracts.timeline import Frames
from elba_pl.sim.backend import Mask
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.objects import SceneObject

_SPRAY = 1 / 64  # of the view's width: how far drops and flames stray from their object


def is_glass(obj: SceneObject) -> bool:
    """Return whether Unity's metadata names glass as an object's first material."""
    return (obj.get("salientMaterials") or [""])[0] == "Glass"


def _is_restless(obj: SceneObject) -> bool:
    if obj["objectType"] == "StoveBurner":
        return obj.get("ObjectTemperature") == "Hot"
    return obj["isToggled"] and obj["objectType"] in ("Faucet", "ShowerHead", "Candle")


def flicker(objects: list[SceneObject], key: tuple[str, int], mask: Mask, *frames: Frames) -> None:
    """Scatter the pixels of water and flames, in place. `key` is the seed and the step."""
    is_restless = np.array([*map(_is_restless, objects), False])  # NO_OBJECT indexes the last
    if (sources := np.array(np.nonzero(is_restless[mask]))).size:
        rng = np.random.default_rng(keyed_random(*key, "flicker").getrandbits(64))
        most = max(1, round(_SPRAY * len(mask)))
        ends = (sources + rng.integers(-most, most + 1, sources.shape)).clip(0, len(mask) - 1)
        is_held = np.array([*(obj["isPickedUp"] for obj in objects), False])
        is_free = ~is_held[mask[*ends]]
        images: list[np.ndarray] = [mask, *frames]
        for image in images:
            image[*ends[:, is_free]] = image[*sources[:, is_free]]
