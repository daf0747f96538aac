"""TEACh's lists of the divided splits: a file name a line."""

import re
from pathlib import Path, PureWindowsPath
from typing import Literal

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.reading import MB, read_text

ListKind = Literal["games", "edh_instances"]

MAX_BYTES = 4 * MB
_NAMES: dict[ListKind, tuple[str, str]] = {
    "games": (r"([\w-]+)(?:\.game)?(?:\.json)?", "<game>.game.json"),
    "edh_instances": (r"([\w-]+\.edh\d+)(?:\.json)?", "<game>.edh<k>.json"),
}


def read_list(path: Path, kind: ListKind, remedy: str) -> set[str]:
    """The ids of its games or instances. Folders before a name and `#` comments are dropped."""
    pattern, form = _NAMES[kind]
    ids = set()
    for number, line in enumerate(read_text(path, MAX_BYTES, remedy).splitlines(), 1):
        for word in line.partition("#")[0].split():
            if not (match := re.fullmatch(pattern, PureWindowsPath(word).name)):
                raise ElbaError(f"{path}: line {number} has {word[:80]!r}, not {form}. {remedy}")
            ids.add(match[1])
    if not ids:
        raise ElbaError(f"{path}: the list is empty. {remedy}")
    return ids
