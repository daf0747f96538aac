"""A whole synthetic dataset folder, with seen and unseen rooms and the divided lists."""

from pathlib import Path

import msgspec

from elba_pl.corpus.parallel import map_games
from elba_pl.corpus.synthetic.play import play_game
from elba_pl.corpus.synthetic.rooms import RoomKind, invent_room
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.atomic import staged
from elba_pl.storage.cache import cache_root, cached_path
from elba_pl.storage.draws import keyed_random
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import write_versioned
from elba_pl.storage.hashing import hash_value
from elba_pl.teach.dataset import DIVIDED_SPLITS, SYNTHETIC_MARKER
from elba_pl.teach.game import game_id_of

_SAMPLE_VERSION = 2  # raise it when the same seed gives other games
_KITCHEN: tuple[RoomKind, ...] = ("kitchen",)
# Games take these tasks in turn, and each task its kinds of room.
_TASKS: dict[str, tuple[RoomKind, ...]] = {
    "Coffee": _KITCHEN,
    "Put All X On Y": ("living room", "bedroom", "bathroom", "kitchen"),
    "Clean All X": ("bathroom", "kitchen"),
    "N Slices Of X In Y": _KITCHEN,
    "Put All X In One Y": ("bedroom", "bathroom", "living room"),
    "Water Plant": _KITCHEN,
    "Plate Of Toast": _KITCHEN,
    "Boil X": _KITCHEN,
    "N Cooked Slices Of X In Y": _KITCHEN,
    "Sandwich": _KITCHEN,
    "Salad": _KITCHEN,
    "Breakfast": _KITCHEN,
}
_SEEN_KITCHENS, _OTHER_ROOMS = 7, 2  # the second is for each other kind, and for unseen kitchens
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
        for number in range(size):
            path = root / "games" / split / f"{hash_value(seed, split, number)}.game.json"
            # A seen room is that of the training game with the same number.
            is_unseen = split == "valid_unseen"
            jobs.append((path, *_setting(number if is_unseen else number % games, is_unseen), seed))
    list(map_games(_write_game, jobs, "Inventing games"))

    lists = root / "divided_split" / "games"
    lists.mkdir(parents=True)
    for half, whole in DIVIDED_SPLITS.items():
        names = sorted(path.name for path in (root / "games" / whole).iterdir())
        (lists / f"{half}.txt").write_text("\n".join(names["_test_" in half :: 2]))
    write_versioned(root / SYNTHETIC_MARKER, "synthetic", {"games": games, "seed": seed})


def _setting(number: int, is_unseen: bool) -> tuple[str, RoomKind, str]:
    """A game's task, and the kind and name of its room."""
    turn, task = divmod(number, len(_TASKS))
    task_name, kinds = list(_TASKS.items())[task]
    visit, kind = turn // len(kinds) + task, kinds[turn % len(kinds)]
    if is_unseen:
        return (
            task_name,
            kind,
            f"Unseen {kind} {visit % (_OTHER_ROOMS if kind == 'kitchen' else 1)}",
        )
    rooms = _SEEN_KITCHENS if kind == "kitchen" else _OTHER_ROOMS
    return task_name, kind, f"Seen {kind} {visit % rooms}"


def _write_game(path: Path, task_name: str, kind: RoomKind, name: str, seed: int) -> None:
    room, game_id = invent_room(name, kind, keyed_random(seed, name)), game_id_of(path.name)
    for attempt in range(_MOST_TRIES):
        if game := play_game(game_id, room, task_name, keyed_random(seed, game_id, attempt)):
            path.write_bytes(msgspec.json.encode(game))
            return
    raise AssertionError(f"the expert cannot do {task_name} in {name}")
