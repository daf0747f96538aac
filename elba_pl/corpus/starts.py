"""A game's twin at every point where an instance can start, so that no episode replays history."""

from pathlib import Path

import msgspec
import numpy as np

from elba_pl.corpus.replay import open_twin
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Snapshot, Twin
from elba_pl.sim.twin.facts import RoomFacts
from elba_pl.sim.twin.solids import COLUMNS
from elba_pl.teach.game import Game, read_game
from elba_pl.teach.pose import Cell, Pose


class _Start(msgspec.Struct):
    """A `Snapshot` whose objects and solids are places in the pool."""

    objects: list[int]
    solids: dict[int, int]
    pose: Pose
    carried: list[int]
    moved: frozenset[int]


class Starts(msgspec.Struct):
    floor: frozenset[Cell]
    pool: list[bytes]  # few things change from one start to the next
    after: dict[int, _Start]  # by the number of events before it

    def twin(self, game: Game, facts: RoomFacts, events: int) -> Twin:
        start, twin = self.after[events], open_twin(game, facts)
        objects = [msgspec.msgpack.decode(self.pool[place]) for place in start.objects]
        solids = {
            owner: np.frombuffer(self.pool[place], np.float32).reshape(-1, COLUMNS)
            for owner, place in start.solids.items()
        }
        twin.restore(Snapshot(objects, solids, self.floor, start.pose, start.carried, start.moved))
        return twin


def starts_of(game_file: Path, facts: RoomFacts) -> Starts:
    """At the game's beginning, and after each utterance."""
    game = read_game(game_file)
    twin = open_twin(game, facts)
    pool: dict[bytes, int] = {}

    def place(content: bytes) -> int:
        return pool.setdefault(content, len(pool))

    def now() -> _Start:
        objects, solids, _, pose, carried, moved = twin.snapshot()
        return _Start(
            [place(msgspec.msgpack.encode(obj)) for obj in objects],
            {owner: place(parts.tobytes()) for owner, parts in solids.items()},
            pose,
            carried,
            moved,
        )

    after, driver = {0: now()}, Driver(twin)
    for count, event in enumerate(game.events, 1):
        driver.follow(event)
        if event.is_utterance:
            after[count] = now()
    return Starts(twin.snapshot().floor, list(pool), after)
