"""numba's compiler, with a cache that survives a read-only install and damaged files."""

import atexit
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

from elba_pl.storage.cache import cache_root
from elba_pl.storage.errors import warn_once

_CACHED = "*.nb[ic]"  # numba's indices and machine code


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like `njit(cache=True)`, under which division by zero is as in NumPy."""

    def decorate(function: Callable[..., Any]) -> Any:
        config: Any = numba.config  # its settings are made at run time
        usual = config.CACHE_DIR
        for folder in (usual, str(cache_root() / "numba")):
            config.CACHE_DIR = folder
            try:
                dispatcher = numba.njit(cache=True, error_model="numpy", **options)(function)
            except RuntimeError:  # it has found no folder that can be written to
                continue
            finally:
                config.CACHE_DIR = usual
            _guard(Path(dispatcher.stats.cache_path))
            return dispatcher
        warn_once(
            f"Code is compiled anew in each process, as {cache_root()} cannot be written to. Set "
            "ELBA_CACHE to a folder that can."
        )
        return numba.njit(error_model="numpy", **options)(function)

    return decorate


@cache
def _guard(folder: Path) -> None:
    """Drop the files that are not as a process left them, since damaged code would kill this."""
    for file in folder.glob(_CACHED):
        with suppress(FileNotFoundError):  # another process has just dropped it
            if not _seal_of(file).exists():
                file.unlink()
    atexit.register(_seal, folder)


def _seal(folder: Path) -> None:
    for file in folder.glob(_CACHED):
        with suppress(OSError):  # without its seal, it is compiled again
            _seal_of(file).touch()


def _seal_of(file: Path) -> Path:
    """Return the empty file that vouches for this content, by having its checksum as a suffix."""
    return file.with_name(f"{file.name}.{zlib.crc32(file.read_bytes()):08x}")
