"""The frame cache: one memory-mapped array a game, rendered by a guided replay."""

from pathlib import Path

import numpy as np

from elba_pl.contracts.timeline import Frames
from elba_pl.corpus.replay import open_game, replay_frames
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.storage.cache import cached_path, is_sound, reading_cached
from elba_pl.teach.game import read_game


class FrameCache:
    """Row t of a game is the view before the Driver's step t; one more row follows the last."""

    def __init__(self, folder: Path, size: int) -> None:
        self.folder = folder
        self.size = size

    def path(self, game_id: str) -> Path:
        return self.folder / f"{game_id}.npy"

    def has(self, game_id: str) -> bool:
        return is_sound(self.path(game_id))

    def store(self, game_id: str, frames: Frames) -> None:
        cached_path(self.path(game_id), lambda draft: np.save(draft, frames))

    def render(self, game_file: Path, facts: RoomFacts) -> None:
        game = read_game(game_file)
        frames = replay_frames(open_game(game, facts), game.events, self.size)
        self.store(game.game_id, np.stack(frames))

    def read(self, game_id: str, start: int, stop: int) -> Frames:
        """A copy of some rows; the file is closed again, so memory stays bounded."""
        with reading_cached(path := self.path(game_id)):
            frames: Frames = np.array(np.load(path, mmap_mode="r")[start:stop])
        assert len(frames) == stop - start, f"{game_id} has fewer steps than its instance"
        return frames
