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
from elba_pl.learning.module import Figures
from elba_pl.paper_agent.evaluator.module import EvaluatorModule, at_least_fp32, unanswered
from elba_pl.paper_agent.evaluator.network import Pair


class Choice(NamedTuple):
    """A step's candidates, and by how many nats each lowers the Actioner's loss from there on."""

    hidden: list[float]
    pairs: list[tuple[str, str]]
    gains: list[float]


class ChoiceBatch(NamedTuple):
    hidden: Tensor  # (choices, width)
    gains: Tensor  # (choices, candidates), padded with 0
    pairs: list[Pair]  # of all choices, end to end
    sizes: list[int]  # of each choice's pairs


def read_choices(path: Path) -> list[Choice]:
    return msgspec.msgpack.decode(path.read_bytes(), type=list[Choice])


class ChoiceData(ExampleData[Choice]):
    def __init__(self, choices_of: Callable[[str], Path], schedule: Schedule) -> None:
        """`choices_of` gives, for a split, a MessagePack file of `Choice`s."""
        super().__init__(schedule)
        self.choices_of = choices_of

    def examples(self, split: str) -> list[Choice]:
        return read_choices(self.choices_of(split))

    @staticmethod
    def collate(examples: list[Choice]) -> ChoiceBatch:
        return ChoiceBatch(
            torch.tensor([choice.hidden for choice in examples]),
            pad_sequence([torch.tensor(choice.gains) for choice in examples], batch_first=True),
            [pair for choice in examples for pair in choice.pairs],
            [len(choice.pairs) for choice in examples],
        )


class GainModule(EvaluatorModule):
    def loss(self, batch: ChoiceBatch) -> Tensor:
        pairs, questions = (
            (scores.softmax(-1) * batch.gains).sum(-1).mean() for scores in self._scores(batch)
        )
        return self.weighted(-(pairs + self.config.question_weight * questions), len(batch.gains))

    def measure(self, batch: ChoiceBatch) -> Figures:
        gains, (pairs, questions) = batch.gains, self._scores(batch)
        values = {
            "gain": gains.gather(1, pairs.argmax(-1, keepdim=True)),
            "question_gain": gains.gather(1, questions.argmax(-1, keepdim=True)),
            "random_gain": gains.sum(-1) / pairs.isfinite().sum(-1),
        }
        return {name: (value.mean(), len(gains)) for name, value in values.items()}

    def _scores(self, batch: ChoiceBatch) -> list[Tensor]:
        """(choices, candidates) logits for whole pairs, and for their questions alone."""
        states = self.network.embed_states(batch.hidden) / self.network.temperature
        owners = states.repeat_interleave(torch.tensor(batch.sizes, device=self.device), 0)
        scores = (
            at_least_fp32((owners * self.network.embed_pairs(texts)).sum(-1))
            for texts in (batch.pairs, unanswered(batch.pairs))
        )
        return [pad_sequence(each.split(batch.sizes), True, -torch.inf) for each in scores]
