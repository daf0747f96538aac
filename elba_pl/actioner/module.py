"""The Actioner's LightningModule: behaviour cloning with teacher forcing."""

from typing import Any

from torch import Tensor, nn

from elba_pl.actioner.config import ActionerConfig
from elba_pl.actioner.data import IGNORED, Batch
from elba_pl.actioner.inference import ETActioner
from elba_pl.actioner.network import EpisodicTransformer
from elba_pl.actioner.vocabulary import Vocabulary
from elba_pl.learning.module import LearnedModule, as_config


class ActionerModule(LearnedModule):
    network: EpisodicTransformer

    def __init__(self, config: ActionerConfig | dict[str, Any], words: list[str]) -> None:
        config = as_config(config, ActionerConfig)
        super().__init__(config.schedule, config=config, words=words)
        self.config = config
        self.network = EpisodicTransformer(config.model, len(words))
        self.actioner = ETActioner(self.network, Vocabulary(words))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        def padded(rows: Tensor) -> Tensor:
            blank = rows.new_zeros(*batch.is_step.shape, rows.shape[-1])
            return blank.index_put((batch.is_step,), rows)

        frames, skips = map(padded, self.network.see(batch.frames))
        return self.network.heads(self.network(batch.words, frames, batch.actions).hidden, skips)

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        loss = self._loss(batch, *self(batch))
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch.words))
        return loss

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        actions, objects = self(batch)
        self.log("val/loss", self._loss(batch, actions, objects), batch_size=len(batch.words))
        heads = {"action": (actions, batch.action_labels), "object": (objects, batch.object_labels)}
        for name, (logits, labels) in heads.items():
            if labelled := int((labels != IGNORED).sum()):
                accuracy = (logits.argmax(-1) == labels).sum() / labelled
                self.log(f"val/{name}_accuracy", accuracy, batch_size=labelled)

    def _loss(self, batch: Batch, actions: Tensor, objects: Tensor) -> Tensor:
        # Stop is a label like any other; TEACh's E.T. gives it padding's id and never learns it.
        return (
            _mean_loss(actions, batch.action_labels)
            + _mean_loss(objects, batch.object_labels)
            + self.config.next_object_weight * _mean_loss(objects, batch.next_object_labels)
        )


def _mean_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Zero, not NaN, where a batch has no label."""
    total = nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")
    return total / (labels != IGNORED).sum().clamp(min=1)
