"""Which preset suits an architecture. The command line asks before it imports torch."""

import json
from pathlib import Path

from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.settings.base import DataConfig, Preset
from elba_pl.settings.presets import configure
from elba_pl.training.config import TrainConfig

_FOR_A_LAPTOP: tuple[Preset, ...] = ("cpu", "cpu-et")  # one for each Actioner


def preset_for(architecture: str) -> Preset:
    """Return the default preset of an Actioner's architecture."""
    for preset in _FOR_A_LAPTOP:
        if configure(TrainConfig, preset).actioner.architecture == architecture:
            return preset
    return DataConfig.preset


def preset_of(bundle: Path | None) -> Preset:
    """Return the default preset for a bundle: that of its Actioner, if it has one."""
    if bundle is None:
        return DataConfig.preset
    try:
        recipe = json.loads((bundle / "actioner" / "config.json").read_bytes())
        architecture = recipe["arguments"]["config"].get("architecture")
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return DataConfig.preset  # a damaged file is reported on loading
    return preset_for(architecture or ActionerConfig.architecture)
