"""An experiment's results on one split, read from its index and its run folders."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.report.index import INDEX_FILE, Index, read_index
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned

_RESUME = "Run the command that wrote it again, which resumes."
_REMAKE = "Delete it, and run the command that wrote it again."


class _Settings(msgspec.Struct):
    split: str
    benchmark: str


class Identity(msgspec.Struct):
    """What reports rely on in a run's manifest, and in the provenance that repeats it."""

    settings: _Settings
    data_kind: str
    data_hash: str
    instance_source: str
    instances_hash: str
    left_out: Any
    ground_truth: list[str]
    weights: dict[str, str]


@dataclass(frozen=True)
class Run:
    root: Path
    metrics: dict[str, Any]

    @cached_property
    def episodes(self) -> list[EpisodeRecord]:
        return episodes_of([self.metrics])

    @property
    def asks(self) -> bool:
        return any(each.questions_consulted or each.questions_kept for each in self.episodes)

    @property
    def is_synthetic(self) -> bool:
        return bool(self.metrics["provenance"]["data_kind"] == "synthetic")


@dataclass(frozen=True)
class Results:
    index: Index
    runs: dict[str, list[Run]]  # by row


def episodes_of(runs: Iterable[dict[str, Any]]) -> list[EpisodeRecord]:
    """From `metrics.json`, and so without the consultations, which can take gigabytes."""
    blank: dict[str, Any] = {"consultations": [], "pred_actions": []}
    stats = [each | blank for metrics in runs for each in metrics["traj_stats"].values()]
    return msgspec.convert(stats, list[EpisodeRecord])


def load_run(root: Path) -> Run:
    if not (path := root / "metrics.json").exists():
        raise ElbaError(f"{root}: the run is gone or unfinished: no metrics.json. {_RESUME}")
    run = Run(root, read_versioned(path, "run", _REMAKE))
    try:
        is_whole = run.episodes and msgspec.convert(run.metrics["provenance"], Identity)
    except (KeyError, TypeError, AttributeError, msgspec.ValidationError) as error:
        raise ElbaError(f"{path}: it is damaged ({error}). {_REMAKE}") from error
    if not is_whole:
        raise ElbaError(f"{path}: it has no episodes. {_REMAKE}")
    for stats in run.metrics["traj_stats"].values():
        stats.pop("pred_actions", None)  # nine tenths of the memory
    return run


def read_results(folder: Path) -> Results:
    index = read_index(folder / INDEX_FILE)
    runs = {
        row.label: [load_run((folder / run).resolve()) for run in row.runs] for row in index.rows
    }
    return Results(index, runs)
