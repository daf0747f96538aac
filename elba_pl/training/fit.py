"""One training run, on any number of ranks: from its checkpoint to the finished weights."""

from pathlib import Path
from typing import Any, NoReturn

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import TQDMProgressBar
from lightning.pytorch.utilities.exceptions import SIGTERMException

from elba_pl.learning import ranks
from elba_pl.learning.precision import Precision, choose_precision
from elba_pl.learning.ranks import summed
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.folders import CHECKPOINT
from elba_pl.training.callbacks.board import Board, board_logger
from elba_pl.training.callbacks.checkpoints import EachEpoch, WholeFiles, restore
from elba_pl.training.job import Job, store

_REMEDY = "Train into a new folder with a lower learning rate."


class _Finite(Callback):
    """Stops all ranks at the same step, and before anything spoilt is saved."""

    def on_before_backward(self, trainer: Trainer, pl_module: LightningModule, loss: Any) -> None:
        if not torch.isfinite(total := summed(loss)):
            raise ElbaError(
                f"The loss of {type(pl_module).__name__} is {total.item()} at step "
                f"{trainer.global_step}. {_REMEDY}"
            )

    def on_validation_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not all(weight.isfinite().all() for weight in pl_module.parameters()):
            raise ElbaError(
                f"The weights of {type(pl_module).__name__} are not finite after step "
                f"{trainer.global_step - 1}. {_REMEDY}"
            )


def fit(bundle: Bundle, name: str, job: Job, precision: Precision | None = None) -> None:
    """Train a module into a bundle, going on from its checkpoint if there is one."""
    module, folder = job.module, bundle.root / name
    # The other ranks get the weights from Lightning, or do not need them.
    done = ranks.share(lambda: restore(folder / CHECKPOINT, module))
    if done < module.schedule.steps:
        resume_from = folder / CHECKPOINT if done else None
        trainer = _trainer(folder, job, precision, done)
        trainer.fit(module, datamodule=job.data, ckpt_path=resume_from, weights_only=True)
    ranks.share(lambda: store(module, bundle))


def _trainer(folder: Path, job: Job, precision: Precision | None, done: int) -> Trainer:
    schedule, options = job.module.schedule, ranks.trainer_options(find_unused_parameters=True)
    options["plugins"] = [*options.get("plugins", ()), WholeFiles()]
    accelerator = options["accelerator"]
    ours = [Board(folder), EachEpoch(folder / CHECKPOINT), TQDMProgressBar()]
    trainer = Trainer(
        **options,
        precision=precision or choose_precision(accelerator, job.module.survives_fp16),
        sync_batchnorm=accelerator == "cuda" and ranks.world_size() > 1,  # torch has none for CPUs
        max_steps=schedule.steps,
        max_epochs=-1,
        # A whole validation first gives the Evaluator's curves the figures that it started from.
        num_sanity_val_steps=-1 if folder.name.endswith("evaluator") and not done else 0,
        log_every_n_steps=max(1, min(10, schedule.steps_per_epoch)),
        logger=board_logger(folder, done),
        callbacks=[_Finite(), *ours],
        enable_checkpointing=False,
        enable_model_summary=False,
    )
    trainer._signal_connector._sigterm_notifier_fn = _stop  # type: ignore[method-assign,assignment]
    return trainer


def _stop(*_: object) -> NoReturn:
    """Lightning's own handler waits for a round to end, and upsets the ranks with a broadcast."""
    raise SIGTERMException
