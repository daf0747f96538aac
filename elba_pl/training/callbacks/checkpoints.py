"""Lightning checkpoints: written whole after each epoch, and read with no unsafe unpickling."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.plugins.io import TorchCheckpointIO

from elba_pl.learning.module import ORIGIN_KEY, LearnedModule, as_config
from elba_pl.storage.atomic import staged
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import check_version
from elba_pl.training.job import Origin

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


def restore(path: Path, module: LearnedModule) -> int:
    """Give a module the weights of its checkpoint, if it has one, and return the steps taken."""
    if not path.exists():
        return 0
    remedy = f"Move {path.parent} away to start that training again."
    try:
        checkpoint = torch.load(path, "cpu", weights_only=True)
        check_version(path, "checkpoint", checkpoint["format_version"])
        config = as_config(checkpoint["hyper_parameters"]["config"], type(module.config))
        if config != module.config:
            raise ElbaError(f"{path}: it is from a training with other settings. {remedy}")
        module.load_state_dict(checkpoint["state_dict"])
        return int(checkpoint["global_step"])
    except (*_UNREADABLE, msgspec.ValidationError) as error:
        raise ElbaError(
            f"{path}: it is damaged, or is not this module's checkpoint. {remedy}"
        ) from error


def module_from(path: Path, class_of: Callable[[Origin], type[LearnedModule]]) -> LearnedModule:
    """Return the module that a checkpoint holds, whichever Trainer wrote it."""
    remedy = "Give a .ckpt file of a module from elba_pl.build or `elba train`."
    if not path.is_file():
        raise ElbaError(f"{path}: there is no such file. {remedy}")
    try:
        checkpoint = torch.load(path, "cpu", weights_only=True)
        check_version(path, "checkpoint", checkpoint["format_version"])
        if checkpoint.get(ORIGIN_KEY) is None:
            raise ElbaError(
                f"{path}: it does not say what its module was built on. If it is an older "
                "`elba train`'s, run that command again to finish its bundle."
            )
        origin = msgspec.convert(checkpoint[ORIGIN_KEY], Origin)
        module = class_of(origin)(**origin.recipe.arguments)
        module.load_state_dict(checkpoint["state_dict"])
    except (*_UNREADABLE, msgspec.ValidationError) as error:
        raise ElbaError(f"{path}: it is damaged, or is not of elba_pl. {remedy}") from error
    module.origin = checkpoint[ORIGIN_KEY]
    return module
