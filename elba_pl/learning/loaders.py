"""DataLoaders for any number of ranks. Together, the ranks see the batches of one process.

Batches hold examples of like length. E.T.'s frames are memory-mapped, and DAgger's are held
compressed in memory. A frozen ResNet runs once a frame, into a memory-mapped cache of 100 kB a
frame in `paper`. With a GPU, up to four workers a rank make the batches, in pinned memory.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from joblib import cpu_count
from torch import cuda
from torch.utils.data import DataLoader, Dataset, DistributedSampler

from elba_pl.learning import ranks
from elba_pl.learning.batches import batch_stream
from elba_pl.learning.parts import own_part
from elba_pl.storage.errors import ElbaError

T = TypeVar("T")

_MOST_WORKERS = 4


def divisible_batches(lengths: Sequence[int], batch_size: int, seed: int) -> Iterator[list[int]]:
    """`batch_stream`, without a pass's remainder if that would leave some rank with nothing."""
    if (most := min(len(lengths), batch_size)) < (size := ranks.world_size()):
        raise ElbaError(f"{size} ranks cannot share {most} examples. Add games, or use fewer.")
    return (batch for batch in batch_stream(lengths, batch_size, seed) if len(batch) >= size)


def training_loader(
    parts: Sequence[list[T]], collate: Callable[[list[T]], Any], is_heavy: bool
) -> DataLoader[Any]:
    """This rank's `parts`, in order. On a CPU, workers would only take cores from the network."""
    workers = _workers() if is_heavy else 0
    dataset = cast(Dataset[list[T]], parts)
    return DataLoader(
        dataset,
        # All of them. Under any other sampler, a Trainer would deal them out to the ranks again.
        sampler=DistributedSampler(dataset, num_replicas=1, rank=0, shuffle=False),
        batch_size=None,
        collate_fn=collate,
        num_workers=workers,
        pin_memory=is_heavy and cuda.is_available(),
    )


def validation_loader(
    batches: Sequence[list[T]], collate: Callable[[list[T]], Any], is_heavy: bool
) -> DataLoader[Any]:
    """Whole batches are dealt out, as some figures depend on the company of an example.

    A rank that is dealt one fewer gets a None, since DDP needs all ranks to take each step.
    """
    blanks: list[list[T]] = [[]] * (-len(batches) % ranks.world_size())
    own = own_part([*batches, *blanks])
    return training_loader(own, partial(_unless_blank, collate), is_heavy)


def _unless_blank(collate: Callable[[list[T]], Any], batch: list[T]) -> Any:
    return collate(batch) if batch else None


def _workers() -> int:
    gpus = cuda.device_count()
    return min(_MOST_WORKERS, max(1, cpu_count() // gpus - 1)) if gpus else 0
