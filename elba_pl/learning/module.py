"""The base of the four LightningModules."""

from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec
import torch
from lightning import LightningModule
from torch import nn

from elba_pl.contracts.draws import keyed_random
from elba_pl.learning.config import Schedule
from elba_pl.storage.formats import FORMAT_VERSIONS, check_version

Config = TypeVar("Config")

_WARM_UP = 0.05  # share of the steps


def as_config(config: Config | dict[str, Any], kind: type[Config]) -> Config:
    """A module's config, which a checkpoint hands back as plain data."""
    return msgspec.convert(msgspec.to_builtins(config), kind)


class LearnedModule(LightningModule):
    """Trains `self.network`. Its arguments are saved as plain data, for `weights_only=True`."""

    survives_fp16: ClassVar[bool] = True
    network: nn.Module

    def __init__(self, schedule: Schedule, **arguments: object) -> None:
        super().__init__()
        self.schedule = schedule
        self._set_hparams(msgspec.json.decode(msgspec.json.encode(arguments)))
        self._hparams_initial = dict(self.hparams)
        self._log_hyperparams = False

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": [p for p in self.network.parameters() if p.requires_grad]}]

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(
            self.parameter_groups(),
            lr=self.schedule.learning_rate,
            weight_decay=self.schedule.weight_decay,
        )
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: self._rate(step))
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        # Dropout then depends on the step alone, and resuming changes nothing.
        torch.manual_seed(
            keyed_random(self.schedule.seed, "step", self.global_step).getrandbits(32)
        )

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["format_version"] = FORMAT_VERSIONS["checkpoint"]

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        check_version(Path("The checkpoint"), "checkpoint", checkpoint.get("format_version"))

    def _rate(self, step: int) -> float:
        progress = step / max(1, self.schedule.steps)
        if self.schedule.decay == "linear":
            return max(0.0, min((step + 1) / max(1, _WARM_UP * self.schedule.steps), 1 - progress))
        return 0.1 if self.schedule.decay == "halfway" and progress >= 0.5 else 1.0
