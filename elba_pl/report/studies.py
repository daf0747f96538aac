"""What the report shows: experiments, each with its splits, and the splits pooled."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.report.index import Index
from elba_pl.report.privileges import Privileges
from elba_pl.report.results import Results, Run
from elba_pl.report.survey import PLAIN_RUNS
from elba_pl.report.table import caption, instances_of, simulator_of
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
    def sources(self) -> list[str]:
        """Which instances, in which simulator, with which weights."""
        return [*self.captions, *self.privileges.weights()]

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
        if (baseline := self.index.baselines.get(row)) is None or baseline not in self.runs:
            return None
        own, other = (instances_of([r.metrics for r in self.runs[n]]) for n in (row, baseline))
        return self.episodes[baseline] if own == other else None

    def _all_runs(self) -> Iterator[Run]:
        return (run for runs in self.runs.values() for run in runs)


@dataclass(frozen=True)
class Study:
    key: str  # tells it from another of the same name
    views: list[SplitResults]

    @property
    def index(self) -> Index:
        return self.views[0].index


def slug_of(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-") or "unnamed"


def studies_of(found: Iterable[Results]) -> list[Study]:
    """Group the splits of each experiment. Real games come first, in the paper's order."""
    groups: dict[tuple[str, int], list[SplitResults]] = defaultdict(list)
    repeats: dict[tuple[str, str], int] = defaultdict(int)
    for results in sorted(found, key=_rank):
        key, split = _all_but_split(results), results.index.split
        repeats[key, split] += 1  # a copy of an experiment stays apart
        groups[key, repeats[key, split]].append(SplitResults(split, results.index, results.runs))
    return [Study(hash_value(key)[:8], [*_pooled(views), *views]) for key, views in groups.items()]


def _rank(results: Results) -> tuple[bool, int, bool, str, int, str]:
    index = results.index
    place = _PAPERS_ORDER.index(index.name) if index.name in _PAPERS_ORDER else len(_PAPERS_ORDER)
    is_synthetic = results.runs[index.rows[0].label][0].is_synthetic
    return is_synthetic, place, index.name == PLAIN_RUNS, index.name, len(index.flags), index.split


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
