"""The network of the belief over goals: two heads, which share nothing."""

from torch import nn

from elba_pl.planner.goal.condition_head import ConditionHead
from elba_pl.planner.goal.config import BeliefShape
from elba_pl.planner.goal.task_head import TaskHead


class BeliefNetwork(nn.Module):
    def __init__(self, shape: BeliefShape) -> None:
        super().__init__()
        self.tasks = TaskHead(shape)
        self.conditions = ConditionHead(shape)
