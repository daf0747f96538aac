"""What a benchmark reports, its timing, and the machine's rates that set a floor."""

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


def flops_a_second(side: int = 1024) -> float:
    matrix = torch.rand(side, side)
    return 2 * side**3 / seconds(lambda: matrix @ matrix, 9)


def bytes_a_second() -> float:
    """Of reading far more than a processor's caches hold."""
    numbers = torch.ones(1 << 26)
    return numbers.nbytes / seconds(numbers.sum, 5)
