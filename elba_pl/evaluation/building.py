"""`elba_pl.build`: a learned module and its data, for a Trainer of the user's own."""

from pathlib import Path
from typing import Any

from elba_pl.evaluation.default_weights import default_bundle
from elba_pl.evaluation.train import agent_curves
from elba_pl.settings.base import Preset
from elba_pl.settings.presets import amend, configure, refuse_settings
from elba_pl.settings.workspace import open_corpus
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.dataset import DatasetFolder
from elba_pl.training.architectures.base import Job, Sources
from elba_pl.training.architectures.presets import preset_of
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.reference import is_reference, reference_for
from elba_pl.training.config import ALL_MODULES, MODULES, ModuleName, TrainConfig
from elba_pl.training.jobs import NEEDS, build
from elba_pl.training.origin import origin_of
from elba_pl.training.recipes import Training

_GIVEN_ELSEWHERE = {
    **dict.fromkeys(("devices", "nodes", "precision"), "The Trainer decides that."),
    "out": "Give the folder to elba_pl.save.",
}


def build_on(
    name: ModuleName, preset: Preset | None, weights: str | Path | None, settings: dict[str, Any]
) -> Job:
    """Choose the settings and the bundle to build on, and build as `elba train` does."""
    if name not in ALL_MODULES:
        raise ElbaError(f"There is no module {name!r}. Choose {', '.join(ALL_MODULES)}.")
    refuse_settings("build", settings, _GIVEN_ELSEWHERE)
    named = _named_bundle(Path(weights).expanduser()) if weights else None
    config = amend(_defaults(preset, named), settings)
    if config.data:
        DatasetFolder(config.data).check("train")
    corpus = open_corpus(config)
    bundle = named or default_bundle(corpus, config)
    if name in NEEDS and not named and not is_reference(bundle):
        # Its curves are those of the whole agent.
        others = [each for each in MODULES if each != name] if config.curve_episodes else []
        Training(corpus, config, bundle).train_missing(others or NEEDS[name])

    goes_on = named is not None and named.has(name) and "start" not in settings
    reference = reference_for(config.preset) if config.start == "reference" else None
    job = build(name, Sources(corpus, config, bundle), named if goes_on else reference)
    if goes_on and not origin_of(job.module).recipe.started_from:
        raise ElbaError(
            f"{bundle.root}: its {name} has another shape or vocabulary than these settings and "
            'games give. Use those that it was trained with, or pass start="scratch".'
        )
    job.module.curves += agent_curves(config, corpus, bundle, name)
    return job


def _named_bundle(folder: Path) -> Bundle:
    bundle = Bundle.named(folder)
    if not any(map(bundle.has, ALL_MODULES)):
        raise ElbaError(
            f"{folder}: it holds no trained module. Give a folder that `elba train` or "
            "elba_pl.save wrote."
        )
    return bundle


def _defaults(preset: Preset | None, bundle: Bundle | None) -> TrainConfig:
    """Without a preset, a bundle's modules keep the settings that they were trained with."""
    if preset or not bundle:
        return configure(TrainConfig, preset or TrainConfig.preset)
    stored: dict[str, Any] = {
        name: bundle.recipe(name).arguments["config"] for name in ALL_MODULES if bundle.has(name)
    }
    return configure(TrainConfig, preset_of(bundle.root), **stored)
