"""What a built module remembers of itself, so that it or its checkpoint can become a bundle."""

from dataclasses import replace
from typing import Any

import msgspec

from elba_pl.learning.module import LearnedModule
from elba_pl.settings.presets import amend
from elba_pl.storage.errors import ElbaError
from elba_pl.training.architectures.base import Sources
from elba_pl.training.bundle.bundle import Bundle, Recipe
from elba_pl.training.bundle.reference import SHIPPED
from elba_pl.training.config import ModuleName, TrainConfig


class Origin(msgspec.Struct):
    """Plain data, which every checkpoint of the module holds too."""

    name: ModuleName
    recipe: Recipe
    settings: dict[str, Any]  # of `TrainConfig`
    built_on: str | None  # a bundle's folder; None for the preset's shipped weights, or for none

    @property
    def config(self) -> TrainConfig:
        return amend(TrainConfig(), self.settings)


def note_origin(module: LearnedModule, name: ModuleName, recipe: Recipe, sources: Sources) -> None:
    """Tell a module what it was built from. Paths are absolute, as it may be saved elsewhere."""
    config, bundle = sources.config, sources.bundle
    config = replace(config, data=config.data and config.data.absolute(), out=None)
    is_own = bundle != SHIPPED.get(config.preset) and bundle.root.is_dir()
    built_on = str(bundle.root.absolute()) if is_own else None
    settings = msgspec.to_builtins(config, enc_hook=str)
    module.origin = msgspec.to_builtins(Origin(name, recipe, settings, built_on))


def origin_of(module: LearnedModule) -> Origin:
    if module.origin is None:
        raise ElbaError(
            f"This {type(module).__name__} does not say what it was built on. Make it with "
            "elba_pl.build."
        )
    return msgspec.convert(module.origin, Origin)


def store(module: LearnedModule, bundle: Bundle) -> None:
    """Write a module's recipe and its weights, in fp32, into its folder of a bundle."""
    origin = origin_of(module)
    if not bundle.has_started(origin.name):  # `elba train` wrote it when it began
        bundle.save_recipe(origin.name, origin.recipe)
    bundle.save_weights(origin.name, module.network.float())
