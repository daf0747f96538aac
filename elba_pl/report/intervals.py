"""How far a measured rate can be trusted.

Intervals are at 95%, from a percentile bootstrap over games, as a game's instances succeed or fail
together. An instance that occurs several times, once for each seed, is averaged first.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.records import SUCCESS, EpisodeRecord, Measure

Array = NDArray[np.float64]

# Below these, a percentile bootstrap is too narrow.
_FEW_GAMES = 30
_FEW_CHANGES = 10
_Z = NormalDist().inv_cdf(0.975)
_RESAMPLES = 10_000


class Estimate(NamedTuple):
    value: float  # NaN if there is nothing to measure
    interval: tuple[float, float] | None  # None with fewer than two games
    is_rough: bool  # the interval is likely too narrow
    is_clear: bool = False  # it is a difference, and more than noise


_NOTHING = Estimate(math.nan, None, True)


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """At 95%. Unlike the normal one, it stays within 0 and 1 for rare successes."""
    centre = successes + _Z**2 / 2
    reach = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    total = trials + _Z**2
    return max(0.0, (centre - reach) / total), min(1.0, (centre + reach) / total)


def estimate(
    records: Sequence[EpisodeRecord],
    measure: Measure = SUCCESS,
    seed: int = 0,
    resamples: int = _RESAMPLES,
) -> Estimate:
    if not records:
        return _NOTHING
    terms, game_of = by_instance(records, measure)
    sums = _summed(terms, game_of)
    value, games = float(_ratio(sums.sum(0))), int(np.count_nonzero(sums[:, 1]))
    if games < 2:
        return Estimate(value, None, True)
    low, high = _middle(_ratio(_draws(len(sums), seed, resamples) @ sums))
    if measure.is_rate and low == high and low in (0, 1):
        # Every resample of no successes has none, which would pass for certainty.
        return Estimate(value, wilson_interval(games * int(low), games), False)
    return Estimate(value, (low, high), games < _FEW_GAMES)


def difference(
    a: Sequence[EpisodeRecord],
    b: Sequence[EpisodeRecord],
    measure: Measure = SUCCESS,
    seed: int = 0,
    resamples: int = _RESAMPLES,
) -> Estimate:
    """B − A, paired: each resample has the same games on both sides."""
    assert {r.instance_id for r in a} == {r.instance_id for r in b}, "the caller checks this"
    if not a:
        return _NOTHING
    (terms_a, game_of), (terms_b, _) = by_instance(a, measure), by_instance(b, measure)
    sums_a, sums_b = _summed(terms_a, game_of), _summed(terms_b, game_of)
    value = float(_ratio(sums_b.sum(0)) - _ratio(sums_a.sum(0)))
    games = min(int(np.count_nonzero(sums[:, 1])) for sums in (sums_a, sums_b))
    if games < 2:
        return Estimate(value, None, True)
    draws = _draws(len(sums_a), seed, resamples)
    changes = int((terms_a != terms_b).any(1).sum())
    low, high = _middle(_ratio(draws @ sums_b) - _ratio(draws @ sums_a))
    is_rough = games < _FEW_GAMES or changes < _FEW_CHANGES
    is_clear = round(low * high, 12) > 0
    if is_rough and is_clear:  # an exact test holds however few the games are
        is_clear = _passes_sign_test(np.sign(value) * (_ratio(sums_b) - _ratio(sums_a)))
    return Estimate(value, (low, high), is_rough, is_clear)


def _passes_sign_test(changes: Array) -> bool:
    """Return whether more games rose than chance explains, at 5% on two sides."""
    rose, fell = int((changes > 0).sum()), int((changes < 0).sum())
    as_extreme = sum(math.comb(rose + fell, count) for count in range(fell + 1))
    return bool(as_extreme / 2 ** (rose + fell) <= 0.025)


def by_instance(
    records: Sequence[EpisodeRecord], measure: Measure
) -> tuple[Array, NDArray[np.intp]]:
    """Each instance's two terms, as means over its seeds; and the number of its game."""
    ids = [record.instance_id for record in records]
    _, first, instance_of = np.unique(ids, return_index=True, return_inverse=True)
    terms = np.array([measure.terms(record) for record in records], dtype=np.float64)
    _, game_of = np.unique([records[index].game_id for index in first], return_inverse=True)
    return _summed(terms, instance_of) / np.bincount(instance_of)[:, None], game_of


def _summed(terms: Array, owner: NDArray[np.intp]) -> Array:
    return np.stack([np.bincount(owner, column) for column in terms.T], axis=1).astype(np.float64)


@lru_cache(maxsize=8)
def _draws(games: int, seed: int, resamples: int) -> Array:
    """(resamples, games): how often each game is drawn."""
    drawn = np.random.default_rng(seed).integers(games, size=(resamples, games))
    cells = drawn + games * np.arange(resamples)[:, None]
    return np.bincount(cells.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.float64)


def _ratio(sums: Array) -> Array:
    return sums[..., 0] / np.where(sums[..., 1] == 0, np.nan, sums[..., 1])


def _middle(values: Array) -> tuple[float, float]:
    low, high = np.nanquantile(values, (0.025, 0.975))
    return float(low), float(high)
