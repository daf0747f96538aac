"""The reference weights that ship with the package, and bundles that start from them."""

import shutil
from collections.abc import Sequence
from functools import partial

from elba_pl.corpus.corpus import Corpus
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import runs_folder
from elba_pl.storage.atomic import staged
from elba_pl.training.bundle.bundle import CHECKPOINT, SHIPPED_ROOT, Bundle, if_free
from elba_pl.training.config import TrainConfig

SHIPPED = {"cpu": Bundle(SHIPPED_ROOT), "cpu-et": Bundle(SHIPPED_ROOT / "cpu-et")}
_MARK = "copied-from-reference"


def reference_for(agent: TrainConfig | type[TrainConfig]) -> Bundle:
    return SHIPPED[agent.shipped]


def source_of(bundle: Bundle, name: str, agent: TrainConfig | type[TrainConfig]) -> Bundle:
    """Return the bundle to load a module from. One that lacks a portable module borrows ours."""
    is_lacking = name in agent.portable and not bundle.has_started(name)
    return reference_for(agent) if is_lacking else bundle


def default_bundle(corpus: Corpus | None, config: DataConfig, agent: type[TrainConfig]) -> Bundle:
    """Return the preset's shipped weights, or the folder that `elba train` writes by default.

    That folder serves a preset that ships no weights. It also serves once it holds an Actioner, so
    that `elba train` and then `elba eval`, with `--preset cpu-et`, evaluate the training.
    """
    is_shipped = config.preset == agent.shipped
    if corpus is None:
        assert is_shipped, f"{config.preset} ships no weights, so it needs games"
        return reference_for(agent)
    own = Bundle(runs_folder(corpus, config))
    own.watch()
    is_trained = "actioner" in agent.module_names and own.has("actioner")
    return reference_for(agent) if is_shipped and not is_trained else own


def is_reference(bundle: Bundle) -> bool:
    return any(bundle.root.resolve() == each.root.resolve() for each in SHIPPED.values())


def started_from_reference(bundle: Bundle, name: str) -> bool:
    """Return whether a module's training began with shipped weights."""
    start = bundle.recipe(name).started_from
    shipped = (each.weights_hash(name) for each in SHIPPED.values() if each.has(name))
    return start is not None and start in shipped


def is_borrowed(bundle: Bundle, name: str) -> bool:
    return (bundle.root / name / _MARK).exists()


def fits(source: Bundle, name: str, bundle: Bundle) -> bool:
    """Return whether a source's module was trained on no other weights than this bundle's."""
    needs = source.recipe(name).depends_on
    return all(bundle.has(n) and bundle.weights_hash(n) == needed for n, needed in needs.items())


def copy_missing(source: Bundle, bundle: Bundle, names: Sequence[str]) -> None:
    """Copy those of a source's modules that the bundle lacks, if they fit those that it has."""
    for name in filter(source.has, names):
        if_free(bundle, name, partial(_copy_module, source))


def _copy_module(source: Bundle, bundle: Bundle, name: str) -> None:
    """Copy it without permissions, as a package may be read-only, and without its training."""
    if not fits(source, name, bundle) or (bundle.root / name).exists():
        return
    with staged(bundle.root / name) as draft:
        for file in (source.root / name).rglob("*"):
            if file.is_file() and file.name != CHECKPOINT and "tfevents" not in file.name:
                copy = draft / file.relative_to(source.root / name)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        if is_reference(source):
            (draft / _MARK).touch()


def give_back(bundle: Bundle, name: str) -> None:
    """Remove a copied module, and the copies that were trained on it."""
    for other in reversed(bundle.modules()):  # so that no copy outlives one that it depends on
        if is_borrowed(bundle, other) and name in (other, *bundle.recipe(other).depends_on):
            # Renamed first, so that a kill cannot leave half of it in its place.
            shutil.rmtree(hidden := bundle.root / f".discarded.{other}", ignore_errors=True)
            shutil.rmtree((bundle.root / other).rename(hidden))
