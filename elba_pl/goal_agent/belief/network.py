"""The network of the belief over goals: two heads, which share nothing."""

from torch import nn

from elba_pl.goal_agent.belief.condition_head import ConditionHead
from elba_pl.goal_agent.belief.config import BeliefShape
from elba_pl.goal_agent.belief.task_head import TaskHead


class BeliefNetwork(nn.Module):
    def __init__(self, shape: BeliefShape) -> None:
        super().__init__()
        self.tasks = TaskHead(shape)
        self.conditions = ConditionHead(shape)
