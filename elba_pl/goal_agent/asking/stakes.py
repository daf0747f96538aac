"""What a plan is worth when answers have a price, and the plan that is worth most."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.coverage import brings_about, is_consistent
from elba_pl.contracts.goals import Condition, Goal, GoalBelief
from elba_pl.contracts.questions import CONDITION_COST, FACT_COST
from elba_pl.goal_agent.asking.conditions import Conditions, conditions_in, spoils
from elba_pl.teach.objects import PIECE_OF

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float32]

LOST = 99  # as a number of missing conditions: the goal can no longer be met
# The chance that one more question repairs one missing condition.
_REPAIR, _CLOSED_REPAIR = 0.9, 0.35
_PRICED_REPAIR = 0.97
_DICTATED = 0.75  # as a power of the missing conditions: each that is told gives others away
_WORK = 0.01  # of a success, for each change in a plan: it may fail, or disturb what was right
_LEAST = 0.02  # a less likely condition is never guessed
_ROUNDING = 1e-4


@dataclass(frozen=True)
class Stakes:
    """What answers cost, and what they can repair.

    Args:
        price: Of one unit of an answer's cost, as a share of a success.
        is_closed: Whether only closed questions are answered.
        unforeseen: The chance that something is missing, though the belief's goal is met.
    """

    price: float = 0.0
    is_closed: bool = False
    unforeseen: float = 0.0

    @property
    def repair(self) -> float:
        """The chance that one more question repairs one missing condition."""
        return _CLOSED_REPAIR if self.is_closed else _PRICED_REPAIR if self.price else _REPAIR

    def if_silent(self, missing: NDArray[np.integer]) -> Numbers:
        """Return the chance of success if it stops, where so many conditions are missing."""
        return ((missing == 0) * (1 - self.unforeseen)).astype(np.float32)

    def if_asking(self, missing: NDArray[np.integer], questions: int) -> Numbers:
        """Return the net success if it asks what is missing, until nothing is or it may not ask."""
        return self._by_missing(questions).take(missing, mode="clip")

    @cache  # noqa: B019  (equal stakes share an entry, and a run has one)
    def _by_missing(self, questions: int) -> Numbers:
        counts = np.arange(LOST + 1)
        told = np.where(counts < LOST, counts**_DICTATED, 2) + self.unforeseen
        cost = FACT_COST + (FACT_COST if self.is_closed else CONDITION_COST) * told
        values = np.where(counts <= questions, self.repair**counts, 0) - self.price * cost
        return values.astype(np.float32)


class GoalTable:
    """A belief's goals as rows, with a column for each condition.

    Args:
        belief: The goals.
        others: Conditions that need a column too.

    Attributes:
        conditions: By column.
        weights: Of the goals.
        ranks: (goals, conditions + 1): each one's place in the working order, or `LOST`.
        wanted: (goals, conditions).
        meets: (conditions, conditions): whether the row's comes of bringing the column's about.
    """

    def __init__(self, belief: GoalBelief, others: Conditions = ()) -> None:
        goals = [conditions_in(goal) for goal in belief.goals]
        self.conditions = list(dict.fromkeys(c for goal in (others, *goals) for c in goal))
        self.column = {each: index for index, each in enumerate(self.conditions)}
        self.weights, size = np.array(belief.weights, np.float32), len(self.conditions)
        self.ranks = np.full((len(goals), size + 1), LOST, np.int8)
        cells = [(row, self.column[c], n) for row, g in enumerate(goals) for n, c in enumerate(g)]
        rows, columns, ranks = np.array(cells, int).reshape(-1, 3).T
        self.ranks[rows, columns] = ranks
        self.wanted: Flags = self.ranks[:, :-1] < LOST
        self.meets, self._ruins = np.zeros((2, size, size), np.float32)
        by_object: dict[str, list[Condition]] = {}
        for each in self.conditions:
            by_object.setdefault(each.object, []).append(each)
        for own in by_object.values():
            at = np.array([self.column[each] for each in own])
            effects = np.array([[_effects(done, wanted) for done in own] for wanted in own])
            self.meets[at[:, None], at], self._ruins[at[:, None], at] = effects.transpose(2, 0, 1)
        # (goals, conditions): how much of each goal a change would spoil, which it does not want.
        self._harms = (self.wanted @ self._ruins) * (self.wanted @ self.meets.T == 0)

    def flags(self, plans: Sequence[Conditions]) -> Flags:
        """Return which conditions each plan brings about: (conditions, plans)."""
        does = np.zeros((len(self.conditions), len(plans)), bool)
        for index, plan in enumerate(plans):
            does[[self.column[each] for each in plan], index] = True
        return does

    def shortfalls(self, does: Flags, met: Flags) -> tuple[Numbers, NDArray[np.int64]]:
        """Return what each plan leaves unmet, (conditions, plans), and loses, (goals, plans).

        A goal is lost if the plan spoils one of its conditions for good: one that is still unmet,
        or one on a whole food that the plan cuts and the goal does not.
        """
        lacks = (self.meets @ does == 0) & ~met[:, None]
        new = (does & ~met[:, None]).astype(np.float32)
        unmet = self.wanted @ (lacks * (self._ruins @ new))
        return lacks.astype(np.float32), LOST * (unmet + self._harms @ new > 0)


@lru_cache(maxsize=65536)
def _effects(done: Condition, wanted: Condition) -> tuple[bool, bool]:
    return brings_about(done, wanted), spoils(done, wanted)


def hedged(table: GoalTable, stakes: Stakes) -> Goal:
    """Return the conditions to bring about before asking what is missing.

    A right guess saves the price of being told, and a wrong one costs little unless it cannot be
    undone. From the likeliest goal, it adds or drops one condition for as long as that pays.
    """
    conditions, chances = table.conditions, table.weights @ table.wanted
    likely = np.flatnonzero((chances > _LEAST) | table.wanted[0])
    adds, drops = np.zeros((2, len(conditions), 2 * len(likely) + 1), bool)  # the last does nothing
    for move, at in enumerate(likely):
        new, with_it = conditions[at], table.weights * table.wanted[:, at] @ table.wanted
        for undoing, other in enumerate(likely, len(likely)):
            old = conditions[other]
            is_source = old.state == "sliced" and PIECE_OF.get(old.object) == new.object
            if other == at or (is_source and with_it[other] > chances[at] / 2):
                adds[other, move] = drops[at, undoing] = True
            elif old.object == new.object or old.state == new.state == "held":
                drops[other, move] = table.meets[other, at] or not is_consistent((old, new))
    plan, value, nothing = table.wanted[0], -np.inf, np.zeros(len(conditions), bool)
    while True:
        plans = plan[:, None] & ~drops | adds
        lacks, lost = table.shortfalls(plans, nothing)
        missing = (table.wanted @ lacks).astype(np.int64) + lost
        values = table.weights @ stakes.if_asking(missing, LOST - 1) - _WORK * plans.sum(0)
        if values.max() < max(value, values[-1]) + _ROUNDING:
            return Goal(tuple(sorted(conditions[at] for at in np.flatnonzero(plan))))
        plan, value = plans[:, values.argmax()], values.max()
