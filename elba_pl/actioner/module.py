"""The Actioner's LightningModule: behaviour cloning with teacher forcing."""

from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.actioner.config import ActionerConfig, ImportedFeatures
from elba_pl.actioner.data import Batch
from elba_pl.actioner.inference import ETActioner
from elba_pl.actioner.network import EpisodicTransformer
from elba_pl.actioner.vision import imported_encoder
from elba_pl.actioner.vocabulary import Vocabulary, step_id
from elba_pl.learning.batches import IGNORED
from elba_pl.learning.module import LearnedModule, as_config
from elba_pl.teach.actions import Action


class ActionerModule(LearnedModule):
    network: EpisodicTransformer

    def __init__(
        self,
        config: ActionerConfig | dict[str, Any],
        words: list[str],
        imported: ImportedFeatures | dict[str, Any] | None = None,
    ) -> None:
        config = as_config(config, ActionerConfig)
        super().__init__(config.schedule, config=config, words=words, imported=imported)
        self.config, model = config, config.model
        visual = (
            imported_encoder(as_config(imported, ImportedFeatures), model.frame_size)
            if imported
            else None
        )
        self.network = EpisodicTransformer(model, len(words), visual)
        self.actioner = ETActioner(self.network, Vocabulary(words, model.quirks.pads_unknown_words))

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

    def losses(self, batch: Batch, actions: Tensor, objects: Tensor) -> tuple[Tensor, Tensor]:
        """The action loss and the object loss."""
        labels = batch.action_labels
        if self.config.model.quirks.padded_loss:
            without_stop = labels.masked_fill(labels == step_id(Action.STOP), IGNORED)
            action_loss = _total_loss(actions, without_stop) / labels.numel()
        else:
            action_loss = _mean_loss(actions, labels)
        leading = self.config.next_object_weight * _mean_loss(objects, batch.next_object_labels)
        return action_loss, _mean_loss(objects, batch.object_labels) + leading

    def _loss(self, batch: Batch, actions: Tensor, objects: Tensor) -> Tensor:
        return torch.add(*self.losses(batch, actions, objects))


def _total_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")


def _mean_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Zero, not NaN, where a batch has no label."""
    return _total_loss(logits, labels) / (labels != IGNORED).sum().clamp(min=1)
