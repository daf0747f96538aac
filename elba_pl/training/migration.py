"""Lets a `cpu-et` training of the first release go on, although that preset has changed since."""

from elba_pl.settings.presets import amend, configure
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.config import ModuleName, TrainConfig

_EVALUATOR_RATE = 2e-4  # for whole layers; the adapters that replaced them need a higher one


def as_begun(config: TrainConfig, bundle: Bundle, name: ModuleName) -> TrainConfig:
    """Return the settings, without what the preset has gained since this module's training began.

    A value that is not the preset's is the user's own, and stays.
    """
    if config.preset != "cpu-et" or not bundle.has_started(name):
        return config
    recipe, usual = bundle.recipe(name), configure(TrainConfig, config.preset).evaluator
    if not recipe.with_synthetic:
        config = amend(config, {"with_synthetic": False})
    if name != "evaluator" or "lora_rank" in recipe.arguments["config"]["model"]:
        return config
    if config.evaluator.model.lora_rank == usual.model.lora_rank:
        config = amend(config, {"evaluator": {"model": {"lora_rank": 0}}})
    if config.evaluator.schedule.learning_rate == usual.schedule.learning_rate:
        config = amend(config, {"evaluator": {"schedule": {"learning_rate": _EVALUATOR_RATE}}})
    return config
