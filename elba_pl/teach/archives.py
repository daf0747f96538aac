"""TEACh's public archives and lists, and where they unpack in a dataset folder."""

import hashlib
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.download import install, read_url
from elba_pl.storage.errors import ElbaError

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


def download_teach(out: Path, archives: Iterable[Archives], mirror: str | None = None) -> None:
    """A mirror serves the archives and `divided_split/` from one address."""
    mirror = mirror and mirror.rstrip("/")
    _download_lists(out, mirror or _REPOSITORY)
    for choice in archives:
        for folder, archive in FOLDERS[choice].items():
            is_new = install(f"{mirror or _BUCKET}/{archive}.tar.gz", out / folder, folder)
            log.info("%s %s.", out / folder, "is ready" if is_new else "is there already")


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
