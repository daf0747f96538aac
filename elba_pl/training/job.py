"""A module with its data, and the interface behind which an agent makes its own."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import msgspec
import torch
from lightning import Callback, LightningDataModule

from elba_pl.contracts.timeline import FrameKind
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.synthetic.sample import sample_folder
from elba_pl.learning.module import LearnedModule
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.migrations import PRESETS_VERSION
from elba_pl.training.bundle.bundle import SHIPPED, Bundle, Recipe
from elba_pl.training.config import TrainConfig

_SAMPLE_EPOCHS = 3  # more validations would take longer than the training between them


class Job(NamedTuple):
    """A module and its data, ready for a Trainer."""

    module: LearnedModule
    data: LightningDataModule
    frames: FrameKind = "twin"  # the kind that the data holds
    with_synthetic: bool = False  # whether a setting added the sample to real games


@dataclass(frozen=True)
class Sources:
    """What a job is made from.

    Args:
        corpus: The games.
        config: The training's settings, of the agent's own class.
        bundle: Holds the modules that this one reads, as the Evaluator reads the Actioner.
        scratch: A folder for what the training plays, so that it can resume. None keeps nothing.
    """

    corpus: Corpus
    config: Any
    bundle: Bundle
    scratch: Path | None = None

    def corpora(self, with_synthetic: bool = True) -> list[Corpus]:
        """Return the games, and with real ones the synthetic sample, so that weights serve both."""
        if self.corpus.folder.is_synthetic or not with_synthetic:
            return [self.corpus]
        return [self.corpus, Corpus(sample_folder(self.config.sample_games))]


class Recipes(ABC):
    """How an agent's modules are made.

    Attributes:
        needs: For a module, those whose weights it is trained on. It fits no others.
        minutes: For each module, how long the shipped one takes to train on one CPU core.
    """

    needs: ClassVar[Mapping[str, Sequence[str]]] = {}
    minutes: ClassVar[Mapping[str, int]]

    @abstractmethod
    def job(self, name: str, config: Any, sources: Sources) -> Job:
        """Return a new module with its data. `config` is the module's own group of settings."""

    @abstractmethod
    def module_class(self, name: str, arguments: Mapping[str, Any]) -> type[LearnedModule]:
        """Return the LightningModule that a recipe's arguments are for."""

    def agent_curves(self, name: str, sources: Sources) -> list[Callback]:
        """Return the callbacks that play the whole agent while a module trains."""
        return []

    def finish(self, sources: Sources) -> None:  # noqa: B027  (an agent may have nothing to do)
        """Do whatever a bundle needs once its modules are trained."""

    def pretrained(self, config: Any) -> dict[str, Callable[[], object]]:
        """Return the pretrained models that a training needs, each with what fetches it."""
        return {}


def recipes_of(config: TrainConfig) -> Recipes:
    recipes: Recipes = pkgutil.resolve_name(config.recipes)()
    return recipes


class Origin(msgspec.Struct):
    """What a module was built from, so that it or its checkpoint can become a bundle."""

    name: str
    recipe: Recipe
    settings: dict[str, Any]  # of its `TrainConfig`
    built_on: str | None  # a bundle's folder; None for the preset's shipped weights, or for none


def build(name: str, sources: Sources, start: Bundle | None = None) -> Job:
    """Return a new module with its data, ready for any Trainer.

    Args:
        name: Which module.
        sources: Its games, its settings, and the bundle that holds the modules that it needs.
        start: The module takes its weights from this bundle, if they fit.
    """
    config, bundle, corpus = sources.config, sources.bundle, sources.corpus
    recipes, own = recipes_of(config), getattr(config, name)
    if corpus.folder.is_synthetic:
        steps, epochs = own.schedule.sample_steps, min(own.schedule.epochs, _SAMPLE_EPOCHS)
        own = replace(own, schedule=replace(own.schedule, steps=steps, epochs=epochs))
    torch.manual_seed(own.schedule.seed)
    job = recipes.job(name, own, sources)
    depends_on = {other: bundle.weights_hash(other) for other in recipes.needs.get(name, ())}
    recipe = Recipe(
        dict(job.module.hparams),
        corpus.kind,
        corpus.data_hash,
        job.frames,
        depends_on,
        TWIN_VERSION,
        _warm_start(start, name, job.module, depends_on) if start and start.has(name) else None,
        job.with_synthetic,
        PRESETS_VERSION,
    )
    # Paths are absolute, as the module may be saved elsewhere.
    config = replace(config, data=config.data and config.data.absolute(), out=None)
    is_own = bundle != SHIPPED.get(config.preset) and bundle.root.is_dir()
    settings, built_on = msgspec.to_builtins(config, enc_hook=str), str(bundle.root.absolute())
    origin = Origin(name, recipe, settings, built_on if is_own else None)
    job.module.origin = msgspec.to_builtins(origin)
    return job


def _warm_start(start: Bundle, name: str, module: LearnedModule, depends_on: object) -> str | None:
    """Give a module a bundle's weights, and return their hash, if they suit it and its inputs."""
    recipe, words = start.recipe(name), module.hparams.get("words")
    is_suited = recipe.depends_on == depends_on and recipe.arguments.get("words") == words
    return start.weights_hash(name) if is_suited and start.fill(name, module.network) else None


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
