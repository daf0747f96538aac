"""`elba_pl.build` and `elba_pl.save`: a module for a Trainer of the user's own, and its bundle."""

import logging
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from elba_pl.agents import MODULES, train_config
from elba_pl.learning import ranks
from elba_pl.learning.module import LearnedModule
from elba_pl.settings.base import Preset
from elba_pl.settings.presets import refuse_settings
from elba_pl.settings.workspace import open_corpus
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.migrations import can_be_trained, migrated_settings, preset_of_older_module
from elba_pl.training.bundle.bundle import (
    SHIPPED,
    Bundle,
    copy_missing,
    default_bundle,
    holding,
    is_reference,
    reference_for,
    refuse_strays,
    set_aside,
    set_aside_unfit,
)
from elba_pl.training.config import TrainConfig
from elba_pl.training.fit import module_from
from elba_pl.training.job import Job, Origin, Sources, build, origin_of, recipes_of, store
from elba_pl.training.training import Training

log = logging.getLogger(__name__)

_GIVEN_ELSEWHERE = {
    **dict.fromkeys(("devices", "nodes", "precision"), "The Trainer decides that."),
    "out": "Give the folder to elba_pl.save.",
}


def build_on(
    name: str, preset: Preset | None, weights: str | Path | None, settings: dict[str, Any]
) -> Job:
    """Choose the settings and the bundle to build on, and build as `elba train` does."""
    refuse_settings("build", settings, _GIVEN_ELSEWHERE)
    config = train_config(settings | ({"preset": preset} if preset else {}), module=name)
    named = Bundle.named(Path(weights).expanduser(), list(MODULES)) if weights else None
    if named and not preset:  # its modules keep the settings that they were trained with
        held = filter(named.has, config.module_names)
        stored = {each: named.recipe(each).arguments["config"] for each in held}
        config = train_config(settings, migrated_settings(stored), name)
    config.check_data("train")
    corpus, recipes = open_corpus(config), recipes_of(config)
    bundle = named or default_bundle(corpus, config, type(config))
    if name in recipes.needs and not named and not is_reference(bundle):
        # Its curves are those of the whole agent.
        others = [each for each in config.modules if each not in (name, *config.portable)]
        Training(corpus, config, bundle).train_missing(
            others if config.curve_episodes else recipes.needs[name]
        )
    goes_on = named is not None and named.has(name) and "start" not in settings
    reference = reference_for(config) if config.start == "reference" else None
    sources = Sources(corpus, config, bundle)
    job = build(name, sources, named if goes_on else reference)
    if goes_on and not origin_of(job.module).recipe.started_from:
        raise ElbaError(
            f"{bundle.root}: its {name} has another shape or vocabulary than these settings and "
            'games give. Use those that it was trained with, or pass start="scratch".'
        )
    job.module.curves += recipes.agent_curves(name, sources)
    return job


def specialise(module: LearnedModule, subclass: type) -> None:
    """Give a module a user's methods. It stays the same object, since its data may hold it."""
    own = type(module)
    if not isinstance(subclass, type) or subclass.__init__ not in (own.__init__, object.__init__):  # type: ignore[misc]
        raise ElbaError(
            f"subclass is {subclass!r}. Give a class without an __init__: a bundle holds the "
            f"network of a {own.__name__}, whose shape the settings choose."
        )
    bases = (subclass,) if issubclass(subclass, own) else (subclass, own)
    module.__class__ = type(subclass.__name__, bases, {})
    assert module.origin is not None
    module.origin["recipe"]["subclass"] = f"{subclass.__module__}.{subclass.__qualname__}"


def save_bundle(module: object, folder: Path) -> None:
    """Store a module or its checkpoint, and add the others: copied where they fit, or trained."""
    if isinstance(module, str | Path):
        module = module_from(Path(module).expanduser(), _class_of)
    if not isinstance(module, LearnedModule):
        raise ElbaError(
            f"A {type(module).__name__} cannot be saved as a bundle. Give a module from "
            "elba_pl.build, or the path of its checkpoint."
        )
    origin, bundle = origin_of(module), Bundle(folder)
    config = replace(_config_of(origin), out=folder, devices=None, nodes=None)
    base = _base_of(origin, config)
    _check(origin, bundle, base)
    training = Training(open_corpus(config), config, bundle)
    with holding(bundle, origin.name):
        _put(module, origin, bundle)
    if base:
        copy_missing(base, bundle, config.module_names)
    if config.start != "scratch":
        copy_missing(reference_for(config), bundle, config.module_names)
    needed = (name for name in config.modules if name not in config.portable)
    training.train_missing(name for name in needed if can_be_trained(name, folder))
    training.finish()


def _config_of(origin: Origin) -> TrainConfig:
    settings = migrated_settings(origin.settings)
    settings["preset"] = preset_of_older_module(origin.name, settings["preset"])
    config: TrainConfig = train_config({}, settings, origin.name)
    return config


def _class_of(origin: Origin) -> type[LearnedModule]:
    return recipes_of(_config_of(origin)).module_class(origin.name, origin.recipe.arguments)


def _base_of(origin: Origin, config: TrainConfig) -> Bundle | None:
    if origin.built_on is None:
        return SHIPPED.get(config.preset)
    if not Path(origin.built_on).is_dir():
        raise ElbaError(
            f"{origin.built_on}: the {origin.name} was built on this bundle, which is gone. Put "
            "it back, as the other modules come from it."
        )
    return Bundle(Path(origin.built_on))


def _check(origin: Origin, bundle: Bundle, base: Bundle | None) -> None:
    """Find what would stop the saving before anything is written."""
    if ranks.world_size() > 1:
        raise ElbaError(
            "elba_pl.save runs in one process. Save a checkpoint, and pass its path from another "
            "script."
        )
    if is_reference(bundle) or bundle.root.is_file():
        cause = "it is a file" if bundle.root.is_file() else "these are the reference weights"
        raise ElbaError(f"{bundle.root}: {cause}. Save into another folder.")
    refuse_strays(bundle, origin.name)
    for other, needed in origin.recipe.depends_on.items():
        holder = bundle if bundle.has(other) or base is None else base
        if holder.weights_hash(other) != needed:
            raise ElbaError(
                f"{holder.root}: its {other} is not the one that this {origin.name} was trained "
                "on. Save into a new folder, or build it again with these weights."
            )


def _put(module: LearnedModule, origin: Origin, bundle: Bundle) -> None:
    """Store a module. One that is in its place is moved aside, unless it is the same."""
    name = origin.name
    if not (bundle.has(name) and _hash_of(module, name) == bundle.weights_hash(name)):
        if bundle.has_started(name):
            bundle.recipe(name)  # refuses another program's config.json
            moved = set_aside(bundle, name)
            log.warning("%s had another %s. That one is now in %s.", bundle.root, name, moved)
        store(module, bundle)
    for other in bundle.modules():
        set_aside_unfit(bundle, other)


def _hash_of(module: LearnedModule, name: str) -> str:
    with TemporaryDirectory() as scratch:
        store(module, Bundle(Path(scratch)))
        return Bundle(Path(scratch)).weights_hash(name)
