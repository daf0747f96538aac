"""The stream Actioner's LightningModule: each episode in one pass, against the expert's labels."""

from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.learning.batches import IGNORED
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.actioner.stream.batch import StreamBatch
from elba_pl.paper_agent.actioner.stream.inference import StreamActioner
from elba_pl.paper_agent.actioner.stream.network import StreamNetwork


class StreamModule(LearnedModule):
    network: StreamNetwork
    config: ActionerConfig

    def __init__(self, config: ActionerConfig | dict[str, Any]) -> None:
        config = as_config(config, ActionerConfig)
        super().__init__(config.schedule, config=config)
        self.network = StreamNetwork(config.stream)
        self.actioner = StreamActioner(self.network)

    def forward(self, batch: StreamBatch) -> tuple[Tensor, Tensor]:
        """Action and object logits for each of the batch's readouts."""
        steps = self.network.see(batch.views, batch.features)
        tokens = torch.cat([steps, self.network.hear(batch.lines, batch.line_features)])
        hidden, _ = self.network.memory(nn.functional.embedding(batch.tokens, tokens))
        episode, position, step = batch.readouts.T
        return self.network.heads(hidden[episode, position], steps[step])

    def loss(self, batch: StreamBatch) -> Tensor:
        loss, accuracy = self._loss_and_accuracy(batch)
        self.log("train/action_accuracy", accuracy, prog_bar=True, batch_size=1, sync_dist=True)
        return loss

    def measure(self, batch: StreamBatch) -> Figures:
        (loss, accuracy), weight = self._loss_and_accuracy(batch), len(batch.readouts)
        return {"loss": (loss, weight), "action_accuracy": (accuracy, weight)}

    def _loss_and_accuracy(self, batch: StreamBatch) -> tuple[Tensor, Tensor]:
        actions, objects = self(batch)
        labels = batch.labels[batch.readouts[:, 2]]
        count = (labels[:, 0] != IGNORED).sum()
        action_loss, object_loss = (
            nn.functional.cross_entropy(logits, wanted, reduction="sum") / count.clamp(min=1)
            for logits, wanted in zip((actions, objects), labels.T, strict=True)
        )
        accuracy = (actions.argmax(-1) == labels[:, 0]).sum() / count.clamp(min=1)
        return self.weighted(action_loss + object_loss, count), self.weighted(accuracy, count)
