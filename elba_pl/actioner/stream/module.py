"""The stream Actioner's LightningModule: each episode in one pass, against the expert's labels."""

from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.actioner.config import ActionerConfig
from elba_pl.actioner.stream.batch import StreamBatch
from elba_pl.actioner.stream.inference import StreamActioner
from elba_pl.actioner.stream.network import StreamNetwork
from elba_pl.learning.batches import IGNORED
from elba_pl.learning.module import LearnedModule, as_config


class StreamModule(LearnedModule):
    network: StreamNetwork

    def __init__(self, config: ActionerConfig | dict[str, Any]) -> None:
        config = as_config(config, ActionerConfig)
        super().__init__(config.schedule, config=config)
        self.config = config
        self.network = StreamNetwork(config.stream)
        self.actioner = StreamActioner(self.network)

    def forward(self, batch: StreamBatch) -> tuple[Tensor, Tensor]:
        """Action and object logits for each of the batch's readouts."""
        steps = self.network.see(batch.views, batch.cues)
        tokens = torch.cat([steps, self.network.hear(batch.lines, batch.line_cues)])
        hidden, _ = self.network.memory(nn.functional.embedding(batch.tokens, tokens))
        episode, position, step = batch.readouts.T
        return self.network.heads(hidden[episode, position], steps[step])

    def training_step(self, batch: StreamBatch, batch_idx: int) -> Tensor:
        return self._loss(batch, "train")

    def validation_step(self, batch: StreamBatch, batch_idx: int) -> None:
        self._loss(batch, "val")

    def _loss(self, batch: StreamBatch, stage: str) -> Tensor:
        actions, objects = self(batch)
        labels = batch.labels[batch.readouts[:, 2]]
        count = (labels[:, 0] != IGNORED).sum().clamp(min=1)
        action_loss, object_loss = (
            nn.functional.cross_entropy(logits, wanted, reduction="sum") / count
            for logits, wanted in zip((actions, objects), labels.T, strict=True)
        )
        loss = action_loss + object_loss
        accuracy = (actions.argmax(-1) == labels[:, 0]).sum() / count
        values = {f"{stage}/loss": loss, f"{stage}/action_accuracy": accuracy}
        self.log_dict(values, prog_bar=stage == "train", batch_size=len(labels))
        return loss
