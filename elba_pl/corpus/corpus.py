"""A dataset folder together with everything derived from it, cached by content."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from elba_pl.corpus.atlas import Atlas, build_atlas
from elba_pl.corpus.cutting import CUT_VERSION, CutGame, cut_game
from elba_pl.corpus.exchanges import Exchange, exchanges_of
from elba_pl.corpus.frames import FrameCache
from elba_pl.corpus.parallel import map_games
from elba_pl.corpus.replay import open_twin
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import TWIN_VERSION, Twin
from elba_pl.sim.twin.facts import RoomFacts
from elba_pl.storage.cache import cache_root, cached_value
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_files, hash_value
from elba_pl.teach.dataset import DatasetFolder
from elba_pl.teach.game import Game, game_id_of, read_game
from elba_pl.teach.instance import Benchmark, EdhInstance, Instance, read_instance

InstanceSource = Literal["cut", "official"]

_REMEMBERED_GAMES = 400  # two evaluation splits, for the rows of a table to share; about 1.5 GB


@dataclass(frozen=True)
class InstanceSet:
    instances: list[Instance]
    source: InstanceSource
    left_out: dict[str, str]  # instance id → why


class Corpus:
    def __init__(self, root: Path) -> None:
        self.folder = DatasetFolder(root)
        self.starts = lru_cache(_REMEMBERED_GAMES)(self._starts)

    @property
    def kind(self) -> str:
        return "synthetic" if self.folder.is_synthetic else "TEACh"

    @cached_property
    def data_hash(self) -> str:
        return hash_files(self.folder.game_files())

    @cached_property
    def cache(self) -> Path:
        """The folder for what depends on these games, the atlas, the twin and the cutting rule."""
        return cache_root() / "corpus" / hash_value(self.data_hash, TWIN_VERSION, CUT_VERSION)

    @cached_property
    def atlas(self) -> Atlas:
        files = self.folder.game_files()
        return cached_value(self.cache / "atlas.msgpack", Atlas, lambda: build_atlas(files))

    def twin(self, split: str, game_id: str) -> tuple[Game, Twin]:
        """A game, and the twin at its initial state."""
        game = read_game(self.folder.game_file(split, game_id))
        return game, open_twin(game, self.atlas.facts(game.game_id))

    def open(self, split: str, game_id: str) -> tuple[Game, Driver]:
        game, twin = self.twin(split, game_id)
        return game, Driver(twin)

    def twin_at(self, split: str, instance: Instance) -> Twin:
        """The twin as an instance starts, after its history."""
        history = instance.history if isinstance(instance, EdhInstance) else []
        game, starts = self.starts(split, instance.game_id)
        times = [
            [e.time_start for e in events] for events in (history, game.events[: len(history)])
        ]
        if len(history) in starts and times[0] == times[1]:
            return starts[len(history)].fork()
        twin = starts[0].fork()  # an instance file need not be cut as ours are
        for event in history:
            Driver(twin).follow(event)
        return twin

    def _starts(self, split: str, game_id: str) -> tuple[Game, dict[int, Twin]]:
        """A game, and its twin after each number of events at which an instance can start."""
        game, twin = self.twin(split, game_id)
        driver, now = Driver(twin), twin.fork()
        starts, is_stale = {0: now}, False
        for count, event in enumerate(game.events, 1):
            driver.follow(event)
            is_stale |= event.is_motion or event.is_interaction
            if event.is_utterance:
                now, is_stale = twin.fork() if is_stale else now, False
                starts[count] = now
        return game, starts

    def cut_games(self, split: str) -> list[CutGame]:
        files = self.folder.game_files(split)
        return cached_value(
            self._split_cache(split, "cuts"),
            list[CutGame],
            lambda: list(map_games(cut_game, self._jobs(files), f"Cutting {split}")),
        )

    def instances(
        self, split: str, benchmark: Benchmark = "edh", source: InstanceSource | None = None
    ) -> InstanceSet:
        """The split's instances: from its instance files if it has any, unless `source` says."""
        files = [] if source == "cut" else self.folder.instance_files(split, benchmark)
        if files:
            found = InstanceSet([read_instance(path, benchmark) for path in files], "official", {})
        elif source == "official":
            raise ElbaError(
                f"{self.folder.root}: no {benchmark}_instances/ for {split}. Unpack TEACh's "
                "instance archive there, or pass --instances cut."
            )
        else:
            found = self.cut_instances(split, benchmark)
        if not found.instances:
            raise ElbaError(f"{self.folder.root}: {split} has no instances. Choose another split.")
        return found

    def edh_instances(self, split: str) -> list[EdhInstance]:
        return [each for each in self.instances(split).instances if isinstance(each, EdhInstance)]

    def exchanges(self, split: str) -> list[Exchange]:
        jobs = [(path,) for path in self.folder.game_files(split)]
        return cached_value(
            self._split_cache(split, "exchanges"),
            list[Exchange],
            lambda: [
                e for game in map_games(exchanges_of, jobs, "Finding questions") for e in game
            ],
        )

    def frames(self, split: str, size: int) -> FrameCache:
        """The frame cache, with the split's missing games rendered."""
        frames = FrameCache(self.cache / f"frames-{size}", size)
        files = self.folder.game_files(split)
        missing = [path for path in files if not frames.path(game_id_of(path.name)).exists()]
        list(map_games(frames.render, self._jobs(missing), f"Rendering {split}"))
        return frames

    def cut_instances(self, split: str, benchmark: Benchmark) -> InstanceSet:
        """TEACh's id lists decide which spans are EDH instances; without them, our filter does."""
        if benchmark == "tfd":
            return InstanceSet([game.tfd for game in self.cut_games(split)], "cut", {})
        listed = self.folder.listed_edh_ids(split)
        candidates = {
            c.instance.instance_id: c for g in self.cut_games(split) for c in g.candidates
        }
        wanted = (
            {name for name, c in candidates.items() if c.serves_task} if listed is None else listed
        )
        instances: list[Instance] = []
        left_out = {}
        for name in sorted(wanted):
            if name not in candidates:
                left_out[name] = "its game has no such span"
            elif flaw := candidates[name].flaw:
                left_out[name] = flaw
            else:
                instances.append(candidates[name].instance)
        return InstanceSet(instances, "cut", left_out)

    def _split_cache(self, split: str, what: str) -> Path:
        names = [path.name for path in self.folder.game_files(split)]
        return self.cache / f"{what}-{hash_value(names)}.msgpack"

    def _jobs(self, files: list[Path]) -> list[tuple[Path, RoomFacts]]:
        return [(path, self.atlas.facts(game_id_of(path.name))) for path in files]
