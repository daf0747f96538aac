"""The stream Actioner's examples: the rounds of DAgger so far, one more with each epoch."""

import random
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, cast

from lightning import LightningDataModule
from torch.utils.data import DataLoader, Dataset

from elba_pl.actioner.config import ActionerConfig
from elba_pl.actioner.stream.batch import StreamBatch, stream_batch, varied
from elba_pl.actioner.stream.trajectory import Trajectory, read_trajectories, unpack_views
from elba_pl.contracts.draws import keyed_random
from elba_pl.learning.batches import batch_stream


class StreamData(LightningDataModule):
    def __init__(
        self,
        config: ActionerConfig,
        round_file: Callable[[int], Path],
        val_file: Callable[[], Path],
    ) -> None:
        """Both give files of trajectories, and play them first if need be."""
        super().__init__()
        self.config = config
        self._round = cache(lambda index: read_trajectories(round_file(index)))
        self._val_file = val_file

    def train_dataloader(self) -> DataLoader[Any]:
        schedule, done = self.config.schedule, self.trainer.global_step if self.trainer else 0
        epoch = done // schedule.steps_per_epoch
        rounds = range(1 + epoch if self.config.dagger.episodes else 1)
        examples = [each for index in rounds for each in self._round(index)]
        stream = batch_stream(
            [len(each.steps) for each in examples],
            schedule.batch_size,
            keyed_random(schedule.seed, "epoch", epoch).getrandbits(32),
        )
        batches = list(islice(stream, min(schedule.steps_per_epoch, schedule.steps - done)))
        collate = partial(self._collate, keyed_random(schedule.seed, "variations", epoch))
        dataset = cast(Dataset[Trajectory], examples)
        return DataLoader(dataset, batch_sampler=batches, collate_fn=collate)

    def val_dataloader(self) -> DataLoader[Any]:
        size = self.config.stream.frame_size
        examples = sorted(read_trajectories(self._val_file()), key=lambda each: len(each.steps))
        return DataLoader(
            cast(Dataset[Trajectory], examples),
            batch_size=self.config.schedule.batch_size,
            collate_fn=lambda batch: stream_batch(
                [(t, unpack_views(t.steps, size)) for t in batch]
            ),
        )

    def _collate(self, chance: random.Random, examples: list[Trajectory]) -> StreamBatch:
        size = self.config.stream.frame_size
        return stream_batch([varied(each, size, chance) for each in examples])
