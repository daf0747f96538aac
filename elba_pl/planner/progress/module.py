"""The progress Planner's LightningModule."""

from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.learning.batches import IGNORED
from elba_pl.learning.module import LearnedModule, as_config
from elba_pl.planner.config import PlannerConfig
from elba_pl.planner.progress.data import GameBatch
from elba_pl.planner.progress.network import Forecasters


class ProgressModule(LearnedModule):
    network: Forecasters

    def __init__(self, config: PlannerConfig | dict[str, Any]) -> None:
        config = as_config(config, PlannerConfig)
        super().__init__(config.schedule, config=config)
        self.network = Forecasters(config.progress)

    def forward(self, batch: GameBatch) -> Tensor:
        """(members, choices): the log-likelihood of each next deed or end."""
        chosen = batch.labels[:, 0] != IGNORED
        (verbs, objects), ledgers = batch.labels[chosen].T, batch.events.ledgers[chosen]
        losses = []
        for member in self.network.members:
            outlook = member(batch.events)[1][chosen]
            logits = member.verb_logits(outlook), member.object_logits(outlook, verbs, ledgers)
            losses.append(
                nn.functional.cross_entropy(logits[0], verbs, reduction="none")
                + nn.functional.cross_entropy(logits[1], objects, reduction="none")
            )
        return -torch.stack(losses)

    def training_step(self, batch: GameBatch, batch_idx: int) -> Tensor:
        likelihoods = self(batch)
        loss = -likelihoods.sum() / max(1, likelihoods.numel())
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch.events.lengths))
        return loss

    def validation_step(self, batch: GameBatch, batch_idx: int) -> None:
        if count := (likelihoods := self(batch)).shape[1]:
            joint = likelihoods.exp().mean(0).log()
            self.log("val/loss", -joint.mean(), prog_bar=True, batch_size=count)
