"""Which question about the goal to ask, and whether it is worth asking now."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from elba_pl.goal_agent.asking.options import Option
from elba_pl.goal_agent.asking.proposals import proposals
from elba_pl.goal_agent.asking.prospects import Numbers, Outlook, Prospects
from elba_pl.goal_agent.config import GoalAskingConfig
from elba_pl.language.questions import ABOUT, CHOOSE, CONFIRM, HOW_MANY, MISSING, WHAT_NEXT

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
