"""Reading TEACh's JSON files, within limits far above the real data's (docs/data.md).

A file may be UTF-8 or UTF-16, with a byte-order mark, any line ends and any key order.

The largest of 2,150 released games has 1.2 MB, under 70,000 JSON values, 240 objects in a state,
1,287 events, 139 utterances and 3,196 characters of dialogue, and no coordinate reaches 25 m.
Every hundredth game was checked for nesting, and the deepest has 13 levels.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.reading import MB, check_json_shape, check_limit, read_text

T = TypeVar("T")

REDOWNLOAD = "Restore the file from its archive."

MAX_BYTES = 32 * MB
MAX_VALUES = 1_000_000
MAX_OBJECTS = 2_000
MAX_EVENTS = 20_000
MAX_UTTERANCES = 2_000
MAX_DIALOGUE = 50_000  # characters
MAX_METRES = 50  # the twin maps every cell of a room


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Complete a ValueError about a file's content with its name and the remedy."""
    try:
        yield
    except ValueError as error:
        raise ElbaError(f"{path}: {error}. {REDOWNLOAD}") from error


def read_teach_file(path: Path, kind: type[T]) -> T:
    text = read_text(path, MAX_BYTES, REDOWNLOAD)
    with blaming(path):
        check_json_shape(text, MAX_VALUES)
        try:
            return msgspec.json.decode(text, type=kind)
        except msgspec.DecodeError as error:
            if not (place := re.search(r"\(byte (\d+)\)", str(error))):
                raise
            before, rest = text.encode()[: int(place[1])], text.encode()[int(place[1]) :]
            line, near = before.count(b"\n") + 1, rest[:12].decode(errors="ignore")
            raise ValueError(f"line {line}, at {near!r}: {error}") from error


def looks_whole(path: Path) -> bool:
    """A glance at the size and the last bytes, quick enough for every file of a dataset."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 16))
        return size <= MAX_BYTES and file.read().rstrip(b" \r\n\0").endswith(b"}")


def check_dialogue(utterances: Sequence[str]) -> None:
    check_limit(len(utterances), MAX_UTTERANCES, "utterances")
    check_limit(sum(map(len, utterances)), MAX_DIALOGUE, "characters of dialogue")
