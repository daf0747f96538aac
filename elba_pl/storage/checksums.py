"""Checksums beside cached files, since much damage to a file leaves it readable."""

import zlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from elba_pl.storage.atomic import write_bytes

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
