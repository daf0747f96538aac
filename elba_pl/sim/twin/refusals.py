"""The rough twin's refusals of what the plain twin allows. `elba replay --fit` gives their rates.

An attempt is refused if a normal draw falls in the lowest share of its range that the rate names.
The draw is a sum of three, which are fixed by the situation, by the pose and by the spot that is
clicked. So the same attempt is always refused again, and one that differs in more is less likely to
be.
"""

from functools import cache
from importlib.resources import files
from statistics import NormalDist
from typing import NamedTuple

import msgspec

from elba_pl.storage.hashing import hash_value, keyed_random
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
