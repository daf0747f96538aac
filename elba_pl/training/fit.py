"""One training run: checkpoints, curves, resuming, and the finished weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningDataModule, LightningModule, Trainer
from lightning.pytorch.callbacks import TQDMProgressBar
from lightning.pytorch.loggers import TensorBoardLogger

from elba_pl.learning.module import LearnedModule
from elba_pl.learning.precision import choose_precision, default_accelerator
from elba_pl.storage.atomic import staged
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle import Bundle, Recipe


class _Checkpoints(Callback):
    """Saves after each epoch. Lightning's own move is not atomic across file systems."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        with staged(self.path) as draft:
            trainer.save_checkpoint(draft, weights_only=False)  # with the optimiser's state


class _FiniteLoss(Callback):
    def on_before_backward(self, trainer: Trainer, pl_module: LightningModule, loss: Any) -> None:
        if not torch.isfinite(loss):
            raise ElbaError(
                f"The loss of {type(pl_module).__name__} is {loss.item()} at step "
                f"{trainer.global_step}. Train into a new folder with a lower learning rate."
            )


def fit(
    bundle: Bundle,
    name: str,
    module: LearnedModule,
    data: LightningDataModule,
    recipe: Recipe,
    callbacks: Sequence[Callback] = (),
) -> None:
    """Train a module into a bundle, going on from its checkpoint if there is one."""
    bundle.save_recipe(name, recipe)
    schedule = module.schedule
    checkpoint = bundle.root / name / "last.ckpt"
    accelerator = default_accelerator()
    trainer = Trainer(
        accelerator=accelerator,
        devices=1,
        precision=choose_precision(accelerator, module.survives_fp16),
        max_steps=schedule.steps,
        max_epochs=-1,
        gradient_clip_val=schedule.clip_norm or None,
        reload_dataloaders_every_n_epochs=1,
        num_sanity_val_steps=0,
        log_every_n_steps=max(1, min(10, schedule.steps_per_epoch)),
        logger=TensorBoardLogger(bundle.root, name, "tensorboard", default_hp_metric=False),
        callbacks=[*callbacks, _FiniteLoss(), _Checkpoints(checkpoint), TQDMProgressBar()],
        enable_checkpointing=False,
        enable_model_summary=False,
    )
    if schedule.steps:
        resume_from = checkpoint if checkpoint.exists() else None
        trainer.fit(module, datamodule=data, ckpt_path=resume_from, weights_only=True)
    bundle.save_weights(name, module.network)
