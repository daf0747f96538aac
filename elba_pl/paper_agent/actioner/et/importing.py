"""TEACh's released E.T. as the Actioner of a weight bundle."""

import logging
from pathlib import Path

from elba_pl.paper_agent.actioner.et.config import Quirks
from elba_pl.paper_agent.actioner.et.released import read_released
from elba_pl.storage.atomic import staged
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_files
from elba_pl.teach.archives import BACKBONE_FILE
from elba_pl.training.bundle.bundle import IMPORTED, Bundle, Recipe

log = logging.getLogger(__name__)


def import_et(model: Path, backbone: Path | None, quirks: Quirks, out: Path) -> None:
    """`model` is a checkpoint or its folder. The backbone defaults to where TEACh unpacks it."""
    if (target := out / "actioner").exists():
        raise ElbaError(f"{target}: it exists already. Choose another --out, or move it away.")
    checkpoint = model / "latest.pth" if model.is_dir() else model
    unpacked = checkpoint.absolute().parent.parent.parent / BACKBONE_FILE
    backbone = backbone or (unpacked if unpacked.exists() else None)
    module = read_released(checkpoint, backbone, quirks)
    source = hash_files([checkpoint, *([backbone] if backbone else [])])
    with staged(target) as draft:
        bundle = Bundle(draft.parent)
        bundle.save_recipe(
            draft.name, Recipe(dict(module.hparams), IMPORTED, source, "official", {})
        )
        bundle.save_weights(draft.name, module.network)
    log.info("Imported %s as the Actioner of %s", checkpoint, out)
    if backbone is None:
        log.warning(
            "Warning: there is no %s, so this Actioner cannot see frames. To evaluate it, import "
            "it again with --backbone.",
            unpacked,
        )
