"""Rollouts under `Trainer.test`."""

import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import count, takewhile

from lightning import LightningModule
from torch import nn

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.isolation import IsolatingEngine
from elba_pl.rollout.metrics import UndefinedMetric, official_metrics
from elba_pl.storage.errors import ElbaError


class ELBAInferenceModule(LightningModule):
    """Each `test_step` is one tick of the engine: one action in every running episode.

    Args:
        engine: Owns the episodes and the agent.
        networks: The agent's networks, for the Trainer to place on its device.
        on_record: Called with each episode as it ends.
    """

    def __init__(
        self,
        engine: Engine | IsolatingEngine,
        networks: Mapping[str, nn.Module],
        on_record: Callable[[EpisodeRecord], None],
    ) -> None:
        super().__init__()
        self.engine = engine
        self.networks = nn.ModuleDict(networks)
        self.on_record = on_record
        self.metrics = official_metrics(across_ranks=True)

    def test_dataloader(self) -> Iterator[int]:
        """Unsized, since nobody knows how long the episodes will be."""
        return takewhile(lambda _: not self.engine.is_done, count())

    def on_test_start(self) -> None:
        # Lightning's handler waits for the other ranks, which are at no such point in a rollout.
        if self.trainer.world_size > 1:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())

    def test_step(self, batch: int, batch_idx: int) -> None:
        records = self.engine.tick()
        for record in records:
            self.on_record(record)
        if records:
            self.metrics.update(records)

    def on_test_epoch_end(self) -> None:
        """The only point at which ranks meet, so their shards may be uneven, or empty."""
        self.metrics.update([])
        with suppress(UndefinedMetric):  # a resumed run's last episodes may have no open goal
            rates = {name: value.float() for name, value in self.metrics.compute().items()}
            self.log_dict(rates, sync_dist=True)

    def configure_optimizers(self) -> None:
        raise ElbaError("ELBAInferenceModule is not trainable. Train its parts with `elba train`.")
