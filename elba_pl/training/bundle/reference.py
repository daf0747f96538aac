"""The reference weights that ship with the package, and bundles that start from them."""

import shutil
from pathlib import Path

import elba_pl
from elba_pl.learning.module import LearnedModule
from elba_pl.storage.atomic import staged
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.folders import discard
from elba_pl.training.config import MODULES

REFERENCE = Bundle(Path(elba_pl.__file__).parent / "weights")
_MARK = "copied-from-reference"


def is_reference(bundle: Bundle) -> bool:
    return bundle.root.resolve() == REFERENCE.root.resolve()


def warm_start(name: str, module: LearnedModule, depends_on: dict[str, str]) -> bool:
    """Give a module the reference's weights, if they have its shape and suit its inputs."""
    return REFERENCE.recipe(name).depends_on == depends_on and REFERENCE.fill(name, module.network)


def is_borrowed(bundle: Bundle, name: str) -> bool:
    return (bundle.root / name / _MARK).exists()


def borrow(bundle: Bundle, name: str) -> None:
    """Copy a module that the bundle lacks, if it fits the modules that the bundle has."""
    needs = REFERENCE.recipe(name).depends_on
    fits = all(bundle.has(n) and bundle.weights_hash(n) == needed for n, needed in needs.items())
    if fits and not (bundle.root / name).exists():
        with staged(bundle.root / name) as draft:
            draft.mkdir()
            for file in filter(Path.is_file, (REFERENCE.root / name).iterdir()):
                shutil.copyfile(file, draft / file.name)
            (draft / _MARK).touch()


def give_back(bundle: Bundle, name: str) -> None:
    """Remove a copied module, and the copies that were trained on it."""
    for other in reversed(MODULES):  # so that no copy outlives the one that it depends on
        is_tied = is_borrowed(bundle, other) and name in (other, *bundle.recipe(other).depends_on)
        if is_tied:
            discard(bundle.root / other)
