"""The bases of the learned modules' DataModules."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Generic, Literal, TypeVar

from lightning import LightningDataModule
from torch.utils.data import DataLoader

from elba_pl.learning import ranks
from elba_pl.learning.batches import chunks, spread
from elba_pl.learning.config import Schedule
from elba_pl.learning.loaders import divisible_batches, training_loader, validation_loader
from elba_pl.learning.pace import Pace, pace_of
from elba_pl.learning.parts import own_part
from elba_pl.storage.errors import ElbaError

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
