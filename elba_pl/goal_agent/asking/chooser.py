"""What each question about the goal is worth, and so which to ask, and whether to ask it now."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from elba_pl.agent.outside import QuestionEvaluator
from elba_pl.contracts.coverage import brings_about
from elba_pl.contracts.goals import ALL, Condition
from elba_pl.contracts.questions import CONDITION_COST, FACT_COST, Candidate
from elba_pl.goal_agent.asking.conditions import (
    Conditions,
    IsMet,
    Option,
    conditions_in,
    is_about,
    joined,
)
from elba_pl.goal_agent.asking.posterior import Posterior
from elba_pl.goal_agent.asking.stakes import LOST, Flags, Numbers, Stakes
from elba_pl.language.questions import ABOUT, CHOOSE, CONFIRM, HOW_MANY, MISSING, WHAT_NEXT
from elba_pl.teach.lexicon import uncut_type
from elba_pl.teach.objects import PIECE_OF

_PLANS = 16  # the likeliest goals, each of which an answer may make the agent turn to
_WORDS_A_CONDITION, _WORDS_OF_A_DENIAL = 5.0, 2.5


class Outlook(NamedTuple):
    """What the belief expects of one question.

    Attributes:
        gain: By how much asking it now raises the net success, after paying for its answer.
        words: The length of its answer.
        chance: The probability that the answer names something to do.
    """

    gain: float
    words: float
    chance: float


class Prospects:
    """How a posterior's goals would fare under each plan, at one moment.

    Args:
        posterior: The belief, and the plan that comes of it.
        is_met: Whether a condition holds now.
        questions: How many may still be asked, this one included.
        is_idle: Whether the agent has nothing left to do, so that not to ask is to stop.
        stakes: What answers cost, and which are given.

    Attributes:
        conditions: All that any goal wants.
        open_chances: For each, the probability that it is wanted and not yet met.
        is_planned: For each, whether it is met or the plan will meet it.
    """

    def __init__(
        self, posterior: Posterior, is_met: IsMet, questions: int, is_idle: bool, stakes: Stakes
    ) -> None:
        self.posterior, self.is_idle, self.is_closed = posterior, is_idle, stakes.is_closed
        self._questions, self._stakes = questions, stakes
        plan = conditions_in(posterior.decision)
        self._table = table = posterior.table
        self.conditions = table.conditions
        met = np.array([is_met(each) for each in self.conditions], bool)
        self._open: Flags = table.wanted & ~met
        likely = posterior.belief.goals[: _PLANS * (3 if posterior.is_over_tasks else 1)]
        plans = [plan, *map(conditions_in, likely)]
        if not posterior.is_over_tasks:
            plans += [joined(goal, plan) for goal in plans[1:]]
            plans += [_uncut(plan, each) for each in plan if each.state == "sliced"]
        self._lacks, self._lost = table.shortfalls(table.flags(plans), met)
        if posterior.is_over_tasks:  # a task's slices may come of any whole food
            self._lost[:] = 0
        # Closed questions tell no more after acting than before, so waiting saves none.
        later = 0 if is_idle else questions - stakes.is_closed
        # A better plan that needs no answer is not a question's gain.
        self._unasked = self._value(table.weights[None], np.zeros_like(self._open), later)
        self.open_chances: Numbers = table.weights @ self._open
        self.is_planned: Flags = self._lacks[:, 0] == 0

    def outlook(self, option: Option) -> Outlook:
        """Return what the belief expects of a question."""
        answers, told = self._answers(option)
        weights, stakes, counts = self._table.weights, self._stakes, told.sum(1)
        _, groups = np.unique(answers, return_inverse=True)
        shares = np.zeros((groups.max() + 1, len(groups)), np.float32)
        shares[groups, np.arange(len(groups))] = weights
        gain = self._value(shares, told, self._questions - 1) - self._unasked
        chance = float(weights @ (counts > 0))
        if option.kind is MISSING:  # it alone brings up what the belief did not foresee
            repaired = stakes.repair - stakes.price * CONDITION_COST
            gain += (1 - chance) * stakes.unforeseen * repaired
        cost = np.maximum(FACT_COST, CONDITION_COST * counts * (not option.kind.is_closed))
        length = 1.0 if option.kind in (CONFIRM, HOW_MANY) else _WORDS_A_CONDITION
        words = weights @ np.where(counts, counts * length, min(length, _WORDS_OF_A_DENIAL))
        return Outlook(gain - stakes.price * float(weights @ cost), float(words), chance)

    def _value(self, shares: Numbers, told: Flags, questions: int) -> float:
        """Return the net success if the best plan follows each answer.

        Args:
            shares: (answers, goals): the probability of each goal with each answer.
            told: (goals, conditions): what the answer names, which is then done.
            questions: How many may follow.
        """
        untold = (self._open & ~told).astype(np.float32)
        missing = (untold @ self._lacks).astype(np.int64) + self._lost
        values = shares @ self._stakes.if_silent(missing)
        if questions > 0:
            values = np.maximum(values, shares @ self._stakes.if_asking(missing, questions))
        return float(values.max(1).sum())

    def _answers(self, option: Option) -> tuple[NDArray[np.number], Flags]:
        """Return a code for the answer under each goal, and the conditions that it names."""
        if option.kind.is_closed:
            return self._closed_answers(option)
        if option.kind is ABOUT:
            told = self._open & [is_about(each, option.object or "") for each in self.conditions]
        else:
            is_open = np.pad(self._open, ((0, 0), (0, 1)))
            first = np.where(is_open, self._table.ranks, LOST).argmin(1)
            names = [*(each.object for each in self.conditions), ""]
            keys = np.array(names) if self.posterior.is_over_tasks else np.arange(len(names))
            told = self._open & (keys[first][:, None] == keys[:-1])  # a task's come by object
        return told @ np.sqrt(np.arange(len(self.conditions)) + np.pi), told

    def _closed_answers(self, option: Option) -> tuple[NDArray[np.number], Flags]:
        wanted = self._table.wanted
        is_loose = self.posterior.is_over_tasks  # only a task names classes, such as silverware
        answers, told = np.zeros(len(wanted), int), np.zeros_like(wanted)
        for index, asked in reversed(list(enumerate(option.conditions, 1))):
            one = asked._replace(number=1)
            columns = np.zeros(len(self.conditions), bool)
            for at, each in enumerate(self.conditions):
                if is_loose or each.object == one.object:
                    columns[at] = brings_about(each, one)
            is_true = (wanted & columns).any(1)
            answers[is_true], told[is_true] = index, False
            told[is_true, self._table.column[asked]] = True
            if option.kind is HOW_MANY:
                told = wanted & columns
                answers = told @ np.array([each.number for each in self.conditions])
        assert option.kind in (CONFIRM, CHOOSE, HOW_MANY)
        return answers, told


def _uncut(plan: Conditions, cut: Condition) -> Conditions:
    """Return a plan without slicing one food, or anything that takes its slices."""
    return tuple(c for c in plan if c != cut and c.object != PIECE_OF.get(cut.object))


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
