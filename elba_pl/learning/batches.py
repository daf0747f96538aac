"""Which examples go together in a batch."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

IGNORED = -100  # the label that cross-entropy passes over


def chunks(items: Sequence[T], size: int) -> list[list[T]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def spread(items: Sequence[T], limit: int | None) -> list[T]:
    """At most `limit` items, evenly spaced, so that they come from many games."""
    wanted = len(items) if limit is None else min(limit, len(items))
    return [items[index * len(items) // wanted] for index in range(wanted)]


def map_by_length(
    function: Callable[[list[T]], Sequence[R]],
    items: Sequence[T],
    length: Callable[[T], int],
    size: int,
) -> list[R]:
    """Apply a batched function to items of like length, and return results in the items' order."""
    results: dict[int, R] = {}
    for batch in chunks(sorted(range(len(items)), key=lambda i: length(items[i])), size):
        results.update(zip(batch, function([items[i] for i in batch]), strict=True))
    return [results[index] for index in range(len(items))]
