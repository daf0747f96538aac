"""What the report shows: experiments, each with its splits, and the splits pooled."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from elba_pl.report.index import Index
from elba_pl.report.results import Results
from elba_pl.report.survey import PLAIN_RUNS
from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.hashing import hash_value

_PAPERS_ORDER = "headline table2 table3 figure3 figure4 controls ablation".split()


@dataclass(frozen=True)
class Study:
    key: str  # tells it from another of the same name
    views: list[Results]

    @property
    def index(self) -> Index:
        return self.views[0].index


def slug_of(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-") or "unnamed"


def studies_of(found: Iterable[Results]) -> list[Study]:
    """Group the splits of each experiment. Real games come first, in the paper's order."""
    groups: dict[tuple[str, int], list[Results]] = defaultdict(list)
    repeats: dict[tuple[str, str], int] = defaultdict(int)
    for results in sorted(found, key=_rank):
        key, split = _all_but_split(results), results.index.split
        repeats[key, split] += 1  # a copy of an experiment stays apart
        groups[key, repeats[key, split]].append(results)
    return [Study(hash_value(key)[:8], [*_pooled(views), *views]) for key, views in groups.items()]


def _rank(results: Results) -> tuple[bool, int, bool, str, int, str]:
    index = results.index
    place = _PAPERS_ORDER.index(index.name) if index.name in _PAPERS_ORDER else len(_PAPERS_ORDER)
    is_synthetic = results.all_runs[0].is_synthetic
    return is_synthetic, place, index.name == PLAIN_RUNS, index.name, len(index.flags), index.split


def _all_but_split(results: Results) -> str:
    """Equal for results that may be pooled: the same rows, settings, weights and world."""
    rows = []
    for label, runs in results.runs.items():
        sources = [run.provenance for run in runs]
        first = sources[0]
        settings = first["settings"] | {"split": None, "seed": None}
        world = [first.get(key) for key in ("data_hash", "twin_version", "thor", "class_sources")]
        weights = sorted({hash_value(source["weights"]) for source in sources})
        rows.append([label, settings, world, weights])
    return hash_value(results.index.name, results.index.baselines, rows)


def _pooled(views: list[Results]) -> Iterator[Results]:
    """A validation split is never pooled with a test split."""
    by_name = {view.name: view for view in views}
    for seen in views:
        stem = seen.name.removesuffix("_seen")
        if stem != seen.name and (unseen := by_name.get(f"{stem}_unseen")):
            runs = {row: [*seen.runs[row], *unseen.runs[row]] for row in seen.runs}
            yield Results(seen.index, runs, (seen, unseen))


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
