"""The belief over goals after answers that may be wrong, and how confused it leaves the agent."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot, log, prod

import numpy as np
import torch
from torch import Tensor, nn

from elba_pl.agent.confusion import Confusion, ConfusionMeasure
from elba_pl.contracts.coverage import coverage, covers, decide
from elba_pl.contracts.goals import Condition, Goal, GoalBelief, GoalPlanner
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.goal_agent.asking.conditions import Conditions, conditions_in, is_same, joined, spoils
from elba_pl.goal_agent.asking.stakes import GoalTable, Numbers, Stakes, hedged
from elba_pl.goal_agent.belief.planning import LearnedGoalPlanner
from elba_pl.language.goal_questions import instruction
from elba_pl.learning.belief import Belief
from elba_pl.teach.lexicon import CLASS_INDEX, uncut_type

Test = Callable[[Conditions], bool]  # of what a goal wants

_UNFORESEEN = 0.02  # the chance of one true answer that the belief does not hold
_SAME_MISTAKE = 0.1  # the chance that a wrong answer is this very one
_ENOUGH = 0.4  # of the belief; if less fits an answer, goals that fit it are drawn anew
_MOST_GOALS = 256
_IMPOSSIBLE = 1e-30  # in place of a probability of 0, so that every logit is finite


@dataclass(frozen=True)
class Posterior:
    """A belief with all that has been heard. Hearing more returns a new one.

    Args:
        planner: Draws goals anew when an answer was unlikely.
        briefing: The episode's past.
        belief: The present belief.
        error_rate: The share of answers that are taken to be wrong.
        told: The conditions that answers gave, and that are still trusted.
        evidence: For each answer, which goals it fits, and the weight that the others keep.
        hedge: If set, the decision counts on being told what is missing, at these stakes.
    """

    planner: GoalPlanner
    briefing: Briefing
    belief: GoalBelief
    error_rate: float
    told: Conditions = ()
    evidence: tuple[tuple[Test, float], ...] = ()
    hedge: Stakes | None = None

    @cached_property
    def table(self) -> GoalTable:
        return GoalTable(self.belief, self.told)

    @cached_property
    def decision(self) -> Goal:
        """The goal to act on. Of conditions, it holds all that was told and is likely true."""
        stakes = None if self.is_over_tasks else self.hedge
        goal = hedged(self.table, stakes) if stakes else decide(self.belief)
        if goal.task or goal.targets:
            return goal
        lacking = [
            told
            for told in self.trusted()
            if not any(is_same(each, told, is_counted=False) for each in goal.conditions)
        ]
        return Goal(joined(lacking, goal.conditions)) if lacking else goal

    def sure_part(self, least: float) -> Goal:
        """Return the part of the decision that was told, or that is at least so likely."""
        goal = self.decision
        if not least or goal.targets:
            return goal
        if goal.task:
            return goal if coverage(goal, self.belief) >= least else Goal()
        told = self.trusted()

        def is_sure(each: Condition) -> bool:
            is_told = any(is_same(each, other, is_counted=False) for other in told)
            return is_told or self.chance(wants([each], is_counted=False)) >= least

        return Goal(tuple(filter(is_sure, goal.conditions)))

    @property
    def is_over_tasks(self) -> bool:
        return self.belief.goals[0].task is not None

    def hidden_state(self) -> Numbers:
        """Return the state of the belief's network, (width,); empty if it has none."""
        if not isinstance(self.planner, LearnedGoalPlanner):
            return np.zeros(0, np.float32)
        return self.planner.hidden_state(self.briefing)

    def chance(self, fits: Test) -> float:
        """Return the probability that the goal passes a test."""
        return sum(w for goal, w in zip(*self.belief, strict=True) if fits(conditions_in(goal)))

    def trust(self, chance: float) -> float:
        """Return the probability that an answer is right, from how likely it was beforehand."""
        right = (1 - self.error_rate) * (chance + _UNFORESEEN)
        return right / (right + self.error_rate * _SAME_MISTAKE)

    def trusted(self) -> list[Condition]:
        """Return what was told, less what later answers made unlikely."""
        if self.is_over_tasks:  # a person may want what no task holds
            return list(self.told)
        return [each for each in self.told if self.chance(wants([each], False)) > 0.5]

    def weighed(self, fits: Test, odds: float | None = None) -> "Posterior":
        """Take in an answer that only rules goals out.

        Args:
            fits: Whether the answer is true of a goal.
            odds: The weight that other goals keep. Default: the odds of a wrong answer.
        """
        kept = self.error_rate / (1 - self.error_rate) if odds is None else odds
        weights = {
            goal: weight * (1 if fits(conditions_in(goal)) else kept)
            for goal, weight in zip(*self.belief, strict=True)
        }
        belief = GoalBelief.of(weights, _MOST_GOALS)
        return replace(self, belief=belief, evidence=(*self.evidence, (fits, kept)))

    def adopted(self, told: Sequence[Condition], is_counted: bool = True) -> "Posterior":
        """Take in an answer that names conditions, whether or not the belief held them.

        Args:
            told: What the goal is said to want.
            is_counted: Whether their numbers were said too.
        """
        fits, known = wants(told, is_counted), joined(told, self.trusted())
        chance = self.chance(fits)
        source = dict(zip(*self.belief, strict=True)) if chance >= _ENOUGH else self._redrawn(known)
        fitting = {goal: weight for goal, weight in source.items() if fits(conditions_in(goal))}
        trust, total = self.trust(chance), sum(fitting.values())
        weights = Counter({g: (1 - trust) * w for g, w in zip(*self.belief, strict=True)})
        weights.update({goal: trust * weight / total for goal, weight in fitting.items()})
        belief = GoalBelief.of(weights, _MOST_GOALS)
        evidence = (*self.evidence, (fits, self.error_rate))
        return replace(self, belief=belief, told=known, evidence=evidence)

    def _redrawn(self, known: Conditions) -> dict[Goal, float]:
        """Return new goals that hold what is known, weighed by the earlier answers."""
        if self.is_over_tasks:  # that head reads only dialogue
            lines = tuple(Utterance("Commander", instruction(each), 0) for each in known)
            longer = replace(self.briefing, dialogue=self.briefing.dialogue + lines)
            beliefs = [self.planner.beliefs([longer])[0], self.planner.beliefs([self.briefing])[0]]
        else:
            beliefs = self.planner.beliefs([self.briefing], [_with_one_held(known)])
        weights: dict[Goal, float] = defaultdict(float)
        for goal, weight in (pair for each in beliefs for pair in zip(*each, strict=True)):
            wanted = conditions_in(goal)
            weights[goal] += weight * prod(k for fits, k in self.evidence if not fits(wanted))
        return weights


