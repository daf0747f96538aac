"""The base of the four LightningModules."""

from collections import defaultdict
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec
import torch
from lightning import LightningModule
from torch import Tensor, nn

from elba_pl.learning import ranks
from elba_pl.learning.config import Schedule
from elba_pl.learning.parts import joined, weighted
from elba_pl.storage.draws import keyed_random
from elba_pl.storage.formats import FORMAT_VERSIONS, check_version

Config = TypeVar("Config")
Figures = dict[str, tuple[Tensor, int]]  # each a mean, and its weight among the batches

_WARM_UP = 0.05  # share of the steps


def as_config(config: Config | dict[str, Any], kind: type[Config]) -> Config:
    """A module's config, which a checkpoint hands back as plain data."""
    return msgspec.convert(msgspec.to_builtins(config), kind)


class LearnedModule(LightningModule):
    """Trains `self.network`. Its arguments are saved as plain data, for `weights_only=True`."""

    survives_fp16: ClassVar[bool] = True
    network: nn.Module
    config: Any

    def __init__(self, schedule: Schedule, **arguments: object) -> None:
        super().__init__()
        self.schedule, self.config = schedule, arguments["config"]
        self._measured: list[Figures] = []
        self._set_hparams(msgspec.json.decode(msgspec.json.encode(arguments)))
        self._hparams_initial = dict(self.hparams)
        self._log_hyperparams = False

    def loss(self, batch: Any) -> Tensor:
        """Of this rank's part of a batch, such that the mean over the ranks is the batch's."""
        raise NotImplementedError

    def measure(self, batch: Any) -> Figures:
        """The curves' values on a whole batch of validation examples."""
        raise NotImplementedError

    def weighted(self, mean: Tensor, count: Tensor | int) -> Tensor:
        """A mean over `count` terms. Only in training are there more of them on other ranks."""
        return weighted(mean, count) if self.training else mean

    def training_step(self, batch: Any, batch_idx: int) -> Tensor:
        loss = self.loss(batch)
        self.log("train/loss", loss, prog_bar=True, batch_size=1, sync_dist=True)
        # Left to itself, Lightning numbers the curves' points one too high after resuming.
        self.log("step", float(self.global_step), batch_size=1)
        return loss

    def validation_step(self, batch: Any, batch_idx: int) -> None:
        if batch is not None:
            figures = self.measure(batch)
            self._measured.append({name: (mean.cpu(), n) for name, (mean, n) in figures.items()})

    def on_validation_epoch_end(self) -> None:
        totals: dict[str, float] = defaultdict(float)
        weights: dict[str, int] = defaultdict(int)
        for figures in joined(self._measured):
            for name, (mean, weight) in figures.items():
                totals[name] += float(mean) * weight
                weights[name] += weight
        self._measured = []
        means = {f"val/{name}": totals[name] / n for name, n in weights.items() if n}
        self.log_dict(means, prog_bar=True, sync_dist=True)
        self.log("step", float(self.global_step - 1), sync_dist=True)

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
        # Dropout then depends on the step and the rank alone, and resuming changes nothing.
        draw = keyed_random(self.schedule.seed, "step", self.global_step)
        torch.manual_seed(draw.getrandbits(32) + ranks.rank())

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["format_version"] = FORMAT_VERSIONS["checkpoint"]

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        check_version(Path("The checkpoint"), "checkpoint", checkpoint.get("format_version"))

    def _rate(self, step: int) -> float:
        progress = step / max(1, self.schedule.steps)
        if self.schedule.decay == "linear":
            return max(0.0, min((step + 1) / max(1, _WARM_UP * self.schedule.steps), 1 - progress))
        return 0.1 if self.schedule.decay == "halfway" and progress >= 0.5 else 1.0
