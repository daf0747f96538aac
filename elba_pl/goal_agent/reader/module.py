"""The reader's LightningModule."""

from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.goal_agent.reader.batch import SentenceBatch
from elba_pl.goal_agent.reader.config import ReaderConfig
from elba_pl.goal_agent.reader.network import Logits, ReaderNetwork
from elba_pl.learning.batches import IGNORED
from elba_pl.learning.module import Figures, LearnedModule, as_config


class ReaderModule(LearnedModule):
    network: ReaderNetwork

    def __init__(self, config: ReaderConfig | dict[str, Any], with_alfred: bool = False) -> None:
        """`with_alfred` only records, with the weights, whether ALFRED was among the data."""
        config = as_config(config, ReaderConfig)
        super().__init__(config.schedule, config=config, with_alfred=with_alfred)
        self.network = ReaderNetwork(config.model)

    def forward(self, batch: SentenceBatch) -> Logits:
        return self.network(batch.messages, batch.marked)

    def loss(self, batch: SentenceBatch) -> Tensor:
        return self.weighted(_mean_loss(self(batch), batch), len(batch.facets))

    def measure(self, batch: SentenceBatch) -> Figures:
        """`exact` is the share of sentences whose known labels are all right."""
        logits, count = self(batch), len(batch.facets)

        def is_wrong(chosen: Tensor, labels: Tensor) -> Tensor:
            return ((chosen != labels) & (labels != IGNORED)).any(1)

        facets = torch.stack([each.argmax(1) for each in logits.facets], 1)
        choices = torch.stack([each.argmax(1) for each in _choices(logits)], 1)
        marks = is_wrong(choices, batch.choices) | is_wrong(_states(logits) > 0, batch.states)
        wrong = is_wrong(facets, batch.facets)
        wrong[batch.marked[marks, 0]] = True
        exact = 1 - wrong.float().mean()
        return {"loss": (_mean_loss(logits, batch), count), "exact": (exact, count)}


def _choices(logits: Logits) -> tuple[Tensor, ...]:
    said = logits.roles, logits.meanings, logits.places, logits.counts
    return *said, logits.usual_meanings, logits.usual_places


def _states(logits: Logits) -> Tensor:
    return torch.cat([logits.states, logits.usual_states], 1)


def _mean_loss(logits: Logits, batch: SentenceBatch) -> Tensor:
    """Return the negative log-likelihood of the known labels, for each sentence."""
    total = nn.functional.binary_cross_entropy_with_logits(
        _states(logits).float(),
        batch.states.clamp(min=0).float(),
        (batch.states != IGNORED).float(),
        reduction="sum",
    )
    heads, labels = (*logits.facets, *_choices(logits)), (*batch.facets.T, *batch.choices.T)
    for head, label in zip(heads, labels, strict=True):
        total = total + nn.functional.cross_entropy(head.float(), label, reduction="sum")
    return total / len(batch.facets)
