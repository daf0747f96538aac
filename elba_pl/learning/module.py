"""The base of the learned LightningModules, and how long one trains under any Trainer."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec
import torch
from lightning import Callback, LightningModule, Trainer
from torch import Tensor, nn

from elba_pl.learning import ranks
from elba_pl.learning.config import Schedule
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import FORMAT_VERSIONS, check_version
from elba_pl.storage.hashing import keyed_random

Config = TypeVar("Config")
Figures = dict[str, tuple[Tensor, int]]  # each a mean, and its weight among the batches

ORIGIN_KEY = "elba_origin"  # in a checkpoint
_WARM_UP = 0.05  # share of the steps


def as_config(config: Config | dict[str, Any], kind: type[Config]) -> Config:
    """A module's config, which a checkpoint hands back as plain data."""
    converted: Any = msgspec.convert(msgspec.to_builtins(config), kind)
    # msgspec does not store a dataclass's defaults, and would then leave them out on encoding.
    return msgspec.convert(asdict(converted), kind)


@dataclass(frozen=True)
class Pace:
    """The module's schedule says how long an epoch is, and the Trainer when training ends.

    Lightning's `estimated_stepping_batches` would open a DataLoader before a checkpoint's step
    is restored, and so play DAgger's first round again.

    Args:
        total_steps: Optimiser steps of the whole training; None if it has no end.
        epoch: The present epoch.
        epoch_start: Batches that the earlier epochs held.
        taken: Batches of this epoch that are done. Only a resumed training has any.
        length: Batches in this epoch.
    """

    total_steps: int | None
    epoch: int
    epoch_start: int
    taken: int
    length: int


