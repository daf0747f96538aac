"""What each question about the goal is worth, computed from the belief."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.coverage import brings_about
from elba_pl.contracts.goals import Condition
from elba_pl.contracts.questions import CONDITION_COST, FACT_COST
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
from elba_pl.language.questions import ABOUT, CHOOSE, CONFIRM, HOW_MANY, MISSING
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
