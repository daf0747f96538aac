"""Episodes from a corpus, and which rank runs which."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from elba_pl.contracts.timeline import NO_FRAMES
from elba_pl.corpus.corpus import Corpus
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.rules import Rules
from elba_pl.sim.driver import Driver
from elba_pl.sim.thor.backend import ThorDriver
from elba_pl.sim.thor.unity import Unity
from elba_pl.storage.stopwatch import phase
from elba_pl.teach.dataset import DatasetFolder
from elba_pl.teach.game import read_game
from elba_pl.teach.images import frame_name, read_frames
from elba_pl.teach.instance import Instance


def shard(instances: Sequence[Instance], rank: int, ranks: int) -> list[Instance]:
    """A game's instances stay together, as they share its file and much of their dialogue."""
    loads, owners = [0] * ranks, {}
    for game_id, count in Counter(each.game_id for each in instances).most_common():
        owners[game_id] = lightest = loads.index(min(loads))
        loads[lightest] += count
    return [each for each in instances if owners[each.game_id] == rank]


def open_episodes(
    corpus: Corpus, split: str, instances: Iterable[Instance], rules: Rules
) -> Iterator[Episode]:
    """Lazily, so that only running and queued episodes hold a world."""
    for instance in instances:
        with phase("starts"):
            episode = _open_in_twin(corpus, split, instance, rules)
        yield episode


def _open_in_twin(corpus: Corpus, split: str, instance: Instance, rules: Rules) -> Episode:
    if rules.is_stored:
        size = rules.history_frame_size
        frames = corpus.history_frames(split, instance, size) if size else NO_FRAMES
        if frames is not None:
            game, twin = corpus.start(split, instance)
            return Episode(instance, game, Driver(twin), rules, frames, is_replayed=True)
    return Episode(instance, *corpus.open(split, instance.game_id), rules)


def open_in_unity(
    folder: DatasetFolder,
    split: str,
    rules: Rules,
    official_images: bool,
    instance: Instance,
    unity: Unity,
) -> Episode:
    """The history's views are TEACh's images or those of Unity's replay."""
    game = read_game(folder.game_file(split, instance.game_id))
    frames = None
    if official_images:
        frames = read_frames(history_files(folder, split, instance), rules.frame_size)
    return Episode(instance, game, ThorDriver(unity, game), rules, frames)


def history_files(folder: DatasetFolder, split: str, instance: Instance) -> list[Path]:
    images = folder.image_folder(split, instance.game_id)
    return [images / frame_name(record.time_start) for record in instance.driver_action_history]
