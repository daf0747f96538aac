"""Derived data, built once and kept outside the dataset folder."""

import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock

from elba_pl.storage.atomic import discard_drafts, staged
from elba_pl.storage.checksums import is_sound, write_checksums
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)

T = TypeVar("T")


def cache_root() -> Path:
    """`$ELBA_CACHE`, or `elba` in the user's cache folder."""
    if folder := os.environ.get("ELBA_CACHE"):
        return Path(folder).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "elba"


def cached_path(target: Path, build: Callable[[Path], object]) -> Path:
    """Return `target`, first letting `build` make it at a draft path if missing or damaged."""
    if is_sound(target):
        return target
    with _holding(target):
        if is_sound(target):  # another process has built it meanwhile
            return target
        if target.exists():
            log.warning("%s: it is damaged. Building this cache file again.", target)
        if target.is_dir():
            shutil.rmtree(target)
        discard_drafts(target)
        with staged(target) as draft:
            build(draft)
            write_checksums(draft, target)
    return target


@contextmanager
def _holding(target: Path) -> Iterator[None]:
    with ExitStack() as held:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(target.with_name(f".{target.name}.lock")))
        except OSError as error:
            raise ElbaError(
                f"{target}: it is missing or damaged, and cannot be written ({error.strerror}). "
                "Set ELBA_CACHE to a folder that you can write to."
            ) from error
        yield


@contextmanager
def reading_cached(target: Path) -> Iterator[None]:
    """Name a cached file whose content fails in use, as one without a checksum may."""
    try:
        yield
    except (ValueError, EOFError, msgspec.DecodeError) as error:
        raise ElbaError(f"{target}: it is damaged ({error}). Delete this cache file.") from error


def store_value(target: Path, compute: Callable[[], Any]) -> Path:
    return cached_path(target, lambda draft: draft.write_bytes(msgspec.msgpack.encode(compute())))


def cached_value(target: Path, kind: type[T], compute: Callable[[], Any]) -> T:
    """The value stored at `target`, computed and stored first if it is missing or damaged."""
    try:
        return msgspec.msgpack.decode(store_value(target, compute).read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        log.warning("%s: %s. Building this cache file again.", target, error)
        target.unlink(missing_ok=True)
        return msgspec.msgpack.decode(store_value(target, compute).read_bytes(), type=kind)
