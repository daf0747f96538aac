"""Training frames of either kind. TEACh's JPEGs are resized once, into a frame cache."""

from pathlib import Path

from elba_pl.contracts.timeline import FrameKind
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.frames import FrameCache
from elba_pl.corpus.parallel import map_games
from elba_pl.storage.cache import cache_root
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value
from elba_pl.teach.game import game_id_of, read_game
from elba_pl.teach.images import END, frame_name, read_frames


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
