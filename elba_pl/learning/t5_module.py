"""Fine-tuning a T5 on pairs of texts, with Rouge-L as its validation curve."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor

from elba_pl.learning.config import Schedule
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.rouge import RougeL
from elba_pl.learning.t5 import TextToText


class T5Module(LearnedModule, ABC):
    survives_fp16 = False  # T5's activations overflow
    network: TextToText

    def __init__(self, schedule: Schedule, **arguments: object) -> None:
        super().__init__(schedule, **arguments)
        self.rouge_l = RougeL()

    @abstractmethod
    def texts(self, batch: Any) -> tuple[list[str], list[str]]:
        """The sources and targets of a batch."""

    def training_step(self, batch: Any, batch_idx: int) -> Tensor:
        loss = self.network.loss(*self.texts(batch))
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch))
        return loss

    def validation_step(self, batch: Any, batch_idx: int) -> None:
        sources, targets = self.texts(batch)
        self.log("val/loss", self.network.loss(sources, targets), batch_size=len(batch))
        self.rouge_l.update(self.network.complete(sources), targets)
        self.log("val/rouge_l", self.rouge_l, prog_bar=True, batch_size=len(batch))
