"""Showing a finished evaluation or experiment again, without torch or any model.

A run's key takes the models to work out. So a command that ends well leaves a receipt in the cache,
which lists the files that it read and wrote. While those stand, the same command needs only them.
"""

import logging
import os
import platform
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from logging.handlers import BufferingHandler
from pathlib import Path
from sys import maxsize

import msgspec

from elba_pl.report.results import INDEX_FILE, read_index
from elba_pl.report.run import read_run
from elba_pl.report.run_folder import deserves_retry
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.cache import cache_root
from elba_pl.storage.hashing import code_hash, hash_files, hash_value
from elba_pl.storage.watched import Stamps, are_unchanged, watch, watching

log = logging.getLogger(__name__)

_VERSION = 1  # of a receipt
_DATA = ("*.json", "games/*/*", "*_instances/*/*", "divided_split/*/*")
_RESULTS = ("manifest.json", "episodes*.jsonl", "metrics.json", INDEX_FILE)
_RANKS = ("LOCAL_RANK", "NODE_RANK", "SLURM_PROCID")  # ranks must all take the same way


class _Receipt(msgspec.Struct):
    folder: str
    runs: list[str]
    read: Stamps
    written: str  # a hash of content, since experiments that share a run each write it anew


def unless_finished(run: Callable[[], Path], config: EvalConfig, *request: object) -> Path:
    """Return the folder that `run` would, and call it only if that may hold anything new.

    Args:
        run: Runs or resumes an evaluation or an experiment, and returns its folder.
        config: The command's settings.
        *request: All else that the command was asked for.
    """
    if any(name in os.environ for name in _RANKS):
        return run()
    file = _receipt_file(config, request)
    if folder := _finished_folder(file):
        log.info("Results: %s, finished earlier", folder)
        return folder
    warnings, ours = BufferingHandler(maxsize), logging.getLogger("elba_pl")
    warnings.setLevel(logging.WARNING)
    ours.addHandler(warnings)
    try:
        with watching() as read:
            if config.data:
                watch(config.data, *_DATA)
            folder = run()
    finally:
        ours.removeHandler(warnings)
    runs = _runs_of(folder)
    if not warnings.buffer and all(map(_is_final, runs)):  # a warning is to be given each time
        receipt = _Receipt(str(folder), list(map(str, runs)), read, _hash_results(folder, runs))
        with suppress(OSError, UnicodeError):  # without it, showing them again only takes longer
            write_bytes(file, msgspec.json.encode(receipt))
    return folder


def _receipt_file(config: EvalConfig, request: object) -> Path:
    code = code_hash(), code_hash("cli", "experiments", "report"), version("torch")
    # These choose the device, and so the precision, and the folder of pretrained models.
    names = sorted(name for name in os.environ if name.startswith(("CUDA_", "HF_", "XDG_")))
    place = platform.node(), Path.home(), Path.cwd(), [(n, os.environ[n]) for n in names]
    key = hash_value(ascii((config, request, place)), code)
    return cache_root() / "receipts" / f"{key}.v{_VERSION}.json"


def _finished_folder(file: Path) -> Path | None:
    try:
        receipt = msgspec.json.decode(file.read_bytes(), type=_Receipt)
        folder, runs = Path(receipt.folder), list(map(Path, receipt.runs))
        stands = are_unchanged(receipt.read) and _hash_results(folder, runs) == receipt.written
    except (OSError, UnicodeError, msgspec.DecodeError):  # the long way finds what is wrong
        return None
    return folder if stands else None


def _runs_of(folder: Path) -> list[Path]:
    own = [folder] if (folder / "metrics.json").exists() else []
    rows = read_index(folder / INDEX_FILE).rows if (folder / INDEX_FILE).exists() else []
    return own + [folder / run for row in rows for run in row.runs]


def _is_final(root: Path) -> bool:
    """Return whether nothing is left to retry, and nothing that is not watched had a part."""
    made = (run := read_run(root)).provenance
    is_outside = made["class_sources"] or "detector_hash" in made or "thor" in made
    return not is_outside and not any(map(deserves_retry, run.episodes))


def _hash_results(folder: Path, runs: list[Path]) -> str:
    curves = hash_files(filter(Path.is_file, folder.glob("tensorboard/**/*")))
    files = ([path for name in _RESULTS for path in each.glob(name)] for each in (folder, *runs))
    return hash_value(curves, list(map(hash_files, files)))
