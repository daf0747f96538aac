"""Text that somebody else saved, read within limits."""

import json
import os
import re
from pathlib import Path

import numpy as np

from elba_pl.storage.errors import ElbaError

MB = 1_000_000
MAX_DEPTH = 64  # of JSON and YAML
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{},"'))
_DEEPER = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # 1 and -1


def check_limit(count: float, limit: int, unit: str) -> None:
    """A ValueError, which a reader or msgspec completes with the file and the place."""
    if count > limit:
        raise ValueError(f"over the limit of {limit:,} {unit} (docs/data.md)")


def read_text(path: Path, max_bytes: int, remedy: str) -> str:
    """UTF-8, or the UTF-16 that Windows' shells write, with or without a byte-order mark."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            check_limit(size, max_bytes, "bytes")
            content = file.read((size or max_bytes) + 1)
        check_limit(len(content), max_bytes, "bytes")
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise ElbaError(f"{path}: {error.strerror}. {remedy}") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ElbaError(f"{path}: line {line} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise ElbaError(f"{path}: {error}. {remedy}") from error


def check_json_shape(text: str, max_values: int) -> None:
    """Before parsing, since a few bytes of JSON can stand for many more in memory."""
    content = text.encode()
    if b"\\" in content:
        content = content.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = content.translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    if len(marks) > max_values:
        check_limit(len(marks) - marks.count(b"]") - marks.count(b"}"), max_values, "values")
    brackets = re.sub(rb'"[^"]*"?', b"", marks).translate(_DEEPER, b",")
    depth = np.frombuffer(brackets, np.int8).cumsum().max(initial=0)
    check_limit(depth, MAX_DEPTH, "levels of nesting")
