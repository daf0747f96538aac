"""Derived data, built once and kept outside the dataset folder."""

import logging
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from filelock import FileLock

from elba_pl.storage.atomic import discard_drafts, staged, write_bytes
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)

T = TypeVar("T")

_CHUNK = 1 << 20


class _Written(NamedTuple):
    checksum: int
    size: int
    mtime_ns: int


def write_checksums(draft: Path, target: Path) -> None:
    """Record the content of the file or folder `draft`, which is about to become `target`."""
    files = filter(Path.is_file, [draft, *draft.rglob("*")])
    sums = {
        str(file.relative_to(draft)): _Written(_checksum(file), *_stamp(file)) for file in files
    }
    write_bytes(_record(target), msgspec.json.encode(sums))


def is_sound(target: Path) -> bool:
    """Return whether a cached file or folder is there, and is as it was written."""
    if not _record(target).exists():
        return target.exists()  # version 0.1.0 wrote no checksums
    try:
        sums = msgspec.json.decode(_record(target).read_bytes(), type=dict[str, _Written])
        return all(_is_as_written(target / name, written) for name, written in sums.items())
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return False


def _is_as_written(file: Path, written: _Written) -> bool:
    """A large file is read only if it has been touched, as frames can take tens of gigabytes."""
    is_untouched = written.size > _CHUNK and _stamp(file) == (written.size, written.mtime_ns)
    return is_untouched or _checksum(file) == written.checksum


def _stamp(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


def _record(target: Path) -> Path:
    return target.with_name(f".{target.name}.crc")


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            total = zlib.crc32(chunk, total)
    return total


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
