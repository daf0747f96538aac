"""Content hashes for cache keys and provenance."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

_DIGITS = 16


def hash_value(*values: object) -> str:
    """Hash JSON-like values, whatever the order of their keys."""
    encoded = msgspec.json.encode(values, order="sorted", enc_hook=str)
    return hashlib.sha256(encoded).hexdigest()[:_DIGITS]


def hash_files(paths: Iterable[Path]) -> str:
    """Hash files by name and content, wherever they lie."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append((path.name, hashlib.file_digest(file, "sha256").hexdigest()))
    return hash_value(sorted(digests))
