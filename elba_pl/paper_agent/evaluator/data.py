"""The QA Evaluator's examples: the Actioner's hidden state, with pairs that it could hear."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from elba_pl.learning.config import Schedule
from elba_pl.learning.data import ExampleData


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
