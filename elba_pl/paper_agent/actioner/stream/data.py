"""The stream Actioner's examples: the rounds of DAgger so far, one more with each epoch."""

from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from typing import Any

from torch.utils.data import DataLoader

from elba_pl.learning.batches import chunks
from elba_pl.learning.data import ScheduledData, Stage
from elba_pl.learning.loaders import divisible_batches, training_loader, validation_loader
from elba_pl.learning.parts import own_part
from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.actioner.stream.batch import StreamBatch, Variation, stream_batch, varied
from elba_pl.paper_agent.actioner.stream.trajectory import Trajectory
from elba_pl.storage.draws import keyed_random


class StreamData(ScheduledData):
    def __init__(
        self,
        config: ActionerConfig,
        training_round: Callable[[int], list[Trajectory]],
        held_out_round: Callable[[Stage], list[Trajectory]],
    ) -> None:
        """Both play their episodes if need be, and so are called by all ranks at once."""
        super().__init__(config.schedule)
        self.config = config
        self._round, self._held_out_round = cache(training_round), cache(held_out_round)
        # Not a method: a spawned worker is sent it, and the rounds cannot be pickled.
        self._collate = partial(_collate, config.stream.frame_size)

    def train_dataloader(self) -> DataLoader[Any]:
        schedule, pace = self.schedule, self.pace
        epoch = pace.epoch
        rounds = range(1 + epoch if self.config.dagger.episodes else 1)
        examples = [each for index in rounds for each in self._round(index)]
        stream = divisible_batches(
            [len(each.steps) for each in examples],
            schedule.batch_size,
            keyed_random(schedule.seed, "epoch", epoch).getrandbits(32),
        )
        batches = islice(stream, pace.taken, pace.taken + pace.length)
        # Drawn here and for whole batches, so that neither workers nor ranks change a draw.
        rng = keyed_random(schedule.seed, "variations", epoch)
        parts = [own_part([varied(examples[i], rng) for i in batch]) for batch in batches]
        return training_loader(parts, self._collate, is_heavy=True)

    def val_dataloader(self) -> DataLoader[Any]:
        return self._held_out_loader("val")

    def test_dataloader(self) -> DataLoader[Any]:
        return self._held_out_loader("test")

    def _held_out_loader(self, stage: Stage) -> DataLoader[Any]:
        examples = sorted(self._held_out_round(stage), key=lambda each: len(each.steps))
        batches = chunks(list(map(Variation, examples)), self.schedule.batch_size)
        return validation_loader(batches, self._collate, is_heavy=True)


def _collate(frame_size: int, episodes: list[Variation]) -> StreamBatch:
    return stream_batch([each.unpacked(frame_size) for each in episodes])