def pace_of(schedule: Schedule, trainer: Trainer | None) -> Pace:
    """Return the pace that a Trainer sets, or without one the schedule's own, at its start."""
    if not schedule.steps:
        raise ElbaError(
            "This module's schedule has 0 steps, so an epoch has no batches. Set its "
            "schedule.steps, or schedule.sample_steps for synthetic games."
        )
    if trainer is None:
        return Pace(schedule.steps, 0, 0, 0, schedule.steps_per_epoch)
    full, limit = schedule.steps_per_epoch, trainer.limit_train_batches
    batches = max(1, min(full, limit) if isinstance(limit, int) else int(full * limit))
    group = trainer.accumulate_grad_batches
    steps_per_epoch = -(-batches // group)
    epoch, steps_taken = divmod(trainer.global_step, steps_per_epoch)

    ends, length = [], full
    if trainer.max_epochs not in (None, -1):
        ends.append((trainer.max_epochs or 0) * steps_per_epoch)
    if trainer.max_steps != -1:
        ends.append(trainer.max_steps)
        left = max(0, trainer.max_steps - epoch * steps_per_epoch) * group
        # Were the last epoch cut off instead of being shorter, Lightning would not validate it.
        if left < batches and isinstance(trainer.val_check_interval, float):
            length = left
    return Pace(min(ends, default=None), epoch, epoch * batches, steps_taken * group, length)


class LearnedModule(LightningModule):
    """Trains `self.network`, under any Trainer.

    Its arguments are saved as plain data, for `weights_only=True`.

    Attributes:
        curves: Callbacks that measure what the module cannot, such as the success rate.
        origin: Plain data on what it was built from, which its checkpoints keep.
    """

    survives_fp16: ClassVar[bool] = True
    network: nn.Module
    config: Any

    def __init__(self, config: Any, schedule: Schedule | None = None, **arguments: object) -> None:
        super().__init__()
        self.config, self.schedule = config, schedule or config.schedule
        self.curves: list[Callback] = []
        self.origin: dict[str, Any] | None = None
        self._measured: list[Figures] = []
        self._set_hparams(msgspec.json.decode(msgspec.json.encode({"config": config, **arguments})))
        self._hparams_initial = dict(self.hparams)
        self._log_hyperparams = False

    def loss(self, batch: Any) -> Tensor:
        """Of this rank's part of a batch, such that the mean over the ranks is the batch's."""
        raise NotImplementedError

    def measure(self, batch: Any) -> Figures:
        """The curves' values on a whole batch of validation examples."""
        raise NotImplementedError

    def weighted(self, mean: Tensor, count: Tensor | int) -> Tensor:
        """Scale a mean over this rank's `count` terms, so that DDP gives that over all terms."""
        if not self.training or (size := ranks.world_size()) == 1:
            return mean
        own = torch.as_tensor(count, device=mean.device)
        return mean * own * size / ranks.summed(own).clamp(min=1)

    def training_step(self, batch: Any, batch_idx: int) -> Tensor:
        loss = self.loss(batch)
        self.log("train/loss", loss, prog_bar=True, batch_size=1, sync_dist=True)
        # Left to itself, Lightning numbers the curves' points one too high after resuming.
        self.log("step", float(self.global_step), batch_size=1)
        return loss

    def means_over(self, batches: Iterable[Any]) -> dict[str, float]:
        """Return `measure`'s figures over every rank's batches, with no Trainer."""
        for batch in batches:
            self.validation_step(batch, 0)
        return self._means()

    def validation_step(self, batch: Any, batch_idx: int) -> None:
        if batch is not None:
            figures = self.measure(batch)
            self._measured.append({name: (mean.cpu(), n) for name, (mean, n) in figures.items()})

    def test_step(self, batch: Any, batch_idx: int) -> None:
        self.validation_step(batch, batch_idx)

    def on_validation_epoch_end(self) -> None:
        self._log_means("val")
        if self.trainer.state.fn == "fit":
            self.log("step", float(self.global_step - 1), sync_dist=True)

    def on_test_epoch_end(self) -> None:
        self._log_means("test")

    def _log_means(self, stage: str) -> None:
        means = {f"{stage}/{name}": mean for name, mean in self._means().items()}
        self.log_dict(means, prog_bar=True, sync_dist=True)

    def _means(self) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        weights: dict[str, int] = defaultdict(int)
        for figures in ranks.joined(self._measured):
            for name, (mean, weight) in figures.items():
                totals[name] += float(mean) * weight
                weights[name] += weight
        self._measured = []
        return {name: totals[name] / n for name, n in weights.items() if n}

    def configure_callbacks(self) -> list[Callback]:
        return self.curves

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": [p for p in self.network.parameters() if p.requires_grad]}]

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(
            self.parameter_groups(),
            lr=self.schedule.learning_rate,
            weight_decay=self.schedule.weight_decay,
        )
        total = pace_of(self.schedule, self.trainer).total_steps
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda at: self._rate(at, total))
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]

    def configure_gradient_clipping(
        self,
        optimizer: torch.optim.Optimizer,
        gradient_clip_val: float | None = None,
        gradient_clip_algorithm: str | None = None,
    ) -> None:
        """Clip as the Trainer says, or if it says nothing, as the schedule does."""
        limit = self.schedule.clip_norm if gradient_clip_val is None else gradient_clip_val
        self.clip_gradients(optimizer, limit, gradient_clip_algorithm)

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        # Dropout then depends on the step and the rank alone, and resuming changes nothing.
        draw = keyed_random(self.schedule.seed, "step", self.global_step)
        within_step = batch_idx % self.trainer.accumulate_grad_batches
        torch.manual_seed(draw.getrandbits(32) + ranks.rank() + within_step * ranks.world_size())

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["format_version"] = FORMAT_VERSIONS["checkpoint"]
        checkpoint[ORIGIN_KEY] = self.origin

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        check_version(Path("The checkpoint"), "checkpoint", checkpoint.get("format_version"))
        self.origin = self.origin or checkpoint.get(ORIGIN_KEY)

    def _rate(self, step: int, total: int | None) -> float:
        """Return the share of the peak rate. A training with no end warms up, and never decays."""
        progress = 0.0 if total is None else step / max(1, total)
        if self.schedule.decay == "linear":
            warm_up = max(1, _WARM_UP * (total or self.schedule.steps))
            return max(0.0, min((step + 1) / warm_up, 1 - progress))
        return 0.1 if self.schedule.decay == "halfway" and progress >= 0.5 else 1.0
