"""The QA Evaluator's LightningModule: the gain of each pair, or CLIP's N-pair loss.

The paper's loss asks which pair belongs to a state. Once every candidate is about the current
sub-goal they all belong, and what differs is how much each answer is worth.
"""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from elba_pl.learning.config import Schedule
from elba_pl.learning.data import ExampleData
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.learning.ranks import joined, joined_rows
from elba_pl.learning.rouge import rouge_l
from elba_pl.paper_agent.evaluator.network import Pair, PairScorer
from elba_pl.paper_agent.module_configs import EvaluatorConfig


class Choice(Struct, array_like=True):
    """One step's candidates.

    Attributes:
        hidden: The state, as fp32 bytes.
        pairs: Questions with their answers. The first is the one that the contrastive loss takes.
        gains: By how many nats each lowers the Actioner's loss. Empty for the paper's E.T.
    """

    hidden: bytes
    pairs: list[tuple[str, str]]
    gains: list[float] = []

    @classmethod
    def of(cls, hidden: Tensor, pairs: list[tuple[str, str]], gains: list[float]) -> "Choice":
        return cls(hidden.float().cpu().numpy().tobytes(), pairs, gains)


class ChoiceBatch(NamedTuple):
    hidden: Tensor  # (choices, width)
    gains: Tensor  # (choices, candidates), padded with 0
    pairs: list[list[tuple[str, str]]]


class EvaluatorData(ExampleData[Choice]):
    def __init__(self, choices_of: Callable[[str], list[Choice]], schedule: Schedule) -> None:
        """`choices_of` gives a split's examples."""
        super().__init__(schedule)
        self.choices_of = choices_of

    def examples(self, split: str) -> list[Choice]:
        return self.choices_of(split)

    @staticmethod
    def collate(examples: list[Choice]) -> ChoiceBatch:
        return ChoiceBatch(
            torch.from_numpy(np.stack([np.frombuffer(e.hidden, np.float32) for e in examples])),
            pad_sequence([torch.tensor(each.gains) for each in examples], batch_first=True),
            [each.pairs for each in examples],
        )


_MOST_GAIN = 4.0  # nats; a few sure mistakes would outweigh all the rest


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


def gain_loss(scores: Tensor, gains: Tensor) -> Tensor:
    """The squared error of each candidate's gain, against the mean of its rivals'."""
    is_candidate = scores.isfinite()
    errors = (scores - gains.clamp(-_MOST_GAIN, _MOST_GAIN)).masked_fill(~is_candidate, 0)
    counts = is_candidate.sum(-1, keepdim=True)
    centred = (errors - errors.sum(-1, keepdim=True) / counts) * is_candidate
    return (centred.square() / counts).sum(-1).mean()


def recall_at(k: int, logits: Tensor) -> Tensor:
    """The share of states whose own pair is among the k best. A tie counts against it."""
    return ((logits >= logits.diagonal()[:, None]).sum(1) <= k).float().mean()


class EvaluatorModule(LearnedModule):
    network: PairScorer
    config: EvaluatorConfig

    def __init__(self, config: EvaluatorConfig | dict[str, Any], state_width: int) -> None:
        super().__init__(as_config(config, EvaluatorConfig), state_width=state_width)
        self.network = PairScorer(self.config.model, state_width)

    def parameter_groups(self) -> list[dict[str, Any]]:
        trained = {name: p for name, p in self.network.named_parameters() if p.requires_grad}
        pretrained = [trained.pop(name) for name in list(trained) if name.startswith("bert.")]
        head = {"params": list(trained.values()), "lr": self.config.head_learning_rate}
        return [{"params": pretrained}, head]

    def loss(self, batch: ChoiceBatch) -> Tensor:
        if self.config.objective == "pairs":
            pairs, questions = map(n_pair_loss, self._across_batch(batch))
            return pairs + self.config.question_weight * questions
        pairs, questions = (
            gain_loss(scores, batch.gains) for scores in self._within_choices(batch)
        )
        return self.weighted(pairs + self.config.question_weight * questions, len(batch.pairs))

    def measure(self, batch: ChoiceBatch) -> Figures:
        """`rouge_l` sets the top-ranked pair against the best one, or else the state's own."""
        values = {"loss": self.loss(batch)}
        if batch.gains.numel():
            scores, questions = self._within_choices(batch)
            gains, rivals = batch.gains.masked_fill(scores.isinf(), -torch.inf), batch.pairs
            values["gain"] = gains.gather(1, scores.argmax(-1, keepdim=True)).mean()
            values["question_gain"] = gains.gather(1, questions.argmax(-1, keepdim=True)).mean()
            values["random_gain"] = (batch.gains.sum(-1) / scores.isfinite().sum(-1)).mean()
            values["best_gain"], wanted = gains.amax(-1).mean(), gains.argmax(-1).tolist()
        else:
            scores, _ = self._across_batch(batch)
            values |= {f"recall_at_{k}": recall_at(k, scores) for k in (1, 5)}
            rivals, wanted = [[own[0] for own in batch.pairs]] * len(scores), [*range(len(scores))]
        picks = zip(rivals, scores.argmax(-1).tolist(), wanted, strict=True)
        overlap = fmean(
            rouge_l(" ".join(own[top]), " ".join(own[best])) for own, top, best in picks
        )
        values["rouge_l"] = torch.tensor(overlap)
        return {name: (value, len(scores)) for name, value in values.items()}

    def _states(self, batch: ChoiceBatch) -> Tensor:
        return self.network.embed_states(batch.hidden) / self.network.temperature

    def _within_choices(self, batch: ChoiceBatch) -> list[Tensor]:
        """(choices, candidates) logits for whole pairs, and for their questions alone."""
        sizes = [len(each) for each in batch.pairs]
        pairs: list[Pair] = [(q, a) for each in batch.pairs for q, a in each]
        owners = self._states(batch).repeat_interleave(torch.tensor(sizes, device=self.device), 0)
        scores = (
            at_least_fp32((owners * self.network.embed_pairs(texts)).sum(-1))
            for texts in (pairs, unanswered(pairs))
        )
        return [pad_sequence(list(each.split(sizes)), True, -torch.inf) for each in scores]

    def _across_batch(self, batch: ChoiceBatch) -> tuple[Tensor, Tensor]:
        """(state, text) logits for each choice's first pair, and for its question alone.

        In training each rank embeds its own part, and all compare the whole batch.
        """
        own: list[Pair] = [(q, a) for (q, a), *_ in batch.pairs]
        everyone = joined(own) if self.training else own

        def whole(rows: Tensor) -> Tensor:
            return joined_rows(rows, len(everyone)) if self.training else rows

        states = whole(self._states(batch))

        def logits(part: list[Pair], pairs: list[Pair]) -> Tensor:
            scores = states @ whole(self.network.embed_pairs(part)).T
            return without_copies(at_least_fp32(scores), pairs)

        return logits(own, everyone), logits(unanswered(own), unanswered(everyone))
