"""`elba_pl.save`: from one trained module, or its checkpoint, to a bundle that evaluates."""

import logging
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from elba_pl.evaluation.train import train
from elba_pl.learning import ranks
from elba_pl.learning.module import LearnedModule
from elba_pl.settings.workspace import open_corpus
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.folders import holding, refuse_strays, set_aside, set_aside_evaluator
from elba_pl.training.bundle.reference import SHIPPED, borrow_missing, copy_missing, is_reference
from elba_pl.training.config import MODULES
from elba_pl.training.origin import Origin, origin_of, store
from elba_pl.training.recipes import Training

log = logging.getLogger(__name__)


def save_bundle(module: LearnedModule, folder: Path) -> None:
    """Store a module, and add the others: copied where they fit, and otherwise trained."""
    origin, bundle = origin_of(module), Bundle(folder)
    config, base = replace(origin.config, out=folder, devices=None, nodes=None), _base_of(origin)
    _check(origin, bundle, base)
    corpus = open_corpus(config)
    with holding(bundle, origin.name):
        _put(module, origin, bundle)
    if base:
        copy_missing(base, bundle)
    wanted = MODULES if base else config.modules  # what a base does without is not trained
    if config.start == "reference":
        borrow_missing(config.preset, bundle, wanted)
    missing = [name for name in wanted if not bundle.has(name)]
    Training(corpus, config, bundle).announce(missing)
    train(config, missing)  # which also calibrates an Actioner that needs it


def _base_of(origin: Origin) -> Bundle | None:
    if origin.built_on is None:
        return SHIPPED.get(origin.config.preset)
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
    if name == "actioner":
        set_aside_evaluator(bundle)


def _hash_of(module: LearnedModule, name: str) -> str:
    with TemporaryDirectory() as scratch:
        store(module, Bundle(Path(scratch)))
        return Bundle(Path(scratch)).weights_hash(name)
