"""A whole synthetic dataset folder, with seen and unseen rooms and the divided lists."""

from pathlib import Path

import msgspec

from elba_pl.contracts.draws import keyed_random
from elba_pl.corpus.parallel import map_games
from elba_pl.corpus.synthetic.play import play_game
from elba_pl.corpus.synthetic.rooms import invent_room
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.atomic import staged
from elba_pl.storage.cache import cache_root, cached_path
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import write_versioned
from elba_pl.storage.hashing import hash_value
from elba_pl.teach.dataset import DIVIDED_SPLITS, SYNTHETIC_MARKER

_SAMPLE_VERSION = 1  # raise it when the same seed gives other games
_SEEN_ROOMS, _UNSEEN_ROOMS = range(12), range(12, 16)
_MOST_TRIES = 50


def sample_folder(games: int) -> Path:
    """The sample that commands use without `--data`."""
    target = cache_root() / f"sample-{hash_value(_SAMPLE_VERSION, TWIN_VERSION, games)}"
    return cached_path(target, lambda draft: _fill(draft, games, seed=0))


def generate_sample(out: Path, games: int, seed: int) -> None:
    """Write `games` training games, and a quarter as many for each validation split."""
    if games < 1:
        raise ElbaError(f"--games {games}: ask for at least one game.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ElbaError(f"{out}: it exists and is not an empty folder. Choose another --out.")
    with staged(out.resolve()) as draft:
        _fill(draft, games, seed)


def _fill(root: Path, games: int, seed: int) -> None:
    sizes = {"train": games} | dict.fromkeys(("valid_seen", "valid_unseen"), max(4, games // 4))
    jobs = []
    for split, size in sizes.items():
        (root / "games" / split).mkdir(parents=True)
        rooms = _UNSEEN_ROOMS if split == "valid_unseen" else _SEEN_ROOMS[:games]
        for number in range(size):
            path = root / "games" / split / f"{hash_value(seed, split, number)}.game.json"
            jobs.append((path, rooms[number % len(rooms)], seed))
    list(map_games(_write_game, jobs, "Inventing games"))

    lists = root / "divided_split" / "games"
    lists.mkdir(parents=True)
    for half, whole in DIVIDED_SPLITS.items():
        names = sorted(path.name for path in (root / "games" / whole).iterdir())
        (lists / f"{half}.txt").write_text("\n".join(names["_test_" in half :: 2]))
    write_versioned(root / SYNTHETIC_MARKER, "synthetic", {"games": games, "seed": seed})


def _write_game(path: Path, room_number: int, seed: int) -> None:
    is_kitchen = room_number % 4 != 3
    room = invent_room(
        f"Invented{room_number}", is_kitchen, keyed_random(seed, "room", room_number)
    )
    game_id = path.name.removesuffix(".game.json")
    for attempt in range(_MOST_TRIES):
        if game := play_game(game_id, room, keyed_random(seed, game_id, attempt)):
            path.write_bytes(msgspec.json.encode(game))
            return
    raise AssertionError(f"the expert cannot play in {room.name}")
