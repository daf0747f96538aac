"""The bases of the learned modules' DataModules, and their DataLoaders for any number of ranks.

Batches hold examples of like length. E.T.'s frames are memory-mapped, and DAgger's are held
compressed in memory. A frozen ResNet runs once a frame, into a memory-mapped cache of 100 kB a
frame in `paper`. With a GPU, up to four workers a rank make the batches, in pinned memory.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import count, islice
from typing import Any, ClassVar, Generic, Literal, TypeVar

from joblib import cpu_count
from lightning import LightningDataModule
from torch import cuda
from torch.utils.data import DataLoader, DistributedSampler

from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.batches import chunks, spread
from elba_pl.learning.config import Schedule
from elba_pl.learning.module import Pace, pace_of
from elba_pl.learning.ranks import own_part
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import keyed_random

Example = TypeVar("Example")

TRAIN_SPLIT = "train"
VAL_SPLIT = "divided_val_seen"
TEST_SPLIT = "divided_test_seen"  # the other half of valid_seen, which no training looks at
Stage = Literal["val", "test"]
HELD_OUT: dict[Stage, str] = {"val": VAL_SPLIT, "test": TEST_SPLIT}
_VAL_BATCH = 32
_BATCHES_A_BUCKET = 32
_MOST_WORKERS = 4


def batch_stream(lengths: Sequence[int], batch_size: int, seed: int) -> Iterator[list[int]]:
    """Yield shuffled batches of indices without end, alike in length so that little is padding.

    A pass's remainder is left out if it would leave some rank with nothing.
    """
    if (most := min(len(lengths), batch_size)) < (size := ranks.world_size()):
        raise ElbaError(f"{size} ranks cannot share {most} examples. Add games, or use fewer.")
    for turn in count():
        draw = keyed_random(seed, "batches", turn)
        order = draw.sample(range(len(lengths)), len(lengths))
        batches = [
            batch
            for bucket in chunks(order, batch_size * _BATCHES_A_BUCKET)
            for batch in chunks(sorted(bucket, key=lengths.__getitem__), batch_size)
        ]
        draw.shuffle(batches)
        yield from (batch for batch in batches if len(batch) >= size)


def sources_of(split: str, corpora: Sequence[Corpus]) -> Sequence[Corpus]:
    """Return the datasets that a split draws on: all for training, the first for the rest."""
    return corpora if split == TRAIN_SPLIT else corpora[:1]


def _unless_blank(collate: Callable[[list[Any]], Any], part: list[Any]) -> Any:
    return collate(part) if part else None


def _workers() -> int:
    """On a CPU, workers would only take cores from the network."""
    gpus = cuda.device_count()
    return min(_MOST_WORKERS, max(1, cpu_count() // gpus - 1)) if gpus else 0


class ScheduledData(LightningDataModule, ABC):
    """Data of which each epoch is new, and as long as the schedule says."""

    is_heavy: ClassVar[bool] = False  # whether `collate` is worth worker processes

    def __init__(self, schedule: Schedule) -> None:
        super().__init__()
        self.schedule = schedule

    @abstractmethod
    def epoch_batches(self, pace: Pace) -> Iterable[list[Any]]:
        """Return what is left of the present epoch, as one process would take it."""

    @abstractmethod
    def held_out_batches(self, stage: Stage) -> list[list[Any]]: ...

    @staticmethod
    def collate(examples: list[Any]) -> Any:
        """Make a batch. Static, or a spawned worker would be sent the corpus and the Trainer."""
        return examples

    def setup(self, stage: str) -> None:
        if stage == "fit" and self.trainer:  # or it would repeat the first epoch's batches
            self.trainer.reload_dataloaders_every_n_epochs = 1  # type: ignore[attr-defined]

    def train_dataloader(self) -> DataLoader[Any]:
        batches = self.epoch_batches(pace_of(self.schedule, self.trainer))
        return self._loader(list(map(own_part, batches)))

    def val_dataloader(self) -> DataLoader[Any]:
        return self._held_out_loader("val")

    def test_dataloader(self) -> DataLoader[Any]:
        return self._held_out_loader("test")

    def _held_out_loader(self, stage: Stage) -> DataLoader[Any]:
        """Whole batches are dealt out, as some figures depend on the company of an example.

        A rank that is dealt one fewer gets a None, since DDP needs all ranks to take each step.
        """
        batches = self.held_out_batches(stage)
        return self._loader(own_part(batches + [[]] * (-len(batches) % ranks.world_size())))

    def _loader(self, parts: Any) -> DataLoader[Any]:
        return DataLoader(
            parts,
            # All of them. Under any other sampler, a Trainer would deal them to the ranks again.
            sampler=DistributedSampler(parts, num_replicas=1, rank=0, shuffle=False),
            batch_size=None,
            collate_fn=partial(_unless_blank, self.collate),
            num_workers=_workers() if self.is_heavy else 0,
            pin_memory=self.is_heavy and cuda.is_available(),
        )


class ExampleData(ScheduledData, Generic[Example]):
    """An epoch is the next stretch of one endless stream, so resuming changes no batch."""

    @abstractmethod
    def examples(self, split: str) -> list[Example]: ...

    def length(self, example: Example) -> int:
        """What batches should be alike in; the same for all means plain shuffling."""
        return 0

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

    def epoch_batches(self, pace: Pace) -> Iterable[list[Example]]:
        examples, start = self.train_examples, pace.epoch_start + pace.taken
        lengths = [self.length(example) for example in examples]
        stream = batch_stream(lengths, self.schedule.batch_size, self.schedule.seed)
        return ([examples[i] for i in each] for each in islice(stream, start, start + pace.length))

    def held_out_batches(self, stage: Stage) -> list[list[Example]]:
        (examples,) = self.examples_for(stage)
        return chunks(sorted(examples, key=self.length), _VAL_BATCH)

    def _nonempty(self, split: str) -> list[Example]:
        if examples := self.examples(split):
            return examples
        raise ElbaError(f"{split} has no examples for {type(self).__name__}. Add games to it.")


class CorpusData(ExampleData[Example]):
    """The examples of some corpora, for a module with this config. Only the first validates."""

    def __init__(self, corpora: Sequence[Corpus], config: Any) -> None:
        super().__init__(config.schedule)
        self.corpora, self.config = corpora, config

    @abstractmethod
    def examples_in(self, corpus: Corpus, split: str) -> Iterable[Example]: ...

    def examples(self, split: str) -> list[Example]:
        corpora = sources_of(split, self.corpora)
        return [each for corpus in corpora for each in self.examples_in(corpus, split)]
