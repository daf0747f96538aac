"""The base of the four DataModules."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Generic, TypeVar

from lightning import LightningDataModule
from torch.utils.data import DataLoader

from elba_pl.learning import ranks
from elba_pl.learning.batches import chunks, spread
from elba_pl.learning.config import Schedule
from elba_pl.learning.loaders import divisible_batches, training_loader, validation_loader
from elba_pl.learning.parts import own_part
from elba_pl.storage.errors import ElbaError

Example = TypeVar("Example")
Source = TypeVar("Source")

TRAIN_SPLIT = "train"
VAL_SPLIT = "divided_val_seen"
_VAL_BATCH = 32


def sources_of(split: str, sources: Sequence[Source]) -> Sequence[Source]:
    """Return the datasets that a split draws on: all for training, the first for the rest."""
    return sources if split == TRAIN_SPLIT else sources[:1]


class ExampleData(LightningDataModule, ABC, Generic[Example]):
    """An epoch is the next stretch of one endless stream, so resuming changes no batch."""

    is_heavy: ClassVar[bool] = False  # whether `collate` is worth worker processes

    def __init__(self, schedule: Schedule) -> None:
        super().__init__()
        self.schedule = schedule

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

    def setup(self, stage: str) -> None:
        """The first rank goes ahead and fills the caches, which the others then only read."""
        ranks.share(lambda: len(self.train_examples) + len(self.val_examples))

    def train_dataloader(self) -> DataLoader[Any]:
        examples, schedule = self.train_examples, self.schedule
        lengths = [self.length(example) for example in examples]
        stream = divisible_batches(lengths, schedule.batch_size, schedule.seed)
        done = self.trainer.global_step if self.trainer else 0
        # The last epoch may be shorter. Were it cut off instead, Lightning would not validate it.
        batches = islice(stream, done, min(done + schedule.steps_per_epoch, schedule.steps))
        parts = [[examples[index] for index in own_part(batch)] for batch in batches]
        return training_loader(parts, self.collate, self.is_heavy)

    def val_dataloader(self) -> DataLoader[Any]:
        batches = chunks(sorted(self.val_examples, key=self.length), _VAL_BATCH)
        return validation_loader(batches, self.collate, self.is_heavy)

    def _nonempty(self, split: str) -> list[Example]:
        if examples := self.examples(split):
            return examples
        raise ElbaError(f"{split} has no examples for {type(self).__name__}. Add games to it.")
