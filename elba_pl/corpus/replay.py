"""Guided replay of recorded games: the twin where each instance starts, and the frames."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np

from elba_pl.contracts.timeline import Frames
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Snapshot, Twin
from elba_pl.sim.twin.body import COLUMNS
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.storage.cache import cached_path, is_sound, reading_cached
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.files import REDOWNLOAD
from elba_pl.teach.game import Event, Game, GameSetup, State, read_game
from elba_pl.teach.pose import Cell, Pose


def open_twin(game: GameSetup, facts: RoomFacts) -> Twin:
    """The twin at the game's initial state."""
    if not any(obj["objectType"] == "Floor" for obj in game.initial_state.objects):
        raise ElbaError(f"{game.path}: the initial state has no Floor. {REDOWNLOAD}")
    return Twin(game.initial_state, facts)


def replay_steps(driver: Driver, events: Iterable[Event]) -> Iterator[Event]:
    """Replay events, pausing before each of the Driver's steps."""
    for event in events:
        if event.is_step:
            yield event
        driver.follow(event)


def replay_frames(driver: Driver, events: Iterable[Event], size: int) -> list[Frames]:
    """Replay events, and return the view before each step and the one after the last."""
    frames = [driver.backend.render(size).frame for _ in replay_steps(driver, events)]
    return [*frames, driver.backend.render(size).frame]


STARTS_VERSION = 2  # in each file's name


class _Start(msgspec.Struct):
    """A `Snapshot` whose objects and solids are places in the pool."""

    changed: dict[int, int]  # by index, the objects that are not as the game began
    solids: dict[int, int]
    pose: Pose
    carried: list[int]
    moved: frozenset[int]


class Starts(msgspec.Struct):
    """It holds all that an episode needs of its game, whose JSON is slow to read."""

    setup: tuple[int, list[str], str, State]  # a `GameSetup` without its path
    times: list[float]  # of the game's events
    floor: frozenset[Cell]
    pool: list[bytes]  # few things change from one start to the next
    after: dict[int, _Start]  # by the number of events before it

    def game(self, path: Path) -> GameSetup:
        return GameSetup(path, *self.setup)

    def begins_with(self, history: Sequence[Event]) -> bool:
        """An instance file need not be cut as ours are."""
        return [event.time_start for event in history] == self.times[: len(history)]

    def twin(self, game: GameSetup, facts: RoomFacts, events: int) -> Twin:
        start, twin = self.after[events], open_twin(game, facts)
        changed = {i: msgspec.msgpack.decode(self.pool[at]) for i, at in start.changed.items()}
        objects = list((dict(enumerate(twin.objects)) | changed).values())
        solids = {
            owner: np.frombuffer(self.pool[place], np.float32).reshape(-1, COLUMNS)
            for owner, place in start.solids.items()
        }
        twin.restore(Snapshot(objects, solids, self.floor, start.pose, start.carried, start.moved))
        return twin


class StartRecorder(Driver):
    """Follows a game's events in order, and notes the twin at first and after each utterance."""

    def __init__(self, game: Game, facts: RoomFacts) -> None:
        self._game, self._twin = game, open_twin(game, facts)
        super().__init__(self._twin)
        self._at_first = dict(enumerate(map(msgspec.msgpack.encode, self._twin.objects)))
        self._pool: dict[bytes, int] = {}
        self._followed = 0
        self._after = {0: self._now()}

    def follow(self, event: Event) -> bool:
        is_followed = super().follow(event)
        self._followed += 1
        if event.is_utterance:
            self._after[self._followed] = self._now()
        return is_followed

    def finish(self) -> Starts:
        """Follow the rest of the game, and return all its starts."""
        game = self._game
        for event in game.events[self._followed :]:
            self.follow(event)
        setup = game.task_id, game.task_params, game.room, game.initial_state
        times = [event.time_start for event in game.events]
        return Starts(setup, times, self._twin.snapshot().floor, list(self._pool), self._after)

    def _now(self) -> _Start:
        objects, solids, _, pose, carried, moved = self._twin.snapshot()
        encoded = enumerate(map(msgspec.msgpack.encode, objects))
        return _Start(
            {i: self._pooled(obj) for i, obj in encoded if obj != self._at_first.get(i)},
            {owner: self._pooled(parts.tobytes()) for owner, parts in solids.items()},
            pose,
            carried,
            moved,
        )

    def _pooled(self, content: bytes) -> int:
        return self._pool.setdefault(content, len(self._pool))


def starts_of(game_file: Path, facts: RoomFacts) -> Starts:
    return StartRecorder(read_game(game_file), facts).finish()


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
        frames = replay_frames(Driver(open_twin(game, facts)), game.events, self.size)
        self.store(game.game_id, np.stack(frames))

    def read(self, game_id: str, start: int, stop: int) -> Frames:
        """A copy of some rows; the file is closed again, so memory stays bounded."""
        with reading_cached(path := self.path(game_id)):
            frames: Frames = np.array(np.load(path, mmap_mode="r")[start:stop])
        assert len(frames) == stop - start, f"{game_id} has fewer steps than its instance"
        return frames
