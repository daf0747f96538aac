"""Writes that a reader sees whole or not at all."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a free path beside `target`; the file or folder made there becomes `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex[:8]}.{target.name}")
    try:
        yield draft
        if draft.is_file():  # or a power cut could leave the new name on an empty file
            with draft.open("rb") as file:
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        _remove(draft)


def discard_drafts(target: Path) -> None:
    """Remove what killed writers left. Only for one who holds a lock on `target`."""
    for draft in target.parent.glob(f".{'[0-9a-f]' * 8}.{glob.escape(target.name)}"):
        _remove(draft)


def write_bytes(target: Path, content: bytes) -> None:
    with staged(target) as draft:
        draft.write_bytes(content)


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft)
    draft.unlink(missing_ok=True)
