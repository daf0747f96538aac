"""Which question about the goal to ask, and whether it is worth asking now."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from elba_pl.contracts.goals import ALL, Condition
from elba_pl.goal_agent.asking.conditions import Option
from elba_pl.goal_agent.asking.prospects import Numbers, Outlook, Prospects
from elba_pl.goal_agent.config import GoalAskingConfig
from elba_pl.language.questions import ABOUT, CHOOSE, CONFIRM, HOW_MANY, MISSING, WHAT_NEXT
from elba_pl.teach.lexicon import uncut_type

_LEAST, _SURE = 0.02, 0.95  # between these probabilities, a condition is in doubt
_LEAST_IF_CLOSED = 0.005  # no open question will bring an unlikely condition up
_CONFIRMED, _OBJECTS, _COUNTED = 6, 5, 2  # the most candidates of each kind
_ALTERNATIVES = 3  # the most in one question


def proposals(prospects: Prospects) -> list[Option]:
    """Return the candidates. Under closed questions there may be none."""
    variants: dict[object, list[tuple[float, Condition]]] = defaultdict(list)  # by their numbers
    for chance, each in zip(prospects.open_chances.tolist(), prospects.conditions, strict=True):
        variants[each[:3]].append((chance, each))
    chances = {max(own)[1]: sum(chance for chance, _ in own) for own in variants.values()}
    miscounts = {max(own)[1]: chances[max(own)[1]] - max(own)[0] for own in variants.values()}
    likely = _likeliest_first(chances, _LEAST_IF_CLOSED if prospects.is_closed else _LEAST)
    doubted = [each for each in likely if chances[each] < _SURE]
    counted = [each for each in _likeliest_first(miscounts, _LEAST) if each.number != ALL]
    planned = set(compress(prospects.conditions, prospects.is_planned))
    options = [
        *(Option.on(CONFIRM, (each,)) for each in doubted[:_CONFIRMED]),
        *(Option.on(CHOOSE, each) for each in _choices(doubted, planned) if len(each) > 1),
        *(Option.on(HOW_MANY, (each,)) for each in counted[:_COUNTED]),
    ]
    if not prospects.is_closed:
        names = list(dict.fromkeys(uncut_type(each.object) for each in likely))
        options += [Option(ABOUT, name) for name in names[:_OBJECTS]]
        options.append(Option(MISSING if prospects.is_idle else WHAT_NEXT))
    return list(dict.fromkeys(options))


def _likeliest_first(chances: Mapping[Condition, float], least: float) -> list[Condition]:
    return sorted((each for each in chances if chances[each] > least), key=lambda c: -chances[c])


def _choices(doubted: list[Condition], planned: set[Condition]) -> Iterator[tuple[Condition, ...]]:
    """Yield sets of alternatives: the likeliest, those not planned, and an object's places."""
    unplanned = [each for each in doubted if each not in planned]
    ends = [each for each in doubted if each.state in ("in", "held")]
    yield tuple(doubted[:_ALTERNATIVES])
    yield tuple(doubted[:_ALTERNATIVES][::-1])  # the first true one is named, so order matters
    yield tuple(unplanned[:2])
    yield tuple(unplanned[:_ALTERNATIVES])
    yield tuple(ends[:_ALTERNATIVES])
    for name in list(dict.fromkeys(each.object for each in ends))[:2]:
        yield tuple(each for each in ends if each.object == name)[:_ALTERNATIVES]


Evaluator = Callable[[Numbers], Numbers]  # from (candidates, FEATURES) to their scores

_KINDS = (CONFIRM, CHOOSE, HOW_MANY, ABOUT, WHAT_NEXT, MISSING)


class Ranking(NamedTuple):
    """Candidates with their scores. The best is worth asking now if its score is above 0."""

    options: list[Option]
    scores: list[float]

    @property
    def best(self) -> Option:
        return self.options[int(np.argmax(self.scores))]

    @property
    def is_worthwhile(self) -> bool:
        return max(self.scores, default=0) > 0


@dataclass(frozen=True)
class Chooser:
    """Scores the candidates in one of five ways.

    Args:
        choice: The value of `--choice`.
        config: The settings of asking about the goal.
        evaluator: The learned Evaluator, if it is the one to choose.
    """

    choice: str
    config: GoalAskingConfig
    evaluator: Evaluator | None = None

    def rank(
        self, prospects: Prospects, settled: Collection[Option], rng: random.Random
    ) -> Ranking:
        """Return the candidates of one moment, less those whose answers cannot have changed."""
        if self.choice == "script":
            options = [each for each in [Option(WHAT_NEXT)] if each not in settled]
            return Ranking(options, [1.0 if prospects.is_idle else 0.0 for _ in options])
        options = [each for each in proposals(prospects) if each not in settled]
        if self.choice == "random" or not options:
            return Ranking(options, [1 - rng.random() for _ in options])
        outlooks = [prospects.outlook(each) for each in options]
        if self.choice == "likeliest":
            kind = CONFIRM if prospects.is_closed else ABOUT
            pairs = zip(options, outlooks, strict=True)
            return Ranking(options, [seen.chance * (each.kind is kind) for each, seen in pairs])
        if self.choice == "gain":
            gains = [each.gain for each in outlooks]
        else:
            assert self.evaluator is not None
            gains = self.evaluator(features(prospects, options, outlooks)).tolist()
        costs = [self.config.word_cost * each.words for each in outlooks]
        return Ranking(options, [gain - cost for gain, cost in zip(gains, costs, strict=True)])


def features(
    prospects: Prospects, options: Sequence[Option], outlooks: Sequence[Outlook]
) -> Numbers:
    """Return what the Evaluator sees: (candidates, FEATURES). The first is the computed gain."""
    posterior, best = prospects.posterior, max(each.gain for each in outlooks)
    moment = [
        posterior.entropy / 3,
        posterior.belief.weights[0],
        posterior.is_over_tasks,
        min(len(posterior.told), 4) / 2,
        *(min(prospects.questions, 3) == left for left in (1, 2, 3)),
        prospects.is_idle,
        prospects.is_closed,
        prospects.coverage,
        prospects.waiting,
        prospects.shortfall / 2,
        prospects.risk,
        best,
    ]
    rows = [
        [seen.gain, seen.words / 10, seen.chance, seen.entropy / 2, seen.news]
        + [len(option.conditions) / 4, *(option.kind is kind for kind in _KINDS), *moment]
        for option, seen in zip(options, outlooks, strict=True)
    ]
    return np.array(rows, np.float32)
