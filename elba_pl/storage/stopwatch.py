"""Where a command's time goes. A phase's time leaves out that of the phases within it."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

_seconds: dict[str, float] = defaultdict(float)
_open = ["other"]
_since = time.perf_counter()


@contextmanager
def phase(name: str) -> Iterator[None]:
    _charge()
    _open.append(name)
    try:
        yield
    finally:
        _charge()
        _open.pop()


def lap() -> dict[str, float]:
    """Seconds by phase since the last lap."""
    _charge()
    spent = {name: round(seconds, 2) for name, seconds in sorted(_seconds.items())}
    _seconds.clear()
    return spent


def _charge() -> None:
    global _since
    now = time.perf_counter()
    _seconds[_open[-1]] += now - _since
    _since = now
