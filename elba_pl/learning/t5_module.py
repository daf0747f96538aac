"""Fine-tuning a T5 on pairs of texts, with Rouge-L as its validation curve."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor

from elba_pl.learning.module import Figures, LearnedModule
from elba_pl.learning.rouge import RougeL
from elba_pl.learning.t5 import TextToText


class T5Module(LearnedModule, ABC):
    survives_fp16 = False  # T5's activations overflow
    network: TextToText

    @abstractmethod
    def texts(self, batch: Any) -> tuple[list[str], list[str]]:
        """The sources and targets of a batch."""

    def loss(self, batch: Any) -> Tensor:
        return self.weighted(self.network.loss(*self.texts(batch)), len(batch))

    def measure(self, batch: Any) -> Figures:
        sources, targets = self.texts(batch)
        rouge_l = RougeL()(self.network.complete(sources), targets)
        return {"loss": (self.loss(batch), len(batch)), "rouge_l": (rouge_l, len(batch))}
