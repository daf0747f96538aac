"""A dataset folder together with everything derived from it, cached by content."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from elba_pl.contracts.goals import Goal
from elba_pl.contracts.timeline import FrameKind, Frames
from elba_pl.corpus.atlas import Atlas, build_atlas
from elba_pl.corpus.cutting import CUT_VERSION, CandidateSpan, CutGame, cut_game, live_instance
from elba_pl.corpus.exchanges import Exchange, exchanges_of
from elba_pl.corpus.parallel import map_games
from elba_pl.corpus.replay import STARTS_VERSION, FrameCache, Starts, open_twin, starts_of
from elba_pl.oracle.goals import true_goal
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import TWIN_VERSION, Twin
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.storage.cache import cache_root, cached_value, reading_cached, store_value
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_files, hash_value
from elba_pl.teach.dataset import DatasetFolder
from elba_pl.teach.game import Game, GameSetup, game_id_of, read_game
from elba_pl.teach.images import END, frame_name, read_frames
from elba_pl.teach.instance import Benchmark, EdhInstance, Instance, is_cut_file, read_instance

T = TypeVar("T")
InstanceSource = Literal["cut", "official"]

_OPEN_GAMES = 4  # a game's instances come one after another
_LARGEST_STORED_FRAME = 128  # beyond it, a split's frames would take tens of gigabytes


@dataclass(frozen=True)
class InstanceSet:
    instances: list[Instance]
    source: str  # cut, official, cut files (those of `elba data cut`), or official and cut files
    left_out: dict[str, str]  # instance id → why


class Corpus:
    def __init__(self, root: Path) -> None:
        self.folder = DatasetFolder(root)
        self._game_with_starts = lru_cache(_OPEN_GAMES)(self._read_with_starts)
        self.cut_instances = lru_cache(1)(self._cut_instances)  # the rows of a table share them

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
        build = partial(build_atlas, self.folder.game_files())
        return cached_value(self.cache / "atlas.msgpack", Atlas, build)

    def twin(self, split: str, game_id: str) -> tuple[Game, Twin]:
        """A game, and the twin at its initial state."""
        game = read_game(self.folder.game_file(split, game_id))
        return game, open_twin(game, self.atlas.facts(game.game_id))

    def open(self, split: str, game_id: str) -> tuple[Game, Driver]:
        game, twin = self.twin(split, game_id)
        return game, Driver(twin)

    def start(self, split: str, instance: Instance) -> tuple[GameSetup, Twin]:
        """An instance's game, and the twin after the instance's history."""
        game, starts = self._game_with_starts(split, instance.game_id)
        history = instance.history
        done = len(history) if len(history) in starts.after and starts.begins_with(history) else 0
        facts = self.atlas.facts(game.game_id)
        with reading_cached(self._starts_file(game.game_id)):
            twin = starts.twin(game, facts, done)
        for event in history[done:]:
            Driver(twin).follow(event)
        return game, twin

    def goal(self, split: str, instance: Instance) -> Goal:
        """What an instance is judged on."""
        return true_goal(instance, self._game_with_starts(split, instance.game_id)[0])

    def twin_at(self, split: str, instance: Instance) -> Twin:
        return self.start(split, instance)[1]

    def history_frames(self, split: str, instance: Instance, size: int) -> Frames | None:
        """The view before each step of the history; None if only a replay can give them."""
        game, starts = self._game_with_starts(split, instance.game_id)
        if not (history := instance.history):
            return np.empty((0, size, size, 3), np.uint8)
        if size > _LARGEST_STORED_FRAME or not starts.begins_with(history):
            return None
        frames = self.frames(split, size, [game.game_id])
        return frames.read(game.game_id, 0, sum(event.is_step for event in history))

    def prepare(self, split: str, game_ids: Collection[str], frame_size: int | None) -> None:
        """Store on all cores what episodes in these games start from."""
        missing = [name for name in game_ids if not self._starts_file(name).exists()]
        jobs = [(self._starts_file(name), self._starts_of(split, name)) for name in missing]
        list(map_games(store_value, jobs, f"Replaying {split}"))
        if frame_size and frame_size <= _LARGEST_STORED_FRAME:
            self.frames(split, frame_size, game_ids)

    def _read_with_starts(self, split: str, game_id: str) -> tuple[GameSetup, Starts]:
        starts = cached_value(self._starts_file(game_id), Starts, self._starts_of(split, game_id))
        return starts.game(self.folder.game_file(split, game_id)), starts

    def _starts_of(self, split: str, game_id: str) -> Callable[[], Starts]:
        return partial(starts_of, self.folder.game_file(split, game_id), self.atlas.facts(game_id))

    def _starts_file(self, game_id: str) -> Path:
        return self.cache / "starts" / f"{game_id}.v{STARTS_VERSION}.msgpack"

    def cut_games(self, split: str) -> Iterator[CutGame]:
        """A game at a time, each from a file of its own, so that a killed preparation resumes."""
        cuts = {}
        for path, facts in self._jobs(self.folder.game_files(split)):
            name = game_id_of(path.name)
            cut = partial(cut_game, path, facts, self._starts_file(name))
            cuts[self.cache / "cuts" / f"{name}.msgpack"] = cut
        missing = [(file, cut) for file, cut in cuts.items() if not file.exists()]
        list(map_games(store_value, missing, f"Cutting {split}"))
        return (cached_value(file, CutGame, cut) for file, cut in cuts.items())

    def instances(
        self, split: str, benchmark: Benchmark = "edh", source: InstanceSource | None = None
    ) -> InstanceSet:
        """The split's instances: from its instance files if it has any, unless `source` says."""
        if benchmark == "live" and source == "official":
            raise ElbaError(
                "--benchmark live is our own, so TEACh has no instances of it. Leave out "
                "--instances, or pass --instances cut."
            )
        is_cut = source == "cut" or benchmark == "live"
        files = [] if is_cut else self.folder.instance_files(split, benchmark)
        if files:
            found = self._read_instances(split, benchmark, files)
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

    def of_games(self, split: str, name: str, kind: Any, work: Callable[[Path], T]) -> list[T]:
        """The `kind` of value that `work` makes of each of a split's games, cached under `name`."""
        files = self.folder.game_files(split)
        file = self.cache / f"{name}-{hash_value([path.name for path in files])}.msgpack"
        find = partial(map_games, work, [(path,) for path in files], f"Finding {name}")
        return cached_value(file, list[kind], lambda: list(find()))

    def exchanges(self, split: str) -> list[Exchange]:
        return list(chain(*self.of_games(split, "questions", list[Exchange], exchanges_of)))

    def near_copies(self, split: str) -> set[str]:
        """The split's games that `train` nearly repeats, so that a model can succeed from memory.

        They share room, task and initial object ids with another game there. An object's id holds
        the place where it started, so equal ids mean an equal layout.
        """
        trained_on: dict[str, set[str]] = defaultdict(set)
        for game_id, set_up in self.of_games("train", "set-ups", tuple[str, str], _set_up):
            trained_on[set_up].add(game_id)
        games = self.of_games(split, "set-ups", tuple[str, str], _set_up)
        return {game_id for game_id, set_up in games if trained_on[set_up] - {game_id}}

    def candidate_spans(self, split: str) -> dict[str, CandidateSpan]:
        """Every span that could be an EDH instance, by its id."""
        return {c.instance.instance_id: c for g in self.cut_games(split) for c in g.candidates}

    def frames(self, split: str, size: int, game_ids: Iterable[str] | None = None) -> FrameCache:
        """The frame cache, with the split's games, or these of them, rendered."""
        frames = FrameCache(self.cache / f"frames-{size}", size)
        if game_ids is None:
            files = self.folder.game_files(split)
        else:
            files = [self.folder.game_file(split, name) for name in game_ids]
        missing = [path for path in files if not frames.has(game_id_of(path.name))]
        list(map_games(frames.render, self._jobs(missing), f"Rendering {split}"))
        return frames

    def _cut_instances(self, split: str, benchmark: Benchmark) -> InstanceSet:
        """TEACh's id lists decide which spans are EDH instances; without them, our filter does."""
        if benchmark == "tfd":
            return InstanceSet([game.tfd for game in self.cut_games(split)], "cut", {})
        if benchmark == "live":
            games = zip(self.cut_games(split), self.folder.game_files(split), strict=True)
            return InstanceSet([live_instance(g.tfd, read_game(p)) for g, p in games], "cut", {})
        listed = self.folder.listed_edh_ids(split)
        candidates = self.candidate_spans(split)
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

    def _read_instances(self, split: str, benchmark: Benchmark, files: list[Path]) -> InstanceSet:
        instances = [read_instance(path, benchmark) for path in files]
        listed = self.folder.listed_edh_ids(split) if benchmark == "edh" else None
        missing = sorted((listed or set()) - {each.instance_id for each in instances})
        left_out = dict.fromkeys(missing, "it has no file")
        orphans = sorted(self.folder.instances_without_games(split, benchmark))
        left_out |= {
            name: "its game is missing" for name in orphans if not listed or name in listed
        }
        if not any(are_cut := list(map(is_cut_file, files))):
            return InstanceSet(instances, "official", left_out)
        source = "cut files" if all(are_cut) else "official and cut files"
        return InstanceSet(instances, source, left_out)

    def _jobs(self, files: list[Path]) -> list[tuple[Path, RoomFacts]]:
        return [(path, self.atlas.facts(game_id_of(path.name))) for path in files]


