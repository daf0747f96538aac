"""The files that a command's result rests on, so that it can be shown again while they stand."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from elba_pl.storage.hashing import hash_value

Stamps = dict[str, dict[str, str]]  # by folder and pattern

_stamps: ContextVar[Stamps | None] = ContextVar("stamps", default=None)


@contextmanager
def watching() -> Iterator[Stamps]:
    """Yield the stamps of all that is given to `watch` within the block."""
    stamps: Stamps = {}
    token = _stamps.set(stamps)
    try:
        yield stamps
    finally:
        _stamps.reset(token)


def watch(folder: Path, *patterns: str) -> None:
    """Note the files that match, if any, as they are before they are first read."""
    if (stamps := _stamps.get()) is not None:
        known = stamps.setdefault(str(folder.absolute()), {})
        known |= {each: _stamp(folder, each) for each in patterns if each not in known}


def are_unchanged(stamps: Stamps) -> bool:
    """Return whether no file that matches has come, gone or been touched."""
    return all(
        _stamp(Path(folder), pattern) == stamp
        for folder, patterns in stamps.items()
        for pattern, stamp in patterns.items()
    )


def _stamp(folder: Path, pattern: str) -> str:
    found = {}
    for path in folder.glob(pattern):
        with suppress(FileNotFoundError):  # a link to nothing, or another command's draft
            status = path.stat()
            name = str(path.relative_to(folder))
            found[name] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return hash_value(ascii(sorted(found.items())))
