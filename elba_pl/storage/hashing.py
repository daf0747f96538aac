"""Content hashes for cache keys and provenance, and the random draws that are keyed alike."""

import hashlib
import random
from collections.abc import Iterable
from functools import cache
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


def differing_keys(stored: object, wanted: object) -> list[str]:
    """The dotted keys at which two JSON-like values differ."""
    first, second = (
        msgspec.json.decode(msgspec.json.encode(v, enc_hook=str)) for v in (stored, wanted)
    )

    def walk(a: object, b: object, path: str) -> list[str]:
        if not (isinstance(a, dict) and isinstance(b, dict)):
            return [] if a == b else [path.lstrip(".")]
        return [found for key in a | b for found in walk(a.get(key), b.get(key), f"{path}.{key}")]

    return walk(first, second, "")


_ROOT = Path(__file__).parents[1]
_ONLY_SHOWS = ("apps", "cli", "experiments", "report", "weights")  # they change no episode
_OF_NO_BUNDLE = "weights/*.npz"  # the text encoder and the Commander's parser
_SOURCES = (".py", ".txt", ".yaml")


@cache
def code_hash(*packages: str) -> str:
    """Return the hash of these packages' source. Default: all that can change an episode."""
    acting = [each.name for each in _ROOT.iterdir() if each.name not in _ONLY_SHOWS]
    files = (path for name in packages or acting for path in (_ROOT / name).rglob("*"))
    weights = () if packages else _ROOT.glob(_OF_NO_BUNDLE)
    return hash_files([*(path for path in files if path.suffix in _SOURCES), *weights])


def keyed_random(seed: int | str, *key: str | int) -> random.Random:
    return random.Random(repr((seed, *key)))
