"""The progress Planner's LightningModule."""

from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.learning.batches import IGNORED
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.paper_agent.planner.progress.data import GameBatch
from elba_pl.paper_agent.planner.progress.network import Forecasters


class ProgressModule(LearnedModule):
    network: Forecasters

    def __init__(self, config: PlannerConfig | dict[str, Any]) -> None:
        config = as_config(config, PlannerConfig)
        super().__init__(config.schedule, config=config)
        self.network = Forecasters(config.progress)

    def forward(self, batch: GameBatch) -> Tensor:
        """(members, choices): the log-likelihood of each next interaction or end."""
        chosen = batch.labels[:, 0] != IGNORED
        (verbs, objects), class_features = (
            batch.labels[chosen].T,
            batch.events.class_features[chosen],
        )
        losses = []
        for member in self.network.members:
            outlook = member(batch.events)[1][chosen]
            logits = (
                member.verb_logits(outlook),
                member.object_logits(outlook, verbs, class_features),
            )
            losses.append(
                nn.functional.cross_entropy(logits[0], verbs, reduction="none")
                + nn.functional.cross_entropy(logits[1], objects, reduction="none")
            )
        return -torch.stack(losses)

    def loss(self, batch: GameBatch) -> Tensor:
        likelihoods = self(batch)
        count = likelihoods.numel()
        return self.weighted(-likelihoods.sum() / max(1, count), count)

    def measure(self, batch: GameBatch) -> Figures:
        joint = self(batch).exp().mean(0).log()
        return {"loss": (-joint.sum() / max(1, len(joint)), len(joint))}
