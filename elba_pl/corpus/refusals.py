"""How often Unity refused the humans' attempts: the rough twin's rates, fitted and checked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise
from statistics import NormalDist, fmean
from typing import NamedTuple

from elba_pl.sim.twin.rough import Attempt, Refusals
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import BASINS, DISHES, SEATS

_PRIOR = 20  # attempts that the wider class's rate is worth. A rarer class gets no rate.
_FEWEST_RETRIES = 20
_STEPS = 10  # into which the variance is divided, and over which a chance is integrated
_RECEPTACLES = {
    "in a sink or tub": BASINS, "on a dish": DISHES, "on a burner": {"StoveBurner"},
    "in a toaster or coffee machine": SEATS, "in a container": SHUT_AWAY,
}  # fmt: skip


class Recorded(NamedTuple):
    attempt: Attempt
    failed: bool  # in Unity
    fails_in_twin: bool  # the plain one


def fit_refusals(games: Sequence[Sequence[Recorded]]) -> Refusals:
    """Each rate adds to the twin's own refusals just so many that the sum is the real number."""
    classes: dict[str, list[Recorded]] = defaultdict(list)
    for each in chain(*map(_without_repeated_looks, games)):
        for name in each.attempt.kinds:
            classes[name].append(each)
    rates: dict[str, float] = {}
    for name, group in sorted(classes.items()):
        if len(group) >= _PRIOR:
            allowed = sum(not each.fails_in_twin for each in group)
            excess = sum(each.failed - each.fails_in_twin for each in group)
            wider = rates.get(name.rpartition(", ")[0], 0.0)
            rates[name] = round(max(0, (excess + _PRIOR * wider) / (allowed + _PRIOR)), 3)
    fitted = Refusals(rates, {})
    retries: dict[str, list[tuple[Attempt, Recorded]]] = defaultdict(list)
    for first, second in chain(*map(pairwise, games)):
        is_rough = first.failed and not (first.fails_in_twin or second.fails_in_twin)
        is_retry = first.attempt[:3] == second.attempt[:3] and first.attempt != second.attempt
        if is_rough and is_retry and first.attempt.target and fitted.rate(first.attempt):
            retries[first.attempt.kind[0]].append((first.attempt, second))
    for action, pairs in sorted(retries.items()):
        if len(pairs) >= _FEWEST_RETRIES:
            fitted.shares[action] = _shares(pairs, fitted)
    return fitted


def _without_repeated_looks(game: Sequence[Recorded]) -> Iterator[Recorded]:
    """Leave out the looks that follow a refused one with the same thing in the hand.

    Unity refuses most of those too, and people try again and again, so they are no fresh draws.
    """
    stuck = set()
    for each in game:
        if (grip := (each.attempt.kind[0], each.attempt.situation)) not in stuck:
            yield each
        if each.failed and not each.attempt.target:
            stuck.add(grip)


def _shares(retries: list[tuple[Attempt, Recorded]], rates: Refusals) -> tuple[float, float, float]:
    """Return the shares that best foretell, by squared error, which retries failed too."""

    def error(parts: tuple[int, int, int]) -> float:
        total = 0.0
        for first, (second, failed, _) in retries:
            is_kept = True, first.pose == second.pose, first.spot == second.spot
            common = sum(part * kept for part, kept in zip(parts, is_kept, strict=True))
            total += (_fails_again(rates.rate(first), common / _STEPS) - failed) ** 2
        return total

    options = ((a, b, _STEPS - a - b) for a in range(_STEPS) for b in range(_STEPS + 1 - a))
    situation, pose, spot = (part / _STEPS for part in min(options, key=error))
    return situation, pose, spot


@cache
def _fails_again(rate: float, common: float) -> float:
    """Return the chance of a refusal after one whose draw has this much variance in common."""
    if common == 1:
        return 1.0
    normal, rest = NormalDist(), NormalDist(0, (1 - common**2) ** 0.5)
    firsts = (normal.inv_cdf(rate * (step + 0.5) / _STEPS) for step in range(_STEPS))
    return fmean(rest.cdf(normal.inv_cdf(rate) - common * first) for first in firsts)


def failure_rates(games: Sequence[Sequence[Recorded]], rough: Refusals) -> dict[str, list[float]]:
    """By kind: the attempts, and the shares that fail in Unity, the twin and the rough twin.

    The last is the mean over all seeds.
    """
    kinds: dict[str, list[tuple[float, float, float]]] = defaultdict(list)
    for attempt, failed, fails_in_twin in chain(*games):
        name, receptacle, *_ = attempt.kind
        if name == Action.PLACE:
            fits = (words for words, types in _RECEPTACLES.items() if receptacle in types)
            name += f" {next(fits, 'on furniture')}"
        kinds[name].append((failed, fails_in_twin, fails_in_twin or rough.rate(attempt)))
    return {
        name: [len(rows), *map(fmean, zip(*rows, strict=True))]
        for name, rows in sorted(kinds.items())
    }
