"""How far a measured rate can be trusted."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.storage.errors import ElbaError

_Z = NormalDist().inv_cdf(0.975)
_RESAMPLES = 10_000


class PairedDifference(NamedTuple):
    """Rates are fractions, and the difference is B − A."""

    episodes: int
    games: int
    success_a: float
    success_b: float
    only_a: int  # episodes in which A succeeds and B fails
    only_b: int
    success_difference: float
    success_interval: tuple[float, float]


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """At 95%. Unlike the normal one, it stays within 0 and 1 for rare successes."""
    centre = successes + _Z**2 / 2
    reach = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return max(0.0, (centre - reach) / (trials + _Z**2)), min(
        1.0, (centre + reach) / (trials + _Z**2)
    )


def paired_difference(
    a: Sequence[EpisodeRecord],
    b: Sequence[EpisodeRecord],
    seed: int = 0,
    resamples: int = _RESAMPLES,
) -> PairedDifference:
    """With a 95% percentile bootstrap over games, as a game's instances succeed or fail together.

    Each side may pool several splits. The order of the records does not matter.
    """
    check_same_instances(a, b)
    a, b = (sorted(side, key=lambda record: record.instance_id) for side in (a, b))
    changes = np.array([y.success - x.success for x, y in zip(a, b, strict=True)])
    games, game_of = np.unique([record.game_id for record in a], return_inverse=True)
    if len(games) < 2:
        raise ElbaError(
            f"An interval over games needs at least 2, and there are {len(games)}. "
            "Evaluate more instances."
        )
    gains, sizes = np.bincount(game_of, changes), np.bincount(game_of)
    draws = np.random.default_rng(seed).integers(len(games), size=(resamples, len(games)))
    low, high = np.quantile(gains[draws].sum(1) / sizes[draws].sum(1), (0.025, 0.975))
    return PairedDifference(
        episodes=len(a),
        games=len(games),
        success_a=sum(record.success for record in a) / len(a),
        success_b=sum(record.success for record in b) / len(b),
        only_a=int((changes < 0).sum()),
        only_b=int((changes > 0).sum()),
        success_difference=float(changes.mean()),
        success_interval=(float(low), float(high)),
    )


def check_same_instances(
    a: Sequence[EpisodeRecord], b: Sequence[EpisodeRecord], names: tuple[str, str] = ("A", "B")
) -> None:
    counts = [Counter(record.instance_id for record in side) for side in (a, b)]
    for name, own in zip(names, counts, strict=True):
        if repeated := sorted(instance for instance, count in own.items() if count > 1):
            raise ElbaError(
                f"{name}: {len(repeated)} instances occur more than once, such as {repeated[0]}. "
                "Pool only runs on different instances, such as a seen and an unseen split."
            )
    extras = [
        f"{len(extra)} are only in {name}, such as {min(extra)}"
        for name, own, other in zip(names, counts, counts[::-1], strict=True)
        if (extra := own - other)
    ]
    if extras:
        raise ElbaError(
            f"The runs are on different instances: {'; '.join(extras)}. "
            "Evaluate both with the same --data, --split, --benchmark and --limit."
        )