def wants(told: Sequence[Condition], is_counted: bool = True) -> Test:
    """Return the test of whether a goal wants all of these."""
    return lambda wanted: all(any(is_same(w, each, is_counted) for w in wanted) for each in told)


def _with_one_held(known: Conditions) -> list[Condition]:
    """Take "pick it up" to mean keeping hold of it, which meets both, if the hand is free."""
    taken = [each for each in known if each.state == "taken" and each.number == 1]
    if not taken or any(each.state == "held" for each in known):
        return list(known)
    return [each._replace(state="held") if each is taken[-1] else each for each in known]


def goal_entropy(posterior: Posterior) -> float:
    """In nats."""
    return max(0.0, -sum(weight * log(weight) for weight in posterior.belief.weights))


def goal_gradient(posterior: Posterior) -> float:
    """Return the norm of Eq. 8: of the loss on the likeliest goal, by the logits. From 0 to 1."""
    likeliest, *others = posterior.belief.weights
    return hypot(1 - likeliest, *others)


def is_wrong(goal_of: Callable[[str], Goal], posterior: Posterior) -> float:
    """A ceiling: 1 if the decision would not meet the true goal of the episode, and else 0."""
    goal, guess = goal_of(posterior.briefing.episode_id), posterior.decision
    extra = set(guess.conditions) - set(goal.conditions)
    is_spoilt = any(spoils(each, wanted) for each in extra for wanted in goal.conditions)
    return float(is_spoilt or not covers(guess, goal))


@dataclass(frozen=True)
class GoalConfusion:
    """The agent is confused if a figure of its posterior is above a threshold."""

    name: str  # of the figure, in the records
    figure: Callable[[Posterior], float]
    threshold: float

    def measure(self, posterior: Posterior) -> Confusion:
        return {self.name: self.figure(posterior)}

    def is_high(self, confusion: Confusion) -> bool:
        return confusion[self.name] > self.threshold


@dataclass(frozen=True)
class PluggedConfusion:
    """A `ConfusionMeasure` in the place of a `GoalConfusion`.

    It is shown the posterior as a `Belief` with one row. The first logits, which are also the
    hidden state, have a column for each goal, likeliest first, and at least two. The second are
    over `OBJECT_CLASSES`, for the object that the goal begins with.
    """

    plugged: ConfusionMeasure

    def measure(self, posterior: Posterior) -> Confusion:
        goals, weights = posterior.belief
        firsts = (next((c.object for c in conditions_in(goal)), "None") for goal in goals)
        classes = [CLASS_INDEX.get(uncut_type(name), 0) for name in firsts]
        spare = [0] * (2 - len(goals))
        logits = torch.tensor([[*weights, *spare]]).clamp(min=_IMPOSSIBLE).log()
        objects = nn.functional.one_hot(torch.tensor([classes + spare]), len(CLASS_INDEX))
        (confusion,) = self.plugged.measure(Belief(logits, objects.float(), _heads))
        return confusion

    def is_high(self, confusion: Confusion) -> bool:
        return self.plugged.is_high(confusion)


def _heads(logits: Tensor, objects: Tensor) -> tuple[Tensor, Tensor]:
    chances = torch.einsum("bg,bgc->bc", logits.softmax(-1), objects)
    return logits, chances.clamp(min=_IMPOSSIBLE).log()
