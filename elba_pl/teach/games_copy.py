"""A public copy of TEACh's games, which is installed only if it has the known digests.

In a split's folder, `sha256sum $(LC_ALL=C ls *.game.json) | sha256sum` gives its digest. Only
`games/<split>/*.game.json` is taken, from any depth of the archive.
"""

import hashlib
import shutil
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from elba_pl.storage.download import fetched, tar_stream
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.dataset import visible_files

GAMES_COPY = (
    "https://github.com/AnanthHariharan/Task-Agents/archive/"
    "122f36876d694266807ececeb3cf0b46d4b2e5fe.tar.gz"
)
_GAMES = "*.game.json"


class SplitDigest(NamedTuple):
    games: int
    sha256: str


DIGESTS = {
    "train": SplitDigest(1482, "9dc27504c221685e7eab7ab05c091c34b0f1e8a9e1f91835291465e8e0782c26"),
    "valid_seen": SplitDigest(
        181, "f1be177d44dfff64432d261f984867b004c3c623a43820ff939d3aaecb1a8b4a"
    ),
    "valid_unseen": SplitDigest(
        612, "2279ac8166abd5211abf27d807175188a609fed26921f963da90dad79a53d573"
    ),
}


def split_digest(folder: Path) -> SplitDigest:
    """Count a folder's games, and hash them as `sha256sum *.game.json | sha256sum` does."""
    lines = [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n"
        for path in visible_files(folder, _GAMES)
    ]
    listing = "".join(lines).encode(errors="surrogateescape")
    return SplitDigest(len(lines), hashlib.sha256(listing).hexdigest())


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
    for split, known in DIGESTS.items():
        found = split_digest(tree / split)
        if found.games != known.games:
            faults.append(f"{split} has {found.games} games, not {known.games}")
        elif found.sha256 != known.sha256:
            faults.append(f"{split} has the digest {found.sha256}, not {known.sha256}")
    return faults
