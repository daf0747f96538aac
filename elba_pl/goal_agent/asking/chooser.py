"""Which question about the goal to ask, and whether it is worth asking now."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch

from elba_pl.agent.outside import QuestionEvaluator
from elba_pl.contracts.goals import ALL, Condition
from elba_pl.contracts.questions import Candidate
from elba_pl.goal_agent.asking.conditions import Option
from elba_pl.goal_agent.asking.prospects import Prospects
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
    """Scores the candidates.

    Args:
        choice: The value of `--choice`.
        word_cost: The success that each word of an answer must be worth.
        evaluator: A user's, in place of the computed gain.
    """

    choice: str
    word_cost: float = 0.0
    evaluator: QuestionEvaluator | None = None

    def rank(
        self, prospects: Prospects, settled: Collection[Option], asked: int, rng: random.Random
    ) -> Ranking:
        """Return the candidates of one moment.

        Args:
            prospects: The moment.
            settled: The questions whose answers cannot have changed, which are left out.
            asked: How many questions about the goal have been asked.
            rng: Of a random choice.
        """
        if self.choice == "routine":
            return _routine(prospects, asked)
        if self.choice == "script":
            options = [each for each in [Option(WHAT_NEXT)] if each not in settled]
            return Ranking(options, [1.0 if prospects.is_idle else 0.0 for _ in options])
        options = [each for each in proposals(prospects) if each not in settled]
        if self.choice == "random" or not options:
            return Ranking(options, [1 - rng.random() for _ in options])
        if self.evaluator:
            hidden = torch.from_numpy(prospects.posterior.hidden_state())[None]
            candidates = [Candidate(each.question()) for each in options]
            return Ranking(options, self.evaluator.scores(hidden, [candidates])[0])
        outlooks = [prospects.outlook(each) for each in options]
        if self.choice == "likeliest":
            kind = CONFIRM if prospects.is_closed else ABOUT
            pairs = zip(options, outlooks, strict=True)
            return Ranking(options, [seen.chance * (each.kind is kind) for each, seen in pairs])
        return Ranking(options, [each.gain - self.word_cost * each.words for each in outlooks])


def _routine(prospects: Prospects, asked: int) -> Ranking:
    """Ask "What next?", then about the object that was named, then once more at the end."""
    if asked == 1 and (told := prospects.posterior.told):
        return Ranking([Option(ABOUT, uncut_type(told[0].object))], [1.0])
    return Ranking([Option(WHAT_NEXT)], [float(asked == 0 or (asked < 3 and prospects.is_idle))])
