"""The Actioner's LightningModule: behaviour cloning with teacher forcing."""

from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.learning import ranks
from elba_pl.learning.batches import IGNORED
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.actioner.et.config import ImportedFeatures
from elba_pl.paper_agent.actioner.et.data import Batch
from elba_pl.paper_agent.actioner.et.inference import ETActioner
from elba_pl.paper_agent.actioner.et.network import EpisodicTransformer
from elba_pl.paper_agent.actioner.et.vision import imported_encoder
from elba_pl.paper_agent.actioner.et.vocabulary import Vocabulary, step_id
from elba_pl.teach.actions import Action


class ActionerModule(LearnedModule):
    network: EpisodicTransformer
    config: ActionerConfig

    def __init__(
        self,
        config: ActionerConfig | dict[str, Any],
        words: list[str],
        imported: ImportedFeatures | dict[str, Any] | None = None,
    ) -> None:
        config = as_config(config, ActionerConfig)
        super().__init__(config.schedule, config=config, words=words, imported=imported)
        model = config.model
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

        are_features = batch.frames.is_floating_point()
        see = self.network.embed if are_features else self.network.see
        frames, skips = map(padded, see(batch.frames))
        return self.network.heads(self.network(batch.words, frames, batch.actions), skips)

    def loss(self, batch: Batch) -> Tensor:
        return torch.add(*self.losses(batch, *self(batch)))

    def measure(self, batch: Batch) -> Figures:
        actions, objects = self(batch)
        figures = {"loss": (torch.add(*self.losses(batch, actions, objects)), len(batch.words))}
        heads = {"action": (actions, batch.action_labels), "object": (objects, batch.object_labels)}
        for name, (logits, labels) in heads.items():
            labelled = int((labels != IGNORED).sum())
            accuracy = (logits.argmax(-1) == labels).sum() / max(1, labelled)
            figures[f"{name}_accuracy"] = accuracy, labelled
        return figures

    def losses(self, batch: Batch, actions: Tensor, objects: Tensor) -> tuple[Tensor, Tensor]:
        """The action loss and the object loss."""
        labels = batch.action_labels
        if self.config.model.quirks.padded_loss:
            without_stop = labels.masked_fill(labels == step_id(Action.STOP), IGNORED)
            rows, steps = labels.shape
            longest = max(ranks.gather(steps)) if self.training else steps
            action_loss = self.weighted(_total_loss(actions, without_stop) / (rows * longest), rows)
        else:
            action_loss = self._mean_loss(actions, labels)
        leading = self.config.next_object_weight * self._mean_loss(
            objects, batch.next_object_labels
        )
        return action_loss, self._mean_loss(objects, batch.object_labels) + leading

    def _mean_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Zero, not NaN, where a batch has no label."""
        count = (labels != IGNORED).sum()
        return self.weighted(_total_loss(logits, labels) / count.clamp(min=1), count)


def _total_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")
