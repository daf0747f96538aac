"""Rollouts under `Trainer.test`."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count, takewhile

from lightning import LightningModule
from torch import nn

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.metrics import official_metrics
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
        engine: Engine,
        networks: Mapping[str, nn.Module],
        on_record: Callable[[EpisodeRecord], None],
    ) -> None:
        super().__init__()
        self.engine = engine
        self.networks = nn.ModuleDict(networks)
        self.on_record = on_record
        self.metrics = official_metrics()

    def test_dataloader(self) -> Iterator[int]:
        """Unsized, since nobody knows how long the episodes will be."""
        return takewhile(lambda _: not self.engine.is_done, count())

    def test_step(self, batch: int, batch_idx: int) -> None:
        records = self.engine.tick()
        for record in records:
            self.on_record(record)
        self.metrics.update(records)

    def on_test_epoch_end(self) -> None:
        if self.metrics["gc"].sums[1] > 0:  # type: ignore[index]
            self.log_dict({name: value.float() for name, value in self.metrics.compute().items()})

    def configure_optimizers(self) -> None:
        raise ElbaError("ELBAInferenceModule is not trainable. Train its parts with `elba train`.")
