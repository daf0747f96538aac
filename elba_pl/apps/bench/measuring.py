"""What a benchmark reports, and its timing."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any, NamedTuple

import torch


class Finding(NamedTuple):
    key: str  # in the JSON
    label: str
    value: float
    unit: str = ""

    @property
    def text(self) -> str:
        return f"{self.value:{',.0f' if self.value >= 100 else '.3g'}} {self.unit}".strip()


class Report(NamedTuple):
    caption: str  # what was measured, and on what
    findings: list[Finding]


@contextmanager
def one_thread() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return median(times)
