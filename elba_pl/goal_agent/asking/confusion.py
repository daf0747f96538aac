"""The paper's two measures of confusion, taken on the belief over goals."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.agent.confusion import Confusion
from elba_pl.goal_agent.asking.posterior import Posterior
from elba_pl.goal_agent.belief.planning import LearnedGoalPlanner


@dataclass(frozen=True)
class GoalConfusion:
    """Measures how unsure of the goal the agent is.

    Args:
        figure: entropy is the posterior's, in nats. gradient is the norm of Eq. 8: of the loss on
            the likeliest goal, given what was told, by the hidden state of the belief's network.
        threshold: Above it, the agent is confused.
    """

    figure: Literal["entropy", "gradient"]
    threshold: float

    def measure(self, posterior: Posterior) -> Confusion:
        if self.figure == "entropy":
            return {"goal_entropy": posterior.entropy}
        planner = posterior.planner
        if not isinstance(planner, LearnedGoalPlanner):  # one that is told the goal has no loss
            return {"goal_gradient": 0.0}
        (doubt,) = planner.doubts([posterior.briefing], [posterior.known])
        return {"goal_gradient": doubt.gradient}

    def is_high(self, confusion: Confusion) -> bool:
        return confusion[f"goal_{self.figure}"] > self.threshold
