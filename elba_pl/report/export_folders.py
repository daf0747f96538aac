"""Which folder of the report each study's files go to. No study takes over a rival's."""

import logging
from collections.abc import Sequence
from pathlib import Path

from elba_pl.report.studies import Study, slug_of
from elba_pl.storage.atomic import write_bytes

log = logging.getLogger(__name__)


def claim_folders(studies: Sequence[Study], out: Path) -> list[str]:
    """Return a folder name for each study: its experiment's, or that with the study's key."""
    names = [slug_of(study.index.name) for study in studies]
    folders = []
    for name, study in zip(names, studies, strict=True):
        keyed, mark = f"{name}-{study.key}", out / name / "study-key"
        is_own = mark.is_file() and mark.read_bytes() == study.key.encode()
        is_free = names.count(name) == 1 or not (out / name).exists()
        if is_own or (is_free and not (out / keyed).exists()):
            write_bytes(mark, study.key.encode())
            folders.append(name)
        else:
            folders.append(keyed)
    for earlier in sorted({path.parent.parent for path in out.glob("*/*/results.csv")}):
        if earlier.name not in folders:
            log.warning("Warning: %s is from an earlier report, and was not updated.", earlier)
    return folders
