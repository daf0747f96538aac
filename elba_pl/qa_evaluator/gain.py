"""The QA Evaluator, trained to pick the question whose answer helps the Actioner most.

The paper's loss asks which pair belongs to a state. Once every candidate is about the current
sub-goal they all belong, and what differs is how much each answer is worth.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from elba_pl.learning.config import Schedule
from elba_pl.learning.data import ExampleData
from elba_pl.qa_evaluator.module import EvaluatorModule
from elba_pl.qa_evaluator.network import Pair


class Choice(NamedTuple):
    """A step's candidates, and by how many nats each lowers the Actioner's loss from there on."""

    hidden: list[float]
    pairs: list[tuple[str, str]]
    gains: list[float]


def read_choices(path: Path) -> list[Choice]:
    return msgspec.msgpack.decode(path.read_bytes(), type=list[Choice])


class ChoiceData(ExampleData[Choice]):
    def __init__(self, choices_of: Callable[[str], Path], schedule: Schedule) -> None:
        """`choices_of` gives, for a split, a MessagePack file of `Choice`s."""
        super().__init__(schedule)
        self.choices_of = choices_of

    def examples(self, split: str) -> list[Choice]:
        return read_choices(self.choices_of(split))


class GainModule(EvaluatorModule):
    def training_step(self, batch: list[Choice], batch_idx: int) -> Tensor:  # type: ignore[override]
        gains, (pairs, questions) = self._gains(batch), self._scores(batch)
        expected = [(scores.softmax(-1) * gains).sum(-1).mean() for scores in (pairs, questions)]
        loss = -(expected[0] + self.config.question_weight * expected[1])
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch))
        return loss

    def validation_step(self, batch: list[Choice], batch_idx: int) -> None:  # type: ignore[override]
        gains, (pairs, questions) = self._gains(batch), self._scores(batch)
        values = {
            "val/gain": gains.gather(1, pairs.argmax(-1, keepdim=True)).mean(),
            "val/question_gain": gains.gather(1, questions.argmax(-1, keepdim=True)).mean(),
            "val/random_gain": (gains.sum(-1) / pairs.isfinite().sum(-1)).mean(),
        }
        self.log_dict(values, prog_bar=True, batch_size=len(batch))

    def _gains(self, batch: list[Choice]) -> Tensor:
        rows = [torch.tensor(choice.gains, device=self.device) for choice in batch]
        return pad_sequence(rows, batch_first=True)

    def _scores(self, batch: list[Choice]) -> list[Tensor]:
        """(choices, candidates) logits for whole pairs, and for their questions alone."""
        hidden = torch.tensor([choice.hidden for choice in batch], device=self.device)
        states = self.network.embed_states(hidden) / self.network.temperature
        counts = [len(choice.pairs) for choice in batch]
        owners = states.repeat_interleave(torch.tensor(counts, device=self.device), 0)
        whole: list[Pair] = [pair for choice in batch for pair in choice.pairs]
        alone: list[Pair] = [(question, None) for question, _ in whole]
        scores = ((owners * self.network.embed_pairs(texts)).sum(-1) for texts in (whole, alone))
        return [pad_sequence(each.float().split(counts), True, -torch.inf) for each in scores]
