"""numba's compiler, with a cache that survives a read-only install and damaged files."""

import logging
import pickle
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import njit
from numba.core import caching, serialize

from elba_pl.storage.cache import cache_root

log = logging.getLogger(__name__)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like `njit(cache=True)`, under which division by zero is as in NumPy."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = njit(error_model="numpy", **options)(function)
        try:
            dispatcher._cache = _Cache(function)  # as `cache=True` does with numba's own class
        except RuntimeError:  # no locator has a folder that can be written to
            _warn_once()
        return dispatcher

    return decorate


class _UnderCacheRoot(caching._SourceFileBackedLocatorMixin, caching._CacheLocator):
    def __init__(self, function: Any, file: str) -> None:
        self._py_file, self._lineno = file, function.__code__.co_firstlineno

    def get_cache_path(self) -> str:
        return str(cache_root() / "numba" / self.get_suitable_cache_subpath(self._py_file))


class _CheckedCode(caching.CompileResultCacheImpl):
    """Machine code with a checksum, since running damaged code would kill the process."""

    _locator_classes = [*caching.CompileResultCacheImpl._locator_classes, _UnderCacheRoot]

    def reduce(self, result: Any) -> tuple[bytes, int]:
        content = serialize.dumps(super().reduce(result))
        return content, zlib.crc32(content)

    def rebuild(self, context: Any, payload: tuple[bytes, int]) -> Any:
        content, checksum = payload
        if zlib.crc32(content) != checksum:
            raise ValueError("its checksum differs")
        return super().rebuild(context, pickle.loads(content))


class _Cache(caching.FunctionCache):
    _impl_class = _CheckedCode

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception as error:  # a damaged pickle may raise anything
            log.warning("%s: a file is damaged (%s). Compiling it again.", self.cache_path, error)
            self.flush()
            return None


@cache
def _warn_once() -> None:
    log.warning(
        "Code is compiled anew in each process, as %s cannot be written to. Set "
        "ELBA_CACHE to a folder that can.",
        cache_root(),
    )
