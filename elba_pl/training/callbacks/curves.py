"""The base of the callbacks that a module brings with it to any Trainer."""

import math
from abc import ABC, abstractmethod

from lightning import Callback, LightningModule, Trainer

from elba_pl.learning.data import Stage
from elba_pl.learning.module import LearnedModule


class Curves(Callback, ABC):
    """Measures its module on held-out games, after each validation and each test."""

    @abstractmethod
    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        """Log figures under `stage/`, for the split `HELD_OUT[stage]`."""

    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        is_partial = trainer.sanity_checking and trainer.num_sanity_val_steps != math.inf
        if not is_partial:
            self._measure_own(trainer, pl_module, "val")

    def on_test_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._measure_own(trainer, pl_module, "test")

    def _measure_own(self, trainer: Trainer, module: LightningModule, stage: Stage) -> None:
        """A Trainer keeps a module's callbacks when it goes on to another module."""
        if isinstance(module, LearnedModule) and self in module.curves:
            self.measure(trainer, module, stage)
