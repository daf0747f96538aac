"""A dataset folder: which files make up a split. Nothing is moved or written.

TEACh's own tools want the divided splits moved or copied into folders of their names. So the
files of a validation split and of its halves are looked for in all three folders.

The folder may be read-only or linked, and hidden files are passed over. Games, instances and
images may also be moved, copied or linked into `divided_*` folders, as TEACh's tools want. Such a
folder of games takes the place of its list, and a copy is read once. A list may have `#` comments,
and names with or without their folder and extension.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.reading import MB, read_text
from elba_pl.teach.files import looks_whole
from elba_pl.teach.game import game_id_of, read_game
from elba_pl.teach.instance import Benchmark

ListKind = Literal["games", "edh_instances"]

MAX_BYTES = 4 * MB
_NAMES: dict[ListKind, tuple[str, str]] = {
    "games": (r"([\w-]+)(?:\.game)?(?:\.json)?", "<game>.game.json"),
    "edh_instances": (r"([\w-]+\.edh\d+)(?:\.json)?", "<game>.edh<k>.json"),
}


def read_list(path: Path, kind: ListKind, remedy: str) -> set[str]:
    """The ids of its games or instances. Folders before a name and `#` comments are dropped."""
    pattern, form = _NAMES[kind]
    ids = set()
    for number, line in enumerate(read_text(path, MAX_BYTES, remedy).splitlines(), 1):
        for word in line.partition("#")[0].split():
            if not (match := re.fullmatch(pattern, PureWindowsPath(word).name)):
                raise ElbaError(f"{path}: line {number} has {word[:80]!r}, not {form}. {remedy}")
            ids.add(match[1])
    if not ids:
        raise ElbaError(f"{path}: the list is empty. {remedy}")
    return ids


DIVIDED_SPLITS = {
    "divided_val_seen": "valid_seen",
    "divided_test_seen": "valid_seen",
    "divided_val_unseen": "valid_unseen",
    "divided_test_unseen": "valid_unseen",
}
SYNTHETIC_MARKER = "synthetic.json"
_GAMES = "*.game.[jJ][sS][oO][nN]"
_INSTANCES = "*.[jJ][sS][oO][nN]"


def visible_files(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def _halves(split: str) -> list[str]:
    return [half for half, whole in DIVIDED_SPLITS.items() if whole == split]


def _places(parent: Path, split: str) -> list[Path]:
    whole = DIVIDED_SPLITS.get(split, split)
    return [parent / name for name in (whole, *_halves(whole))]


def _files(folders: Iterable[Path], pattern: str) -> list[Path]:
    """In the order of their names. Of several copies, the first folder's counts."""
    found: dict[str, Path] = {}
    for folder in folders:
        for path in visible_files(folder, pattern):
            found.setdefault(path.stem, path)
    return sorted(found.values(), key=lambda path: path.name)


def _folders_with_games(root: Path) -> list[str]:
    return [
        folder.name
        for folder in visible_files(root / "games", "*")
        if any(not path.name.startswith(".") for path in folder.glob(_GAMES))
    ]


