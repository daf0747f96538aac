"""E.T. as TEACh runs it, with everything worked out again at each step: the baseline."""

from collections.abc import Sequence
from typing import cast

from torch import Tensor

from elba_pl.contracts.timeline import Frames
from elba_pl.paper_agent.actioner.et.incremental import Past, Reading
from elba_pl.paper_agent.actioner.et.inference import ETActioner


class RecomputingActioner(ETActioner):
    """Its states keep the frames' visual features, and nothing that comes after them."""

    def _see(self, frames: Frames) -> tuple[Tensor, Tensor]:
        features = self.network.features(self._tensor(frames))
        return features.flatten(1), self.network.embed(features)[1]

    def _read(self, pasts: Sequence[Past]) -> list[Reading]:
        channels, side = cast(tuple[int, int], self.network.visual.shape)
        readings = []
        for words, features, actions in pasts:
            frames, _ = self.network.embed(features.view(-1, channels, side, side))
            ids = self._tensor([words]), self._tensor([[*actions, 0]])  # none attends to the last
            readings.append(Reading(self.network(ids[0], frames[None], ids[1])[0, -1]))
        return readings
