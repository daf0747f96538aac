"""The QA Evaluator's LightningModule: CLIP's N-pair loss."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.learning.module import LearnedModule, as_config
from elba_pl.qa_evaluator.config import EvaluatorConfig
from elba_pl.qa_evaluator.data import PairBatch
from elba_pl.qa_evaluator.network import Pair, PairScorer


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

    def __init__(self, config: EvaluatorConfig | dict[str, Any], state_width: int) -> None:
        config = as_config(config, EvaluatorConfig)
        super().__init__(config.schedule, config=config, state_width=state_width)
        self.config = config
        self.network = PairScorer(config.model, state_width)

    def parameter_groups(self) -> list[dict[str, Any]]:
        trained = {name: p for name, p in self.network.named_parameters() if p.requires_grad}
        pretrained = [trained.pop(name) for name in list(trained) if name.startswith("bert.")]
        head = {"params": list(trained.values()), "lr": self.config.head_learning_rate}
        return [{"params": pretrained}, head]

    def forward(self, batch: PairBatch) -> tuple[Tensor, Tensor]:
        """(state, text) logits for whole pairs, and for their questions alone."""
        states = self.network.embed_states(batch.hidden) / self.network.temperature

        def logits(pairs: list[Pair]) -> Tensor:
            return without_copies((states @ self.network.embed_pairs(pairs).T).float(), pairs)

        whole: list[Pair] = list(zip(batch.questions, batch.answers, strict=True))
        return logits(whole), logits([(question, None) for question in batch.questions])

    def training_step(self, batch: PairBatch, batch_idx: int) -> Tensor:
        loss = self._loss(*self(batch))
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch.hidden))
        return loss

    def validation_step(self, batch: PairBatch, batch_idx: int) -> None:
        pairs, questions = self(batch)
        values = {"val/loss": self._loss(pairs, questions)}
        for k in (1, 5):
            values[f"val/recall_at_{k}"] = recall_at(k, pairs)
            values[f"val/question_recall_at_{k}"] = recall_at(k, questions)
        self.log_dict(values, batch_size=len(batch.hidden))

    def _loss(self, pairs: Tensor, questions: Tensor) -> Tensor:
        return n_pair_loss(pairs) + self.config.question_weight * n_pair_loss(questions)
