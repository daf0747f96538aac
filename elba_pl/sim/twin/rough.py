"""The rough twin's traits: refusals of what the plain twin allows, and the flaws of Unity's images.

`elba replay --fit` gives the refusals' rates. An attempt is refused if a normal draw falls in the
lowest share of its range that the rate names. The draw is a sum of three, which are fixed by the
situation, by the pose and by the spot that is clicked. So the same attempt is always refused again,
and one that differs in more is less likely to be.

Glass has no depth, and water and flames never hold still.
"""

from functools import cache
from importlib.resources import files
from statistics import NormalDist
from typing import NamedTuple

import msgspec
import numpy as np

from elba_pl.contracts.observation import spray_reach
from elba_pl.contracts.timeline import Frames
from elba_pl.sim.backend import Mask
from elba_pl.storage.hashing import hash_value, keyed_random
from elba_pl.teach.objects import SceneObject, is_lit
from elba_pl.teach.pose import Pose

SPOT = 0.1  # metres; clicks in one such square of the ground plan count as the same


class Attempt(NamedTuple):
    """An interaction with an object, or a look up or down with something in the hand."""

    kind: tuple[str, ...]  # the action, then ever finer words for the case
    target: str  # an id; empty for a look
    situation: tuple[str, ...]  # the ids of what is held, and of what the target holds
    pose: Pose
    spot: tuple[int, int] | None

    @property
    def kinds(self) -> list[str]:
        """The names of the classes of attempts that it is in, the widest first."""
        return [", ".join(self.kind[: depth + 1]) for depth in range(len(self.kind))]


class Refusals(msgspec.Struct):
    rates: dict[str, float]  # by class of attempts
    # By action, how much of the draw's variance is fixed by the situation, the pose and the spot.
    shares: dict[str, tuple[float, float, float]]

    def rate(self, attempt: Attempt) -> float:
        """Return the rate of the narrowest class that has one."""
        return next((self.rates[k] for k in reversed(attempt.kinds) if k in self.rates), 0.0)


@cache
def fitted_refusals() -> Refusals:
    text = files(__package__).joinpath("refusals.yaml").read_text()
    return msgspec.yaml.decode(text, type=Refusals)


def refusals_hash() -> str:
    return hash_value(fitted_refusals())


def is_refused(attempt: Attempt, key: str) -> bool:
    fitted, action = fitted_refusals(), attempt.kind[0]
    shares = fitted.shares.get(action, (0, 1, 0))  # too few were tried again to tell
    case = repr((action, attempt.target, attempt.situation))
    draw = sum(
        share**0.5 * keyed_random(key, case, repr(cause)).gauss()
        for share, cause in zip(shares, ((), attempt.pose, attempt.spot), strict=True)
    )
    return NormalDist().cdf(draw) < fitted.rate(attempt)


def is_glass(obj: SceneObject) -> bool:
    """Return whether Unity's metadata names glass as an object's first material."""
    return (obj.get("salientMaterials") or [""])[0] == "Glass"


def _is_restless(obj: SceneObject) -> bool:
    is_spout = obj["objectType"] in ("Faucet", "ShowerHead", "Candle")
    return is_lit(obj) or (is_spout and obj["isToggled"])


def flicker(objects: list[SceneObject], key: tuple[str, int], mask: Mask, *frames: Frames) -> None:
    """Scatter the pixels of water and flames, in place. `key` is the seed and the step."""
    is_restless = np.array([*map(_is_restless, objects), False])  # NO_OBJECT indexes the last
    if (sources := np.array(np.nonzero(is_restless[mask]))).size:
        rng = np.random.default_rng(keyed_random(*key, "flicker").getrandbits(64))
        most = spray_reach(len(mask))
        ends = (sources + rng.integers(-most, most + 1, sources.shape)).clip(0, len(mask) - 1)
        is_held = np.array([*(obj["isPickedUp"] for obj in objects), False])
        is_free = ~is_held[mask[*ends]]
        images: list[np.ndarray] = [mask, *frames]
        for image in images:
            image[*ends[:, is_free]] = image[*sources[:, is_free]]
