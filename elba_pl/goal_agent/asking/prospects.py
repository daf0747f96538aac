"""The belief as a table, from which each question's worth is computed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.coverage import brings_about
from elba_pl.contracts.goals import Condition
from elba_pl.goal_agent.asking.conditions import (
    Conditions,
    IsMet,
    Option,
    conditions_in,
    is_about,
    joined,
    spoils,
)
from elba_pl.goal_agent.asking.posterior import Posterior
from elba_pl.language.questions import ABOUT, CHOOSE, CONFIRM, HOW_MANY

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float32]

_PLANS = 16  # the likeliest goals, each of which an answer may make the agent turn to
LOST = 99  # as a number of missing conditions: the goal can no longer be met
# The chance that one more question repairs one missing condition.
_REPAIR = {"open": 0.9, "closed": 0.35}
_WORDS_A_CONDITION, _WORDS_OF_A_DENIAL = 5.0, 2.5


class Outlook(NamedTuple):
    """What the belief expects of one question.

    Attributes:
        gain: By how much asking it now raises the chance of success.
        words: The length of its answer.
        chance: The probability that the answer names something to do.
        entropy: Of the answer, in nats.
        news: How many conditions the answer names that the agent did not plan.
    """

    gain: float
    words: float
    chance: float
    entropy: float
    news: float


def chance_of_success(missing: NDArray[np.integer], questions: int, is_closed: bool) -> Numbers:
    """Return the chance of meeting a goal that lacks so many conditions, with questions left."""
    repair = _REPAIR["closed" if is_closed else "open"]
    return np.where(missing <= questions, repair**missing, 0).astype(np.float32)


class Prospects:
    """How a posterior's goals would fare under each plan, at one moment.

    Args:
        posterior: The belief, and the plan that comes of it.
        is_met: Whether a condition holds now.
        questions: How many may still be asked, this one included.
        is_idle: Whether the agent has nothing left to do, so that not to ask is to stop.
        is_closed: Whether only closed questions are answered.

    Attributes:
        conditions: All that any goal wants.
        open_chances: For each, the probability that it is wanted and not yet met.
        is_planned: For each, whether it is met or the plan will meet it.
        coverage: The probability that the plan meets the goal.
        waiting: The chance of success if nothing is asked now.
    """

    def __init__(
        self, posterior: Posterior, is_met: IsMet, questions: int, is_idle: bool, is_closed: bool
    ) -> None:
        self.posterior, self.questions = posterior, questions
        self.is_idle, self.is_closed = is_idle, is_closed
        goals = [conditions_in(goal) for goal in posterior.belief.goals]
        plan = conditions_in(posterior.decision)
        self.conditions = list(dict.fromkeys(c for goal in (plan, *goals) for c in goal))
        self._column = {each: index for index, each in enumerate(self.conditions)}
        self._weights = np.array(posterior.belief.weights, np.float32)
        self._ranks = np.full((len(goals), len(self.conditions) + 1), LOST, np.int8)
        for row, goal in zip(self._ranks, goals, strict=True):
            row[[self._column[each] for each in goal]] = range(len(goal))
        self._wanted: Flags = self._ranks[:, :-1] < LOST  # (goals, conditions)
        self._met = np.array([is_met(each) for each in self.conditions], bool)
        self._open: Flags = self._wanted & ~self._met
        plans = [plan, *goals[: _PLANS * (3 if posterior.is_over_tasks else 1)]]
        if not posterior.is_over_tasks:
            plans += [joined(goal, plan) for goal in goals[:_PLANS]]
        self._lacks, self._lost = self._shortfalls(plans)
        missing = self._missing(np.zeros_like(self._open))
        # Closed questions tell no more after acting than before, so waiting saves none.
        later = 0 if is_idle else questions - is_closed
        successes, missing = (
            self._weights @ chance_of_success(missing, later, is_closed),
            missing[:, 0],
        )
        self.waiting, self._unasked = float(successes[0]), float(successes.max())
        self.coverage = float(self._weights @ (missing == 0))
        self.shortfall = float(self._weights @ np.minimum(missing, 5))
        self.risk = float(self._weights @ (missing >= LOST))
        self.open_chances: Numbers = self._weights @ self._open
        self.is_planned: Flags = self._lacks[:, 0] == 0

    def outlook(self, option: Option) -> Outlook:
        """Return what the belief expects of a question."""
        answers, told = self._answers(option)
        _, groups = np.unique(answers, return_inverse=True)
        shares = np.zeros((groups.max() + 1, len(groups)), np.float32)
        shares[groups, np.arange(len(groups))] = self._weights
        values = chance_of_success(self._missing(told), self.questions - 1, self.is_closed)
        success = float((shares @ values).max(1).sum())  # the best plan after each answer
        counts, masses = told.sum(1), shares.sum(1)
        length = 1.0 if option.kind in (CONFIRM, HOW_MANY) else _WORDS_A_CONDITION
        words = self._weights @ np.where(counts, counts * length, min(length, _WORDS_OF_A_DENIAL))
        return Outlook(
            success
            - self._unasked,  # a better plan that needs no answer is not the question's gain
            float(words),
            float(self._weights @ (counts > 0)),
            float(-masses @ np.log(np.maximum(masses, 1e-12))),
            float(self._weights @ (told & ~self.is_planned).sum(1)),
        )

    def _shortfalls(self, plans: list[Conditions]) -> tuple[Numbers, Numbers]:
        """Return which conditions each plan leaves unmet, and spoils: (conditions, plans)."""
        size = len(self.conditions)
        meets, ruins = np.zeros((2, size, size), np.float32)
        by_object: dict[str, list[Condition]] = {}
        for each in self.conditions:
            by_object.setdefault(each.object, []).append(each)
        for wanted, done in ((a, b) for own in by_object.values() for a in own for b in own):
            at = self._column[wanted], self._column[done]
            meets[at], ruins[at] = brings_about(done, wanted), spoils(done, wanted)
        does = np.zeros((size, len(plans)), np.float32)
        for index, plan in enumerate(plans):
            does[[self._column[each] for each in plan], index] = 1
        lacks = (meets @ does == 0) & ~self._met[:, None]
        lost = lacks & (ruins @ (does * ~self._met[:, None]) > 0)
        return lacks.astype(np.float32), lost.astype(np.float32)

    def _missing(self, told: Flags) -> NDArray[np.int64]:
        """Return how many conditions each goal lacks under each plan, beyond those told."""
        untold = (self._open & ~told).astype(np.float32)
        return (untold @ (self._lacks + LOST * self._lost)).astype(np.int64)

    def _answers(self, option: Option) -> tuple[NDArray[np.number], Flags]:
        """Return a code for the answer under each goal, and the conditions that it names."""
        if option.kind.is_closed:
            return self._closed_answers(option)
        if option.kind is ABOUT:
            told = self._open & [is_about(each, option.object or "") for each in self.conditions]
        else:
            is_open = np.pad(self._open, ((0, 0), (0, 1)))
            first = np.where(is_open, self._ranks, LOST).argmin(1)
            names = [*(each.object for each in self.conditions), ""]
            keys = np.array(names) if self.posterior.is_over_tasks else np.arange(len(names))
            told = self._open & (keys[first][:, None] == keys[:-1])  # a task's come by object
        return told @ np.sqrt(np.arange(len(self.conditions)) + np.pi), told

    def _closed_answers(self, option: Option) -> tuple[NDArray[np.number], Flags]:
        answers, told = np.zeros(len(self._wanted), int), np.zeros_like(self._wanted)
        for index, asked in reversed(list(enumerate(option.conditions, 1))):
            columns = [brings_about(each, asked._replace(number=1)) for each in self.conditions]
            is_true = (self._wanted & columns).any(1)
            answers[is_true], told[is_true] = index, False
            told[is_true, self._column[asked]] = True
            if option.kind is HOW_MANY:
                told = self._wanted & columns
                answers = told @ np.array([each.number for each in self.conditions])
        assert option.kind in (CONFIRM, CHOOSE, HOW_MANY)
        return answers, told
