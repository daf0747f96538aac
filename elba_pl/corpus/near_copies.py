"""Games that `train` nearly repeats, on which a model can succeed from memory."""

from pathlib import Path

from elba_pl.corpus.corpus import Corpus
from elba_pl.storage.cache import cache_root, cached_value
from elba_pl.storage.hashing import hash_value
from elba_pl.teach.game import game_id_of, read_game

_TRAIN = "train"
_VERSION = 1  # of `_set_up`


def near_copies(source: Corpus | Path, split: str) -> frozenset[str]:
    """The split's games that share room, task and initial object ids with another one in train.

    An object's id holds the place where it started, so equal ids mean an equal layout.
    """
    corpus = source if isinstance(source, Corpus) else Corpus(source)
    train, games = _set_ups(corpus, _TRAIN), _set_ups(corpus, split)
    trained_on: dict[str, set[str]] = {}
    for game_id, set_up in train.items():
        trained_on.setdefault(set_up, set()).add(game_id)
    return frozenset(g for g, set_up in games.items() if trained_on.get(set_up, set()) - {g})


def _set_ups(corpus: Corpus, split: str) -> dict[str, str]:
    files = corpus.folder.game_files(split)
    key = hash_value(_VERSION, corpus.data_hash, [path.name for path in files])
    return cached_value(
        cache_root() / "set-ups" / f"{key}.msgpack",
        dict[str, str],
        lambda: {game_id_of(path.name): _set_up(path) for path in files},
    )


def _set_up(path: Path) -> str:
    game = read_game(path)
    object_ids = sorted(obj["objectId"] for obj in game.initial_state.objects)
    return hash_value(game.room, game.task_id, game.task_params, object_ids)
