"""Derived data, built once and kept outside the dataset folder."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock

from elba_pl.storage.atomic import discard_drafts, staged

log = logging.getLogger(__name__)

T = TypeVar("T")


def cache_root() -> Path:
    """`$ELBA_CACHE`, or `elba` in the user's cache folder."""
    if folder := os.environ.get("ELBA_CACHE"):
        return Path(folder).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "elba"


def cached_path(target: Path, build: Callable[[Path], object]) -> Path:
    """Return `target`, first letting `build` make it at a draft path if it is missing."""
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(f".{target.name}.lock")):
            if not target.exists():  # another process may have built it meanwhile
                discard_drafts(target)
                with staged(target) as draft:
                    build(draft)
    return target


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
