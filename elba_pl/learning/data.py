"""The base of the four DataModules."""

from abc import ABC, abstractmethod
from functools import cached_property
from itertools import islice
from typing import Any, Generic, TypeVar, cast

from lightning import LightningDataModule
from torch.utils.data import DataLoader, Dataset

from elba_pl.learning.batches import batch_stream, spread
from elba_pl.learning.config import Schedule
from elba_pl.storage.errors import ElbaError

Example = TypeVar("Example")

TRAIN_SPLIT = "train"
VAL_SPLIT = "divided_val_seen"


class ExampleData(LightningDataModule, ABC, Generic[Example]):
    """An epoch is the next stretch of one endless stream, so resuming changes no batch."""

    def __init__(self, schedule: Schedule) -> None:
        super().__init__()
        self.schedule = schedule

    @abstractmethod
    def examples(self, split: str) -> list[Example]: ...

    def length(self, example: Example) -> int:
        """What batches should be alike in; the same for all means plain shuffling."""
        return 0

    def collate(self, examples: list[Example]) -> Any:
        return examples

    @cached_property
    def train_examples(self) -> list[Example]:
        return self._nonempty(TRAIN_SPLIT)

    @cached_property
    def val_examples(self) -> list[Example]:
        return spread(self._nonempty(VAL_SPLIT), self.schedule.val_examples)

    def train_dataloader(self) -> DataLoader[Any]:
        lengths = [self.length(example) for example in self.train_examples]
        stream = batch_stream(lengths, self.schedule.batch_size, self.schedule.seed)
        done = self.trainer.global_step if self.trainer else 0
        # The last epoch may be shorter. Were it cut off instead, Lightning would not validate it.
        batches = list(
            islice(stream, done, min(done + self.schedule.steps_per_epoch, self.schedule.steps))
        )
        dataset = cast(Dataset[Example], self.train_examples)
        return DataLoader(dataset, batch_sampler=batches, collate_fn=self.collate)

    def val_dataloader(self) -> DataLoader[Any]:
        dataset = cast(Dataset[Example], sorted(self.val_examples, key=self.length))
        return DataLoader(dataset, batch_size=32, collate_fn=self.collate)

    def _nonempty(self, split: str) -> list[Example]:
        if examples := self.examples(split):
            return examples
        raise ElbaError(f"{split} has no examples for {type(self).__name__}. Add games to it.")
