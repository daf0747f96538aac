"""The LightningModule of the belief over goals."""

from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.goal_agent.belief.condition_head import END, Choices
from elba_pl.goal_agent.belief.config import BeliefConfig
from elba_pl.goal_agent.belief.data import BeliefBatch, ConditionBatch, TaskBatch
from elba_pl.goal_agent.belief.network import BeliefNetwork
from elba_pl.learning.module import Figures, LearnedModule, as_config

_TASK_RATE = 2  # times the learning rate: a log-linear model takes larger steps


class BeliefModule(LearnedModule):
    network: BeliefNetwork

    def __init__(self, config: BeliefConfig | dict[str, Any]) -> None:
        config = as_config(config, BeliefConfig)
        super().__init__(config.schedule, config=config)
        self.network = BeliefNetwork(config.model)

    def parameter_groups(self) -> list[dict[str, Any]]:
        head, rate = self.network.conditions, self.schedule.learning_rate
        decayed = [each for each in head.parameters() if each is not head.log_sharpness]
        plain = [head.log_sharpness, *self.network.tasks.parameters()]
        return [{"params": decayed}, {"params": plain, "lr": rate * _TASK_RATE, "weight_decay": 0}]

    def loss(self, batch: BeliefBatch) -> Tensor:
        total, count = torch.zeros((), device=self.device), 0
        if batch.tasks:
            count += (size := len(batch.tasks.choices))
            penalty = self.config.cue_penalty * self.network.tasks.penalty()
            total = total + size * penalty - self._task_likelihoods(batch.tasks).sum()
        if batch.conditions:
            count += len(batch.conditions.goals)
            total = total + self._condition_loss(batch.conditions)
        return self.weighted(total / count, count)

    def measure(self, batch: BeliefBatch) -> Figures:
        figures: Figures = {}
        if batch.tasks:
            likelihoods = self._task_likelihoods(batch.tasks)
            figures["task_loss"] = -likelihoods.mean(), len(likelihoods)
        if batch.conditions:
            head, size = self.network.conditions, len(batch.conditions.goals)
            losses = [
                nn.functional.nll_loss(head.pooled(logits, index), chosen, reduction="sum")
                for index, (logits, chosen, _) in enumerate(self._choices(batch.conditions))
            ]
            figures["condition_loss"] = torch.stack(losses).sum() / size, size
        count = sum(size for _, size in figures.values())
        total = torch.stack([mean * size for mean, size in figures.values()]).sum()
        return figures | {"loss": (total / count, count)}

    def _task_likelihoods(self, batch: TaskBatch) -> Tensor:
        head = self.network.tasks
        return head.choices(head(batch.cues)).likelihood(batch.choices)

    def _choices(self, batch: ConditionBatch) -> list[Choices]:
        """In training, a goal's conditions come in a new order each time."""
        head, goals = self.network.conditions, batch.goals
        if self.training:
            ranks = torch.rand(goals.shape[:2], device=goals.device) + (goals[..., 0] == END)
            goals = goals.take_along_dim(ranks.argsort(1)[..., None], 1)
        return head.logits(head(batch.situations), batch.situations.classes, goals)

    def _condition_loss(self, batch: ConditionBatch) -> Tensor:
        """The temperatures learn from the held-out games, and the members from the rest."""
        head, losses = self.network.conditions, []
        for logits, chosen, episodes in self._choices(batch):
            own = logits.log_softmax(-1).mean(0)
            each = nn.functional.nll_loss(own, chosen, reduction="none")
            losses.append((each * ~batch.is_held_out[episodes]).sum())
        was_training = head.training
        with torch.no_grad():  # without dropout, as the head will be used
            head.eval()
            unseen = self._choices(batch)
            head.train(was_training)
        for index, (logits, chosen, episodes) in enumerate(unseen):
            rows = batch.is_held_out[episodes]
            pooled = head.pooled(logits[:, rows], index)
            losses.append(nn.functional.nll_loss(pooled, chosen[rows], reduction="sum"))
        return torch.stack(losses).sum()
