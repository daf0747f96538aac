"""The pretrained models that a training needs: which are here, and fetching the rest."""

import logging
from pathlib import Path

from huggingface_hub import try_to_load_from_cache

from elba_pl.actioner.et.vision import visual_encoder
from elba_pl.learning.config import RANDOM_BASE
from elba_pl.learning.t5 import TextToText
from elba_pl.qa_evaluator.module import EvaluatorModule
from elba_pl.training.config import TrainConfig

log = logging.getLogger(__name__)


def pretrained_bases(config: TrainConfig) -> list[str]:
    actioner = config.actioner.model
    bases = [module.model.base for module in (config.generator, config.evaluator)]
    bases = [config.planner.model.base] * (config.planner.architecture == "t5") + bases
    bases += [actioner.resnet_base] * (actioner.visual_encoder == "resnet")
    return [base for base in dict.fromkeys(bases) if base != RANDOM_BASE]


def is_here(base: str) -> bool:
    """Without asking the hub."""
    files = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
    return Path(base).is_dir() or any(
        isinstance(try_to_load_from_cache(base, f), str) for f in files
    )


def fetch_models(config: TrainConfig) -> None:
    """Build each network as training does, so that exactly the files it needs are cached."""
    visual_encoder(config.actioner.model)
    if config.planner.architecture == "t5":
        TextToText(config.planner.model)
    TextToText(config.generator.model)
    EvaluatorModule(config.evaluator, config.actioner.model.width)
    log.info("Ready for HF_HUB_OFFLINE=1: %s", ", ".join(pretrained_bases(config)) or "none needed")
