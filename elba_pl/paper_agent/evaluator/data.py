"""The QA Evaluator's examples: pairs with the Actioner's hidden state, from prepared files."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch
from safetensors.torch import load_file, save
from torch import Tensor

from elba_pl.learning.config import Schedule
from elba_pl.learning.data import ExampleData


class PairExample(NamedTuple):
    hidden: Tensor  # (width,)
    question: str
    answer: str


class PairBatch(NamedTuple):
    hidden: Tensor  # (batch, width)
    questions: list[str]
    answers: list[str]


def write_pairs(folder: Path, examples: Sequence[PairExample]) -> None:
    folder.mkdir()
    states = {"hidden": torch.stack([e.hidden for e in examples])}
    (folder / "states.safetensors").write_bytes(save(states))
    (folder / "pairs.json").write_bytes(msgspec.json.encode([e[1:] for e in examples]))


def read_pairs(folder: Path) -> list[PairExample]:
    states = load_file(folder / "states.safetensors")["hidden"]
    texts = msgspec.json.decode((folder / "pairs.json").read_bytes())
    return [PairExample(hidden, *pair) for hidden, pair in zip(states, texts, strict=True)]


class EvaluatorData(ExampleData[PairExample]):
    def __init__(self, pairs_of: Callable[[str], Sequence[Path]], schedule: Schedule) -> None:
        """`pairs_of` gives, for a split, folders made by `write_pairs`."""
        super().__init__(schedule)
        self.pairs_of = pairs_of

    def examples(self, split: str) -> list[PairExample]:
        return [example for folder in self.pairs_of(split) for example in read_pairs(folder)]

    @staticmethod
    def collate(examples: list[PairExample]) -> PairBatch:
        hidden, questions, answers = zip(*examples, strict=True)
        return PairBatch(torch.stack(hidden), list(questions), list(answers))
