"""A module's folder in a bundle: who may write to it, and what may lie in it."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from elba_pl.learning import ranks
from elba_pl.storage.atomic import discard_drafts
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.bundle import Bundle

log = logging.getLogger(__name__)

CHECKPOINT, ROUNDS_FOLDER = "last.ckpt", "rounds"
_PRODUCTS = (CHECKPOINT, ROUNDS_FOLDER, "model.safetensors")


@contextmanager
def holding(bundle: Bundle, name: str) -> Iterator[None]:
    """The first rank keeps other commands from a module, after waiting for any that has it."""

    def acquire() -> None:
        lock = _lock(bundle, name)
        try:
            held.enter_context(lock.acquire(timeout=0))
        except Timeout:
            log.info("Waiting for another training in %s to end.", bundle.root)
            held.enter_context(lock)

    with ExitStack() as held:
        ranks.share(acquire)
        yield


def if_free(bundle: Bundle, name: str, work: Callable[[], None]) -> None:
    """Change a module's folder, unless another command is training into it."""
    with suppress(Timeout), _lock(bundle, name).acquire(timeout=0):
        work()


def refuse_strays(bundle: Bundle, name: str) -> None:
    """Without its recipe, nothing says which training a checkpoint or a round is from."""
    folder = bundle.root / name
    if not bundle.has_started(name) and (found := [p for p in _PRODUCTS if (folder / p).exists()]):
        raise ElbaError(
            f"{folder}: it holds {found[0]} but no config.json. Choose another --out, or move that "
            "folder away."
        )


def set_aside(bundle: Bundle, name: str) -> Path:
    """Move a module's folder to a free name beside it, and return that."""
    names = (bundle.root / f"earlier-{name}-{number}" for number in count(1))
    return (bundle.root / name).rename(next(path for path in names if not path.exists()))


def set_aside_unfit(bundle: Bundle, name: str) -> None:
    """Move a module out of the way if one that it was trained on has been replaced."""
    needs = bundle.recipe(name).depends_on if bundle.has_started(name) else {}
    for other, needed in needs.items():
        if bundle.has(other) and bundle.weights_hash(other) != needed:
            moved = set_aside(bundle, name)
            log.info("The %s was trained on another %s. It is now in %s.", name, other, moved)
            return


def tidy(bundle: Bundle, name: str) -> None:
    """Remove what a trained module does not need: its rounds, and killed commands' drafts."""
    folder = bundle.root / name
    shutil.rmtree(folder / ROUNDS_FOLDER, ignore_errors=True)
    for product in (CHECKPOINT, "config.json", "model.safetensors", "thresholds.json"):
        discard_drafts(folder / product)


def discard(folder: Path) -> None:
    """Remove a folder in one step, so that a kill cannot leave half of it in its place."""
    hidden = folder.with_name(f".discarded.{folder.name}")
    shutil.rmtree(hidden, ignore_errors=True)
    shutil.rmtree(folder.rename(hidden))


def _lock(bundle: Bundle, name: str) -> BaseFileLock:
    """An Evaluator shares its Actioner's lock, as neither may change under the other."""
    bundle.root.mkdir(parents=True, exist_ok=True)
    return FileLock(bundle.root / f".{'actioner' if name == 'evaluator' else name}.lock")
