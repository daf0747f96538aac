"""Typed JSON files, and the versions of the formats that ELBA stores."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.reading import MB, read_text

T = TypeVar("T")

_MAX_BYTES = 1000 * MB  # metrics.json holds every action of a run

FORMAT_VERSIONS = {
    "instance": 1,
    "weights": 1,
    "checkpoint": 1,
    "run": 1,
    "config": 1,
    "synthetic": 1,
    "replay": 1,
    "verify": 1,
    "thresholds": 1,
    "experiment": 1,
    "reply": 1,
}


def read_json(path: Path, kind: type[T], remedy: str) -> T:
    return parse_json(read_text(path, _MAX_BYTES, remedy), str(path), kind, remedy)


def parse_json(text: str | bytes, name: str, kind: type[T], remedy: str) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ElbaError(f"{name}: {error}. {remedy}") from error


def check_version(path: Path, format_name: str, found: object) -> None:
    known = FORMAT_VERSIONS[format_name]
    if not isinstance(found, int) or not 1 <= found <= known:
        raise ElbaError(
            f"{path}: {format_name} format version is {found!r}, and this release reads up to "
            f"{known}. Upgrade elba_pl, or check that ELBA wrote the file."
        )


def write_versioned(path: Path, format_name: str, content: dict[str, Any]) -> None:
    stamped = {"format_version": FORMAT_VERSIONS[format_name], **content}
    write_bytes(path, msgspec.json.format(msgspec.json.encode(stamped, enc_hook=str)) + b"\n")


def read_versioned(path: Path, format_name: str, remedy: str) -> dict[str, Any]:
    content = read_json(path, dict[str, Any], remedy)
    check_version(path, format_name, content.pop("format_version", None))
    return content


def read_versioned_as(path: Path, format_name: str, kind: type[T], remedy: str) -> T:
    try:
        return msgspec.convert(read_versioned(path, format_name, remedy), kind, str_keys=True)
    except msgspec.ValidationError as error:
        raise ElbaError(f"{path}: {error}. {remedy}") from error
