"""The bases of the learned modules' DataModules, and their DataLoaders for any number of ranks.

Batches hold examples of like length. E.T.'s frames are memory-mapped, and DAgger's are held
compressed in memory. A frozen ResNet runs once a frame, into a memory-mapped cache of 100 kB a
frame in `paper`. With a GPU, up to four workers a rank make the batches, in pinned memory.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any, ClassVar, Generic, Literal, TypeVar, cast

from joblib import cpu_count
from lightning import LightningDataModule
from torch import cuda
from torch.utils.data import DataLoader, Dataset, DistributedSampler

from elba_pl.learning import ranks
from elba_pl.learning.batches import batch_stream, chunks, spread
from elba_pl.learning.config import Schedule
from elba_pl.learning.pace import Pace, pace_of
from elba_pl.learning.ranks import own_part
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


Example = TypeVar("Example")
Source = TypeVar("Source")

TRAIN_SPLIT = "train"
VAL_SPLIT = "divided_val_seen"
TEST_SPLIT = "divided_test_seen"  # the other half of valid_seen, which no training looks at
Stage = Literal["val", "test"]
HELD_OUT: dict[Stage, str] = {"val": VAL_SPLIT, "test": TEST_SPLIT}
_VAL_BATCH = 32


def sources_of(split: str, sources: Sequence[Source]) -> Sequence[Source]:
    """Return the datasets that a split draws on: all for training, the first for the rest."""
    return sources if split == TRAIN_SPLIT else sources[:1]


class ScheduledData(LightningDataModule):
    """Data of which each epoch is new, and as long as the schedule says."""

    def __init__(self, schedule: Schedule) -> None:
        super().__init__()
        self.schedule = schedule

    @property
    def pace(self) -> Pace:
        return pace_of(self.schedule, self.trainer)

    def setup(self, stage: str) -> None:
        if stage == "fit" and self.trainer:  # or it would repeat the first epoch's batches
            self.trainer.reload_dataloaders_every_n_epochs = 1  # type: ignore[attr-defined]


class ExampleData(ScheduledData, ABC, Generic[Example]):
    """An epoch is the next stretch of one endless stream, so resuming changes no batch."""

    is_heavy: ClassVar[bool] = False  # whether `collate` is worth worker processes

    @abstractmethod
    def examples(self, split: str) -> list[Example]: ...

    def length(self, example: Example) -> int:
        """What batches should be alike in; the same for all means plain shuffling."""
        return 0

    @staticmethod
    def collate(examples: list[Example]) -> Any:
        """Make a batch. Static, or a spawned worker would be sent the corpus and the Trainer."""
        return examples

    @cached_property
    def train_examples(self) -> list[Example]:
        return self._nonempty(TRAIN_SPLIT)

    @cached_property
    def val_examples(self) -> list[Example]:
        return spread(self._nonempty(VAL_SPLIT), self.schedule.val_examples)

    @cached_property
    def test_examples(self) -> list[Example]:
        return spread(self._nonempty(TEST_SPLIT), self.schedule.val_examples)

    def examples_for(self, stage: str) -> list[list[Example]]:
        """Return the sets of examples that one of Lightning's stages reads."""
        if stage == "fit":
            return [self.train_examples, self.val_examples]
        return [self.test_examples if stage == "test" else self.val_examples]

    def setup(self, stage: str) -> None:
        """The first rank goes ahead and fills the caches, which the others then only read."""
        super().setup(stage)
        ranks.share(lambda: len(self.examples_for(stage)))

    def train_dataloader(self) -> DataLoader[Any]:
        examples, pace = self.train_examples, self.pace
        lengths = [self.length(example) for example in examples]
        stream = divisible_batches(lengths, self.schedule.batch_size, self.schedule.seed)
        start = pace.epoch_start + pace.taken
        batches = islice(stream, start, start + pace.length)
        parts = [[examples[index] for index in own_part(batch)] for batch in batches]
        return training_loader(parts, self.collate, self.is_heavy)

    def val_dataloader(self) -> DataLoader[Any]:
        return self._held_out_loader(self.val_examples)

    def test_dataloader(self) -> DataLoader[Any]:
        return self._held_out_loader(self.test_examples)

    def _held_out_loader(self, examples: list[Example]) -> DataLoader[Any]:
        batches = chunks(sorted(examples, key=self.length), _VAL_BATCH)
        return validation_loader(batches, self.collate, self.is_heavy)

    def _nonempty(self, split: str) -> list[Example]:
        if examples := self.examples(split):
            return examples
        raise ElbaError(f"{split} has no examples for {type(self).__name__}. Add games to it.")