@dataclass(frozen=True)
class DatasetFolder:
    root: Path

    def __post_init__(self) -> None:
        if _folders_with_games(self.root):
            return
        cause = "no games/<split>/*.game.json here" if self.root.is_dir() else "no such folder"
        above = [*self.root.absolute().parents][:3] if self.root.exists() else []
        below = [games.parent for games in visible_files(self.root, "*/games")]
        near = next((folder for folder in above + below if _folders_with_games(folder)), None)
        raise ElbaError(
            f"{self.root}: {cause}. Point --data at the folder that holds games/"
            + (f", which may be {near}." if near else " (see docs/data.md).")
        )

    @property
    def is_synthetic(self) -> bool:
        return (self.root / SYNTHETIC_MARKER).exists()

    @property
    def folders(self) -> list[str]:
        """The splits that together hold every game once."""
        present = _folders_with_games(self.root)
        wholes = {
            half: whole
            for half, whole in DIVIDED_SPLITS.items()
            if whole in present or all(each in present for each in _halves(whole))
        }
        return sorted({wholes.get(name, name) for name in present})

    def folder_of(self, split: str) -> str:
        """Which of `folders` holds a split."""
        folders = self.folders
        for folder in (split, DIVIDED_SPLITS.get(split)):
            if folder in folders:
                return folder
        is_empty = split in [path.name for path in visible_files(self.root / "games", "*")]
        cause = f"games/{split} is empty" if is_empty else f"no split {split!r}"
        choices = folders + [half for folder in folders for half in _halves(folder)]
        raise ElbaError(f"{self.root}: {cause}. Choose one of {', '.join(choices)}.")

    def game_files(self, split: str | None = None) -> list[Path]:
        """The games of a split, or of the whole dataset."""
        if split is None:
            return [path for folder in self.folders for path in self.game_files(folder)]
        folder = self.folder_of(split)
        files = _files(_places(self.root / "games", split), _GAMES)
        if folder == split:
            return files
        moved = visible_files(self.root / "games" / split, _GAMES)
        listed = {game_id_of(path.name) for path in moved} or self._read_list(split, "games")
        if missing := sorted(listed - {game_id_of(path.name) for path in files}):
            raise ElbaError(
                f"{self.root}: {split} lists {len(missing)} games that are not in "
                f"games/{folder}, such as {missing[0]}. Unpack the games again."
            )
        return [path for path in files if game_id_of(path.name) in listed]

    def check(self, split: str) -> None:
        """Find in a moment what would otherwise stop a command after minutes."""
        self.game_files(split)
        for path in self.game_files():  # the atlas reads them all
            if not looks_whole(path):
                read_game(path)

    def game_file(self, split: str, game_id: str) -> Path:
        paths = [place / f"{game_id}.game.json" for place in _places(self.root / "games", split)]
        if found := next(filter(Path.exists, paths), None):
            return found
        return next((p for p in self.game_files(split) if game_id_of(p.name) == game_id), paths[0])

    def has_images(self, split: str) -> bool:
        return any(place.is_dir() for place in _places(self.root / "images", split))

    def image_folder(self, split: str, game_id: str) -> Path:
        folders = [place / game_id for place in _places(self.root / "images", split)]
        return next(filter(Path.is_dir, folders), folders[0])

    def instance_files(
        self, split: str, benchmark: Benchmark, root: Path | None = None
    ) -> list[Path]:
        """The split's ready-made instance files, here or under another `root`."""
        games = {game_id_of(path.name) for path in self.game_files(split)}
        places = _places((root or self.root) / f"{benchmark}_instances", split)
        return [path for path in _files(places, _INSTANCES) if game_id_of(path.name) in games]

    def instances_without_games(self, split: str, benchmark: Benchmark) -> set[str]:
        """The ids of the split's instance files whose games are missing."""
        parent = self.root / f"{benchmark}_instances"
        # A file in the whole split's folder is the other half's, if a list or a lone half says so.
        is_half_apart = split in DIVIDED_SPLITS and (
            self._list_file(split, "games").exists() or self.folder_of(split) == split
        )
        places = [parent / split] if is_half_apart else _places(parent, split)
        games = {game_id_of(p.name) for p in _files(_places(self.root / "games", split), _GAMES)}
        pattern = f"*.{benchmark}{_INSTANCES}"
        return {p.stem for p in _files(places, pattern) if game_id_of(p.name) not in games}

    def listed_edh_ids(self, split: str) -> set[str] | None:
        """The EDH instances that TEACh's lists give a split, or None if no list covers it."""
        halves = [split] if split in DIVIDED_SPLITS else _halves(split)
        if not halves or not all(self._list_file(h, "edh_instances").exists() for h in halves):
            return None
        return {name for half in halves for name in self._read_list(half, "edh_instances")}

    def _list_file(self, split: str, kind: ListKind) -> Path:
        return self.root / "divided_split" / kind / f"{split}.txt"

    def _read_list(self, split: str, kind: ListKind) -> set[str]:
        remedy = f"`elba data download --out {self.root}` fetches the lists that are not there."
        return read_list(self._list_file(split, kind), kind, remedy)
