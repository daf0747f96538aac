"""The pretrained models that a training needs: which are here, and fetching the rest."""

import logging
from pathlib import Path

from huggingface_hub import try_to_load_from_cache

from elba_pl.training.config import TrainConfig
from elba_pl.training.job import recipes_of

log = logging.getLogger(__name__)


def pretrained_bases(config: TrainConfig) -> list[str]:
    return list(recipes_of(config).pretrained(config))


def is_here(base: str) -> bool:
    """Without asking the hub."""
    files = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
    return Path(base).is_dir() or any(
        isinstance(try_to_load_from_cache(base, f), str) for f in files
    )


def fetch_models(config: TrainConfig) -> None:
    """Build each network as training does, so that exactly the files it needs are cached."""
    for fetch in recipes_of(config).pretrained(config).values():
        fetch()
    log.info("Ready for HF_HUB_OFFLINE=1: %s", ", ".join(pretrained_bases(config)) or "none needed")
