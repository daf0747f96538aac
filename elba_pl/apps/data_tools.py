"""Checking a dataset folder, and writing its instances as files."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.cutting import CUT_VERSION
from elba_pl.corpus.parallel import map_games
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.atomic import staged
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.dataset import DIVIDED_SPLITS, DatasetFolder
from elba_pl.teach.game import read_game
from elba_pl.teach.instance import INSTANCE_TYPES, Instance, read_instance, write_cut_instance
from elba_pl.teach.progress import Progress, check_progress
from elba_pl.teach.tasks import task_of


class Verdict(NamedTuple):
    """A game's task, checked on its two recorded states."""

    game_id: str
    initial: Progress
    final: Progress


def check_dataset(folder: DatasetFolder) -> Iterator[Verdict | ElbaError]:
    """A verdict for each game, and an error for each bad game, instance file or list."""
    yield from map_games(_check_game, [(path,) for path in folder.game_files()], "Checking")
    for split in folder.folders:
        for benchmark in INSTANCE_TYPES:
            for path in folder.instance_files(split, benchmark):
                try:
                    read_instance(path, benchmark)
                except ElbaError as error:
                    yield error
    for half, whole in DIVIDED_SPLITS.items():
        if whole in folder.folders and (folder.root / "divided_split").exists():
            try:
                folder.game_files(half)
                folder.listed_edh_ids(half)
            except ElbaError as error:
                yield error


def _check_game(path: Path) -> Verdict | ElbaError:
    try:
        game = read_game(path)
        task = task_of(game)
    except ElbaError as error:
        return error
    states = (game.initial_state, game.final_state)
    return Verdict(game.game_id, *(check_progress(task, state.objects) for state in states))


def write_instances(corpus: Corpus, out: Path, unfiltered: bool) -> Iterator[str]:
    """Write every split's EDH and TfD files, and yield a line on each folder."""
    for benchmark in INSTANCE_TYPES:
        if (target := out / f"{benchmark}_instances").exists():
            raise ElbaError(f"{target}: it exists already. Choose another --out, or move it away.")
    for benchmark in INSTANCE_TYPES:
        with staged(out / f"{benchmark}_instances") as draft:
            for split in corpus.folder.folders:
                instances: list[Instance]
                if unfiltered and benchmark == "edh":
                    instances = [
                        c.instance for game in corpus.cut_games(split) for c in game.candidates
                    ]
                    left_out = {}
                else:
                    found = corpus.cut_instances(split, benchmark)
                    instances, left_out = found.instances, found.left_out
                (draft / split).mkdir(parents=True)
                for instance in instances:
                    path = draft / split / f"{instance.instance_id}.json"
                    write_cut_instance(path, instance, twin=TWIN_VERSION, cut=CUT_VERSION)
                counts = f"{len(instances)} written, {len(left_out)} left out"
                yield f"{benchmark}_instances/{split}: {counts}"
