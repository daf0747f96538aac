"""Checksums beside cached files, since much damage to a file leaves it readable."""

import zlib
from pathlib import Path

import msgspec

from elba_pl.storage.atomic import write_bytes

_CHUNK = 1 << 20


def write_checksums(draft: Path, target: Path) -> None:
    """Record the content of the file or folder `draft`, which is about to become `target`."""
    files = filter(Path.is_file, [draft, *draft.rglob("*")])
    sums = {str(file.relative_to(draft)): _checksum(file) for file in files}
    write_bytes(_record(target), msgspec.json.encode(sums))


def is_sound(target: Path) -> bool:
    """Return whether a cached file or folder is there, and is as it was written."""
    if not _record(target).exists():
        return target.exists()  # version 0.1.0 wrote no checksums
    try:
        sums = msgspec.json.decode(_record(target).read_bytes(), type=dict[str, int])
        return all(_checksum(target / name) == expected for name, expected in sums.items())
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return False


def _record(target: Path) -> Path:
    return target.with_name(f".{target.name}.crc")


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            total = zlib.crc32(chunk, total)
    return total
