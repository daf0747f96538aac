"""How long a training is, and where it stands, under whichever Trainer runs it."""

from dataclasses import dataclass

from lightning import Trainer

from elba_pl.learning.config import Schedule
from elba_pl.storage.errors import ElbaError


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
