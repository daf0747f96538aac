"""A dataset folder: which files make up a split. Nothing is moved or written."""

from dataclasses import dataclass
from pathlib import Path

from elba_pl.storage.errors import ElbaError
from elba_pl.teach.game import game_id_of
from elba_pl.teach.instance import Benchmark

DIVIDED_SPLITS = {
    "divided_val_seen": "valid_seen",
    "divided_test_seen": "valid_seen",
    "divided_val_unseen": "valid_unseen",
    "divided_test_unseen": "valid_unseen",
}
SYNTHETIC_MARKER = "synthetic.json"


def visible_files(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


@dataclass(frozen=True)
class DatasetFolder:
    root: Path

    def __post_init__(self) -> None:
        if not self.game_files():
            raise ElbaError(
                f"{self.root}: no games/<split>/*.game.json here. Point --data at the folder "
                "that holds games/ (see docs/data.md)."
            )

    @property
    def is_synthetic(self) -> bool:
        return (self.root / SYNTHETIC_MARKER).exists()

    @property
    def folders(self) -> list[str]:
        return sorted({path.parent.name for path in self.game_files()})

    def game_files(self, split: str | None = None) -> list[Path]:
        """The games of a split, or of the whole dataset."""
        if split is None:
            return visible_files(self.root / "games", "*/*.game.json")
        files = visible_files(self.root / "games" / self.folder_of(split), "*.game.json")
        listed = self._listed(split, "games")
        if listed is None:
            return files
        if missing := sorted(listed - {path.stem for path in files}):
            raise ElbaError(
                f"{self.root}: {split} lists {len(missing)} games that are not in "
                f"games/{self.folder_of(split)}, such as {missing[0]}. Unpack the games again."
            )
        return [path for path in files if path.stem in listed]

    def game_file(self, split: str, game_id: str) -> Path:
        return self.root / "games" / self.folder_of(split) / f"{game_id}.game.json"

    def has_images(self, split: str) -> bool:
        return (self.root / "images" / self.folder_of(split)).is_dir()

    def image_folder(self, split: str, game_id: str) -> Path:
        return self.root / "images" / self.folder_of(split) / game_id

    def instance_files(self, split: str, benchmark: Benchmark) -> list[Path]:
        """The split's ready-made instance files, if the folder has any."""
        games = {game_id_of(path.name) for path in self.game_files(split)}
        folder = self.root / f"{benchmark}_instances" / self.folder_of(split)
        return [path for path in visible_files(folder, "*.json") if game_id_of(path.name) in games]

    def listed_edh_ids(self, split: str) -> set[str] | None:
        """The EDH instances that TEACh's lists give a split, or None if no list covers it."""
        halves = [half for half, whole in DIVIDED_SPLITS.items() if split in (half, whole)]
        if not halves or not all(self._list_file(h, "edh_instances").exists() for h in halves):
            return None
        return {name for half in halves for name in self._read_list(half, "edh_instances")}

    def folder_of(self, split: str) -> str:
        """The folder under `games/` that holds a split."""
        for folder in (split, DIVIDED_SPLITS.get(split)):
            if folder and (self.root / "games" / folder).is_dir():
                return folder
        divided = [half for half, whole in DIVIDED_SPLITS.items() if whole in self.folders]
        raise ElbaError(
            f"{self.root}: no split {split!r}. Choose one of {', '.join(self.folders + divided)}."
        )

    def _listed(self, split: str, kind: str) -> set[str] | None:
        return None if self.folder_of(split) == split else self._read_list(split, kind)

    def _list_file(self, split: str, kind: str) -> Path:
        return self.root / "divided_split" / kind / f"{split}.txt"

    def _read_list(self, split: str, kind: str) -> set[str]:
        path = self._list_file(split, kind)
        try:
            names = path.read_text(encoding="utf-8-sig").split()
        except (OSError, UnicodeDecodeError) as error:
            raise ElbaError(
                f"{path}: cannot be read ({type(error).__name__}), and {split} needs it. Run "
                f"`elba data download --out {self.root}`, which fetches divided_split/."
            ) from error
        return {name.removesuffix(".json") for name in names}
