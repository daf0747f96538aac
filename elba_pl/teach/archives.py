"""TEACh's public archives and lists, and a public copy of its games: where each unpacks.

In a split's folder, `sha256sum $(LC_ALL=C ls *.game.json) | sha256sum` gives its digest. Only
`games/<split>/*.game.json` is taken, from any depth of the archive.
"""

import hashlib
import logging
import shutil
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import Literal

from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.download import RefusedError, fetched, install, read_url, tar_stream
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.dataset import visible_files

GAMES_COPY = (
    "https://github.com/AnanthHariharan/Task-Agents/archive/"
    "122f36876d694266807ececeb3cf0b46d4b2e5fe.tar.gz"
)
_GAMES = "*.game.json"


# The number of games, and their digest.
DIGESTS = {
    "train": (1482, "9dc27504c221685e7eab7ab05c091c34b0f1e8a9e1f91835291465e8e0782c26"),
    "valid_seen": (181, "f1be177d44dfff64432d261f984867b004c3c623a43820ff939d3aaecb1a8b4a"),
    "valid_unseen": (612, "2279ac8166abd5211abf27d807175188a609fed26921f963da90dad79a53d573"),
}


def split_digest(folder: Path) -> tuple[int, str]:
    """Count a folder's games, and hash them as `sha256sum *.game.json | sha256sum` does."""
    lines = [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n"
        for path in visible_files(folder, _GAMES)
    ]
    listing = "".join(lines).encode(errors="surrogateescape")
    return len(lines), hashlib.sha256(listing).hexdigest()


def install_games_copy(url: str, target: Path) -> None:
    """Make the folder `target` from the games in the `.tar.gz` at `url`, unless it exists."""
    with fetched(url, target, "--games-copy") as work:
        if work is None:
            return
        archive, draft = work
        if not (trees := _unpack_games(archive, draft)):
            raise ElbaError(
                f"{archive}: it has no games/<split>/{_GAMES}. Delete it, and name another "
                "--games-copy."
            )
        faults, tree = min(((_faults(tree), tree) for tree in trees), key=lambda f: len(f[0]))
        if faults:
            raise ElbaError(
                f"{archive}: these are not the known games, so none was installed: "
                f"{'; '.join(faults)}. Delete it, and retry or name another --games-copy."
            )
        tree.replace(target)


def _unpack_games(archive: Path, draft: Path) -> list[Path]:
    """Unpack only the games, and return a folder for each `games/` in the archive."""
    trees: dict[PurePosixPath, Path] = {}
    with tar_stream(archive) as tar:
        for member in tar:
            path = PurePosixPath(member.name)
            is_game = path.match(f"games/*/{_GAMES}") and not path.name.startswith(".")
            is_wanted = member.isfile() and is_game and path.parent.name in DIGESTS
            if is_wanted and (content := tar.extractfile(member)):
                tree = trees.setdefault(path.parents[1], draft / str(len(trees)))
                (folder := tree / path.parent.name).mkdir(parents=True, exist_ok=True)
                with (folder / path.name).open("wb") as file:
                    shutil.copyfileobj(content, file)
    return list(trees.values())


def _faults(tree: Path) -> list[str]:
    faults = []
    for split, (games, digest) in DIGESTS.items():
        count, found = split_digest(tree / split)
        if count != games:
            faults.append(f"{split} has {count} games, not {games}")
        elif found != digest:
            faults.append(f"{split} has the digest {found}, not {digest}")
    return faults


log = logging.getLogger(__name__)

Archives = Literal["games", "instances", "images", "weights"]

ET_FOLDER = Path("baseline_models/et")
BACKBONE_FILE = Path("et_pretrained_models/fasterrcnn_model.pth")
DETECTOR_FILE = Path("et_pretrained_models/maskrcnn_model.pth")

# The folders of each choice, and the archive that holds each.
FOLDERS: dict[Archives, dict[str, str]] = {
    "games": {"games": "experiment_games"},
    "instances": {"edh_instances": "edh_instances", "tfd_instances": "tfd_instances"},
    "images": {"images": "images_and_states"},
    "weights": {
        "baseline_models": "baseline_models",
        "et_pretrained_models": "et_pretrained_models",
    },
}
_WITHOUT: dict[Archives, str] = {
    "games": "Without the games, only the synthetic sample works. Name a --games-copy.",
    "instances": "Instances are cut from the games instead, so training and evaluation work "
    "without these files. Their goals then come from the twin.",
    "images": "Training and evaluation work without the images, on the twin's frames, and "
    "--sim thor replays each history. Only --frames official needs them.",
    "weights": "The shipped weights work without these, and so does training your own. Only "
    "`elba import-et` and the detector need them.",
}
_BUCKET = "https://teach-dataset.s3.amazonaws.com"
_REPOSITORY = (
    "https://raw.githubusercontent.com/alexa/teach/903191e256da866a603d1bbfb21db34e0874392d"
    "/src/teach/meta_data_files"
)
# How the SHA-256 of each list of EDH instances begins. None is published for the archives.
LIST_HASHES = {
    "divided_val_seen": "d04287e3729e21b8",
    "divided_test_seen": "6af08c6693145308",
    "divided_val_unseen": "43a6567a0514da4b",
    "divided_test_unseen": "0c6ebd87b64b045c",
}


def download_teach(
    out: Path,
    archives: Collection[Archives],
    mirror: str | None = None,
    games_copy: str | None = None,
) -> None:
    """Download the lists and `archives`. One that is refused does not hold up the others.

    A mirror serves the archives and `divided_split/` from one address. Refused games are taken
    from `games_copy`, which is the public one by default only if there is no mirror.
    """
    mirror = mirror and mirror.rstrip("/")
    games_copy = games_copy or (None if mirror else GAMES_COPY)
    _download_lists(out, mirror or _REPOSITORY)
    missing: list[str] = []
    for choice in (each for each in FOLDERS if each in archives):
        if _install_choice(out, choice, mirror or _BUCKET):
            continue
        if choice == "games" and games_copy:
            log.warning("Going on to the copy of the games at %s", games_copy)
            install_games_copy(games_copy, out / "games")
            log.info("%s is ready, and has the known digests.", out / "games")
            continue
        log.warning("%s", _WITHOUT[choice])
        are_cut = choice == "instances" and "games" in archives and "games" not in missing
        if not are_cut:
            missing.append(choice)
    if missing:
        raise ElbaError(
            f"{out}: the server refused the {' and the '.join(missing)}. Name a --mirror that has "
            "them, or unpack your own archives there (see docs/data.md)."
        )


def _install_choice(out: Path, choice: Archives, source: str) -> bool:
    """Install each of a choice's folders, and say whether all are there."""
    is_whole = True
    for folder, archive in FOLDERS[choice].items():
        try:
            is_new = install(f"{source}/{archive}.tar.gz", out / folder, folder)
        except RefusedError as error:
            log.warning("The server refused %s.", error.refusal)
            is_whole = False
        else:
            log.info("%s %s.", out / folder, "is ready" if is_new else "is there already")
    return is_whole


def _download_lists(out: Path, source: str) -> None:
    for split, expected in LIST_HASHES.items():
        for kind in ("edh_instances", "games"):
            name = f"divided_split/{kind}/{split}.txt"
            if (out / name).exists():
                continue
            content = read_url(f"{source}/{name}")
            if kind == "edh_instances" and not hashlib.sha256(content).hexdigest().startswith(
                expected
            ):
                raise ElbaError(f"{source}/{name}: it is not TEACh's list. Try another --mirror.")
            write_bytes(out / name, content)
