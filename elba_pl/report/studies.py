"""What a folder holds to report on: experiments, each with its splits, and the splits pooled."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.report.index import INDEX_FILE, Index, Row
from elba_pl.report.privileges import Privileges
from elba_pl.report.results import Results, Run, load_run, read_results
from elba_pl.report.table import caption, instances_of, simulator_of
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value

_PAPERS_ORDER = (
    "headline",
    "table2",
    "table3",
    "figure3",
    "figure4",
    "figure6",
    "pair-representation",
)


@dataclass(frozen=True)
class SplitResults:
    """An experiment's rows on one split, or on a seen and an unseen one together."""

    name: str
    index: Index
    runs: dict[str, list[Run]]
    parts: tuple["SplitResults", ...] = ()  # the two that are pooled

    @cached_property
    def episodes(self) -> dict[str, list[EpisodeRecord]]:
        return {row: [e for run in runs for e in run.episodes] for row, runs in self.runs.items()}

    @property
    def captions(self) -> list[str]:
        return list(dict.fromkeys(caption(run.metrics) for run in self._all_runs()))

    @property
    def worlds(self) -> list[str]:
        """Which games, in which simulator."""
        sources = (run.metrics["provenance"] for run in self._all_runs())
        return list(dict.fromkeys(f"{p['data_kind']} games in {simulator_of(p)}" for p in sources))

    @property
    def privileges(self) -> Privileges:
        return Privileges(
            {row: [run.metrics["provenance"] for run in runs] for row, runs in self.runs.items()}
        )

    def baseline_of(self, row: str) -> list[EpisodeRecord] | None:
        """The episodes that a row's can be paired with, if there are any."""
        if (baseline := self.index.baselines.get(row)) is None:
            return None
        own, other = (instances_of([r.metrics for r in self.runs[n]]) for n in (row, baseline))
        return self.episodes[baseline] if own == other else None

    def _all_runs(self) -> Iterator[Run]:
        return (run for runs in self.runs.values() for run in runs)


@dataclass(frozen=True)
class Study:
    slug: str
    views: list[SplitResults]

    @property
    def index(self) -> Index:
        return self.views[0].index


def slug_of(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-") or "unnamed"


def find_studies(folder: Path) -> list[Study]:
    """The experiments under a folder or, if there are none, its run folders."""
    if not folder.is_dir():
        raise ElbaError(f"{folder}: no such folder. Name one that `elba experiment` wrote.")
    load = cache(load_run)  # experiments share runs
    found = [read_results(path.parent, load) for path in sorted(folder.rglob(INDEX_FILE))]
    if not (found := found or _plain_runs(folder, load)):
        raise ElbaError(
            f"{folder}: it holds no {INDEX_FILE} and no finished run. Name a folder that "
            "`elba experiment` or `elba eval` wrote, or one above it."
        )
    groups: dict[tuple[str, int], list[SplitResults]] = defaultdict(list)
    repeats: dict[tuple[str, str], int] = defaultdict(int)
    for results in sorted(found, key=_rank):
        key, split = _all_but_split(results), results.index.split
        repeats[key, split] += 1  # a copy of an experiment stays apart
        groups[key, repeats[key, split]].append(SplitResults(split, results.index, results.runs))
    studies: dict[str, Study] = {}
    for views in groups.values():
        slug = slug_of(views[0].index.name)
        while slug in studies:
            slug = f"{slug_of(views[0].index.name)}-{hash_value(slug)[:4]}"
        studies[slug] = Study(slug, [*_pooled(views), *views])
    return list(studies.values())


def _plain_runs(folder: Path, load: Callable[[Path], Run]) -> list[Results]:
    by_split: dict[str, dict[str, list[Run]]] = defaultdict(dict)
    for path in sorted(folder.rglob("metrics.json")):
        if path.with_name("manifest.json").exists():
            run = load(path.parent.resolve())
            label = run.root.name if path.parent == folder else str(path.parent.relative_to(folder))
            by_split[run.metrics["provenance"]["settings"]["split"]][label] = [run]
    results = []
    for split, runs in by_split.items():
        rows = [Row(label, label, [label]) for label in runs]
        results.append(Results(Index(name="runs", title="Runs", split=split, rows=rows), runs))
    return results


def _rank(results: Results) -> tuple[int, str, int, str]:
    index = results.index
    place = _PAPERS_ORDER.index(index.name) if index.name in _PAPERS_ORDER else len(_PAPERS_ORDER)
    return place, index.name, len(index.flags), index.split


def _all_but_split(results: Results) -> str:
    """Equal for results that may be pooled: the same rows, settings, weights and world."""
    rows = []
    for label, runs in results.runs.items():
        sources = [run.metrics["provenance"] for run in runs]
        first = sources[0]
        settings = first["settings"] | {"split": None, "seed": None}
        world = [first.get(key) for key in ("data_hash", "twin_version", "thor", "class_sources")]
        weights = sorted({hash_value(source["weights"]) for source in sources})
        rows.append([label, settings, world, weights])
    return hash_value(results.index.name, results.index.baselines, rows)


def _pooled(views: list[SplitResults]) -> Iterator[SplitResults]:
    """A validation split is never pooled with a test split."""
    by_name = {view.name: view for view in views}
    for seen in views:
        stem = seen.name.removesuffix("_seen")
        if stem != seen.name and (unseen := by_name.get(f"{stem}_unseen")):
            runs = {row: [*seen.runs[row], *unseen.runs[row]] for row in seen.runs}
            yield SplitResults(f"{stem}, seen and unseen", seen.index, runs, (seen, unseen))
