"""The QA Evaluator's LightningModule: CLIP's N-pair loss."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.learning.parts import joined, joined_rows
from elba_pl.paper_agent.evaluator.config import EvaluatorConfig
from elba_pl.paper_agent.evaluator.data import PairBatch
from elba_pl.paper_agent.evaluator.network import Pair, PairScorer


def unanswered(pairs: Sequence[Pair]) -> list[Pair]:
    return [(question, None) for question, _ in pairs]


def at_least_fp32(scores: Tensor) -> Tensor:
    return scores.to(torch.promote_types(scores.dtype, torch.float32))


def without_copies(logits: Tensor, pairs: Sequence[Pair]) -> Tensor:
    """Mask (state, pair) logits so that copies of a state's own pair are not its negatives."""
    first = torch.tensor([pairs.index(pair) for pair in pairs], device=logits.device)
    is_copy = (first == first[:, None]).fill_diagonal_(False)
    return logits.masked_fill(is_copy, -torch.inf)


def n_pair_loss(logits: Tensor) -> Tensor:
    """Each state must pick its pair, and each pair its state."""
    own = torch.arange(len(logits), device=logits.device)
    return (
        nn.functional.cross_entropy(logits, own) + nn.functional.cross_entropy(logits.T, own)
    ) / 2


def recall_at(k: int, logits: Tensor) -> Tensor:
    """The share of states whose own pair is among the k best. A tie counts against it."""
    return ((logits >= logits.diagonal()[:, None]).sum(1) <= k).float().mean()


class EvaluatorModule(LearnedModule):
    network: PairScorer
    config: EvaluatorConfig

    def __init__(self, config: EvaluatorConfig | dict[str, Any], state_width: int) -> None:
        config = as_config(config, EvaluatorConfig)
        super().__init__(config.schedule, config=config, state_width=state_width)
        self.network = PairScorer(config.model, state_width)

    def parameter_groups(self) -> list[dict[str, Any]]:
        trained = {name: p for name, p in self.network.named_parameters() if p.requires_grad}
        pretrained = [trained.pop(name) for name in list(trained) if name.startswith("bert.")]
        head = {"params": list(trained.values()), "lr": self.config.head_learning_rate}
        return [{"params": pretrained}, head]

    def forward(self, batch: PairBatch) -> tuple[Tensor, Tensor]:
        """(state, text) logits for whole pairs, and for their questions alone.

        In training each rank embeds its own part, and all compare the whole batch.
        """
        own: list[Pair] = list(zip(batch.questions, batch.answers, strict=True))
        everyone = joined(own) if self.training else own

        def whole(rows: Tensor) -> Tensor:
            return joined_rows(rows, len(everyone)) if self.training else rows

        states = whole(self.network.embed_states(batch.hidden) / self.network.temperature)

        def logits(part: list[Pair], pairs: list[Pair]) -> Tensor:
            scores = states @ whole(self.network.embed_pairs(part)).T
            return without_copies(at_least_fp32(scores), pairs)

        return logits(own, everyone), logits(unanswered(own), unanswered(everyone))

    def loss(self, batch: Any) -> Tensor:
        return self._loss(*self(batch))

    def measure(self, batch: Any) -> Figures:
        pairs, questions = self(batch)
        values = {"loss": self._loss(pairs, questions)}
        for k in (1, 5):
            values[f"recall_at_{k}"] = recall_at(k, pairs)
            values[f"question_recall_at_{k}"] = recall_at(k, questions)
        return {name: (value, len(pairs)) for name, value in values.items()}

    def _loss(self, pairs: Tensor, questions: Tensor) -> Tensor:
        return n_pair_loss(pairs) + self.config.question_weight * n_pair_loss(questions)
