"""One training run, on any number of ranks, and the checkpoints that it writes and resumes from."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import TQDMProgressBar
from lightning.pytorch.plugins.io import TorchCheckpointIO
from lightning.pytorch.utilities.exceptions import SIGTERMException

from elba_pl.learning import ranks
from elba_pl.learning.module import ORIGIN_KEY, LearnedModule, as_config
from elba_pl.learning.precision import Precision, choose_precision
from elba_pl.storage.atomic import staged
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import check_version
from elba_pl.training.board import Board, board_logger
from elba_pl.training.bundle.bundle import CHECKPOINT, Bundle
from elba_pl.training.job import Job, Origin, store

# What torch raises for a cut or foreign file, and what a look into another program's raises.
_UNREADABLE = (pickle.UnpicklingError, RuntimeError, EOFError, OSError, LookupError, TypeError)


class WholeFiles(TorchCheckpointIO):
    """Lightning's own move is not atomic across file systems."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        with staged(Path(path)) as draft:
            super().save_checkpoint(checkpoint, draft, storage_options)


class EachEpoch(Callback):
    def __init__(self, path: Path) -> None:
        self.path = path

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        trainer.save_checkpoint(self.path, weights_only=False)  # with the optimiser's state


@contextmanager
def _opened(path: Path, owner: str, remedy: str) -> Iterator[dict[str, Any]]:
    """Yield a checkpoint, read with no unsafe unpickling. It must be what `owner` says."""
    try:
        checkpoint = torch.load(path, "cpu", weights_only=True)
        check_version(path, "checkpoint", checkpoint["format_version"])
        yield checkpoint
    except (*_UNREADABLE, msgspec.ValidationError) as error:
        raise ElbaError(f"{path}: it is damaged, or is not {owner}. {remedy}") from error


def restore(path: Path, module: LearnedModule) -> int:
    """Give a module the weights of its checkpoint, if it has one, and return the steps taken."""
    if not path.exists():
        return 0
    remedy = f"Move {path.parent} away to start that training again."
    with _opened(path, "this module's checkpoint", remedy) as saved:
        if as_config(saved["hyper_parameters"]["config"], type(module.config)) != module.config:
            raise ElbaError(f"{path}: it is from a training with other settings. {remedy}")
        module.load_state_dict(saved["state_dict"])
        return int(saved["global_step"])


def module_from(path: Path, class_of: Callable[[Origin], type[LearnedModule]]) -> LearnedModule:
    """Return the module that a checkpoint holds, whichever Trainer wrote it."""
    remedy = "Give a .ckpt file of a module from elba_pl.build or `elba train`."
    if not path.is_file():
        raise ElbaError(f"{path}: there is no such file. {remedy}")
    with _opened(path, "of elba_pl", remedy) as saved:
        if saved.get(ORIGIN_KEY) is None:
            raise ElbaError(
                f"{path}: it does not say what its module was built on. If it is an older "
                "`elba train`'s, run that command again to finish its bundle."
            )
        origin = msgspec.convert(saved[ORIGIN_KEY], Origin)
        module = class_of(origin)(**origin.recipe.arguments)
        module.load_state_dict(saved["state_dict"])
    module.origin = saved[ORIGIN_KEY]
    return module


_REMEDY = "Train into a new folder with a lower learning rate."


class _Finite(Callback):
    """Stops all ranks at the same step, and before anything spoilt is saved."""

    def on_before_backward(self, trainer: Trainer, pl_module: LightningModule, loss: Any) -> None:
        if not torch.isfinite(total := ranks.summed(loss)):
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
    options["plugins"].append(WholeFiles())
    accelerator = options["accelerator"]
    trainer = Trainer(
        **options,
        precision=precision or choose_precision(accelerator, job.module.survives_fp16),
        sync_batchnorm=accelerator == "cuda" and ranks.world_size() > 1,  # torch has none for CPUs
        max_steps=schedule.steps,
        max_epochs=-1,
        # A whole validation first gives the Evaluator's curves the figures that it started from.
        num_sanity_val_steps=-1 if folder.name == "evaluator" and not done else 0,
        log_every_n_steps=max(1, min(10, schedule.steps_per_epoch)),
        logger=board_logger(folder, done),
        callbacks=[_Finite(), Board(folder), EachEpoch(folder / CHECKPOINT), TQDMProgressBar()],
        enable_checkpointing=False,
        enable_model_summary=False,
    )
    trainer._signal_connector._sigterm_notifier_fn = _stop  # type: ignore[method-assign,assignment]
    return trainer


def _stop(*_: object) -> NoReturn:
    """Lightning's own handler waits for a round to end, and upsets the ranks with a broadcast."""
    raise SIGTERMException
