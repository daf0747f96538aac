"""Confusion about the goal: the paper's two measures, or a user's, taken on the posterior."""

import math
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from elba_pl.agent.confusion import Confusion, ConfusionMeasure
from elba_pl.goal_agent.asking.conditions import conditions_in
from elba_pl.goal_agent.asking.posterior import Posterior
from elba_pl.learning.belief import Belief
from elba_pl.teach.lexicon import CLASS_INDEX, uncut_type

_IMPOSSIBLE = 1e-30  # in place of a probability of 0, so that every logit is finite


@dataclass(frozen=True)
class GoalConfusion:
    """Measures how unsure of the goal the agent is.

    Args:
        figure: entropy is the posterior's, in nats. gradient is the norm of Eq. 8: of the loss on
            the likeliest goal, by the posterior's logits. It runs from 0 to 1.
        threshold: Above it, the agent is confused.
    """

    figure: Literal["entropy", "gradient"]
    threshold: float

    def measure(self, posterior: Posterior) -> Confusion:
        if self.figure == "entropy":
            return {"goal_entropy": posterior.entropy}
        likeliest, *others = posterior.belief.weights
        return {"goal_gradient": math.hypot(1 - likeliest, *others)}

    def is_high(self, confusion: Confusion) -> bool:
        return confusion[f"goal_{self.figure}"] > self.threshold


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