def _set_up(path: Path) -> tuple[str, str]:
    game = read_game(path)
    object_ids = sorted(obj["objectId"] for obj in game.initial_state.objects)
    return game.game_id, hash_value(game.room, game.task_id, game.task_params, object_ids)


def open_frames(corpus: Corpus, split: str, size: int, kind: FrameKind) -> FrameCache:
    if kind == "twin":
        return corpus.frames(split, size)
    if not corpus.folder.has_images(split):
        raise ElbaError(
            f"{corpus.folder.root}: no images/ for {split}. Fetch them with `elba data download "
            "--archives images`, or pass --frames twin."
        )
    folders = {
        path: corpus.folder.image_folder(split, game_id_of(path.name))
        for path in corpus.folder.game_files(split)
    }
    key = hash_value(corpus.data_hash, size, [_listing(folder) for folder in folders.values()])
    frames = FrameCache(cache_root() / "images" / key, size)
    jobs = [
        (game_file, folder, frames)
        for game_file, folder in folders.items()
        if not frames.has(folder.name)
    ]
    list(map_games(_store, jobs, f"Resizing {split}"))
    return frames


def _listing(folder: Path) -> str:
    """Names and sizes stand for the content, of which a split has tens of gigabytes."""
    frames = folder.glob(frame_name("*"))
    return hash_value(folder.name, sorted((path.name, path.stat().st_size) for path in frames))


def _store(game_file: Path, folder: Path, frames: FrameCache) -> None:
    times = [event.time_start for event in read_game(game_file).events if event.is_step]
    paths = [folder / frame_name(time) for time in times]
    frames.store(folder.name, read_frames([*paths, folder / frame_name(END)], frames.size))
