"""A frozen ResNet's features of cached frames: computed once, and stored as the frames are."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save
from torch import nn
from tqdm import tqdm

from elba_pl.corpus.frames import FrameCache
from elba_pl.learning import ranks
from elba_pl.learning.ranks import own_part
from elba_pl.paper_agent.actioner.et.vision import FrozenResNet
from elba_pl.storage.cache import cached_path

_FEATURES_VERSION = 1  # raise it when the same weights and frames give other features
_CHUNK = 128  # frames


class FeatureCache(FrameCache):
    """Row t of a game is the (channels, side, side) fp32 feature map of its frame t."""

    def __init__(self, frames: FrameCache, encoder: FrozenResNet) -> None:
        # Within the frames' folder, which is named after their content.
        tensors = {key: tensor.contiguous() for key, tensor in encoder.state_dict().items()}
        weights = hashlib.sha256(save(tensors)).hexdigest()[:16]
        super().__init__(frames.folder / f"features-{_FEATURES_VERSION}-{weights}", frames.size)
        self._frames, self._encoder = frames, encoder
        self._made: set[str] = set()  # so that a file is checked once, and not for each batch

    def fill(self, game_ids: Sequence[str]) -> None:
        """Every rank encodes its part of these games."""
        for game_id in tqdm(own_part(game_ids), "Encoding", unit="game", leave=False, disable=None):
            self._make(game_id)
        ranks.barrier()
        for game_id in game_ids:  # nodes need not share a cache
            self._make(game_id)

    def read(self, game_id: str, start: int, stop: int) -> Any:
        self._make(game_id)
        return super().read(game_id, start, stop)

    def _make(self, game_id: str) -> None:
        if game_id not in self._made:
            cached_path(self.path(game_id), lambda draft: self._encode(game_id, draft))
            self._made.add(game_id)

    def _encode(self, game_id: str, path: Path) -> None:
        encoder = self._encoder.to(device := ranks.own_device()).eval()
        frames = torch.from_numpy(np.load(self._frames.path(game_id)))
        maps = [
            encoder(chunk.to(device).permute(0, 3, 1, 2) / 255).cpu()
            for chunk in frames.split(_CHUNK)
        ]
        np.save(path, torch.cat(maps).contiguous().numpy())


def seen_through(encoder: nn.Module | None, frames: FrameCache) -> FrameCache:
    """The frames' features if the encoder never changes, and else the frames."""
    return FeatureCache(frames, encoder) if isinstance(encoder, FrozenResNet) else frames
