"""Work over many games, on every core, with a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

T = TypeVar("T")

_WORTH_WORKERS = 64  # fewer jobs finish before worker processes have started


def map_games(work: Callable[..., T], jobs: Sequence[tuple[Any, ...]], label: str) -> Iterator[T]:
    """`work(*job)` for each job, in order."""
    if not jobs:
        return iter(())
    pool = Parallel(n_jobs=-1 if len(jobs) >= _WORTH_WORKERS else 1, return_as="generator")
    results = pool(delayed(work)(*job) for job in jobs)
    return iter(tqdm(results, desc=label, total=len(jobs), unit="game", leave=False, disable=None))
