"""The pretrained models that a training needs: which are here, and fetching the rest."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from huggingface_hub import try_to_load_from_cache

from elba_pl.learning.config import RANDOM_BASE
from elba_pl.learning.t5 import TextToText
from elba_pl.paper_agent.evaluator.network import PairScorer
from elba_pl.training.architectures.table import ACTIONERS, PLANNERS
from elba_pl.training.config import TrainConfig

log = logging.getLogger(__name__)


def pretrained_bases(config: TrainConfig) -> list[str]:
    return list(_fetchers(config))


def is_here(base: str) -> bool:
    """Without asking the hub."""
    files = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
    return Path(base).is_dir() or any(
        isinstance(try_to_load_from_cache(base, f), str) for f in files
    )


def fetch_models(config: TrainConfig) -> None:
    """Build each network as training does, so that exactly the files it needs are cached."""
    for fetch in _fetchers(config).values():
        fetch()
    log.info("Ready for HF_HUB_OFFLINE=1: %s", ", ".join(pretrained_bases(config)) or "none needed")


def _fetchers(config: TrainConfig) -> dict[str, Callable[[], object]]:
    """Return each pretrained model's name, with a function that builds a network on it."""
    generator, evaluator = config.generator.model, config.evaluator.model
    fetchers: dict[str, Callable[[], object]] = {
        **PLANNERS[config.planner.architecture].pretrained(config.planner),
        generator.base: partial(TextToText, generator),
        evaluator.base: partial(PairScorer, evaluator, state_width=1),
        **ACTIONERS[config.actioner.architecture].pretrained(config.actioner),
    }
    return {base: fetch for base, fetch in fetchers.items() if base != RANDOM_BASE}
