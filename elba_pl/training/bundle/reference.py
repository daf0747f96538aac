"""The reference weights that ship with the package, and bundles that start from them."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from elba_pl.learning.module import LearnedModule
from elba_pl.settings.base import Preset
from elba_pl.storage.atomic import staged
from elba_pl.training.bundle.bundle import SHIPPED_ROOT, Bundle
from elba_pl.training.bundle.folders import CHECKPOINT, discard, if_free
from elba_pl.training.config import ALL_MODULES, PORTABLE

REFERENCE = Bundle(SHIPPED_ROOT)
SHIPPED: dict[Preset, Bundle] = {"cpu": REFERENCE, "cpu-et": Bundle(SHIPPED_ROOT / "cpu-et")}
_MARK = "copied-from-reference"


def reference_for(preset: Preset) -> Bundle:
    """Return the weights that `--start reference` means under a preset."""
    return SHIPPED.get(preset, REFERENCE)


def source_of(bundle: Bundle, name: str) -> Bundle:
    """Return the bundle to load a module from. One that lacks a portable module borrows ours."""
    return REFERENCE if name in PORTABLE and not bundle.has(name) else bundle


def is_reference(bundle: Bundle) -> bool:
    return any(bundle.root.resolve() == each.root.resolve() for each in SHIPPED.values())


def warm_start(
    reference: Bundle, name: str, module: LearnedModule, depends_on: dict[str, str]
) -> bool:
    """Give a module the reference's weights, if they have its shape and suit its inputs."""
    recipe = reference.recipe(name)
    is_suited = recipe.depends_on == depends_on
    has_same_words = recipe.arguments.get("words") == module.hparams.get("words")
    return is_suited and has_same_words and reference.fill(name, module.network)


def started_from_reference(bundle: Bundle, name: str) -> bool:
    """Return whether a module's training began with shipped weights."""
    start = bundle.recipe(name).started_from
    shipped = (each.weights_hash(name) for each in SHIPPED.values() if each.has(name))
    return start is not None and start in shipped


def is_borrowed(bundle: Bundle, name: str) -> bool:
    return (bundle.root / name / _MARK).exists()


def borrow_missing(preset: Preset, bundle: Bundle, names: Sequence[str] = ALL_MODULES) -> None:
    """Copy the reference's modules that the bundle lacks, if they fit those that it has."""
    copy_missing(reference_for(preset), bundle, names)


def copy_missing(source: Bundle, bundle: Bundle, names: Sequence[str] = ALL_MODULES) -> None:
    """Copy those of a source's modules that the bundle lacks, if they fit those that it has."""
    for name in filter(source.has, names):
        if_free(bundle, name, partial(_copy_module, source, bundle, name))


def _copy_module(source: Bundle, bundle: Bundle, name: str) -> None:
    needs = source.recipe(name).depends_on
    fits = all(bundle.has(n) and bundle.weights_hash(n) == needed for n, needed in needs.items())
    if fits and not (bundle.root / name).exists():
        with staged(bundle.root / name) as draft:
            _copy_files(source.folder(name), draft)
            if is_reference(source):
                (draft / _MARK).touch()


def give_back(bundle: Bundle, name: str) -> None:
    """Remove a copied module, and the copies that were trained on it."""
    for other in reversed(ALL_MODULES):  # so that no copy outlives the one that it depends on
        is_tied = is_borrowed(bundle, other) and name in (other, *bundle.recipe(other).depends_on)
        if is_tied:
            discard(bundle.root / other)


def _copy_files(source: Path, target: Path) -> None:
    """Without their permissions, since an installed package may be read-only."""
    for file in source.rglob("*"):
        if file.is_file() and file.name != CHECKPOINT:
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
