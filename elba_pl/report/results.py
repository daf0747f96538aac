"""Rows of runs, and what is measured on them."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from elba_pl.contracts.records import MEASURES, NET_SUCCESS, SUCCESS, EpisodeRecord, Measure
from elba_pl.report.index import INDEX_FILE, Index, read_index
from elba_pl.report.intervals import difference, estimate
from elba_pl.report.privileges import Privileges
from elba_pl.report.run import Run, read_run
from elba_pl.report.sheet import Cell, Number


@dataclass(frozen=True)
class Results:
    """An experiment's rows on one split, or on a seen and an unseen one together."""

    index: Index
    runs: dict[str, list[Run]]  # by row
    parts: tuple["Results", ...] = ()  # the two that are pooled
    instances: Container[str] | None = None  # those that count, if not all do

    @property
    def name(self) -> str:
        split = self.index.split
        return f"{split.removesuffix('_seen')}, seen and unseen" if self.parts else split

    @property
    def all_runs(self) -> list[Run]:
        return [run for runs in self.runs.values() for run in runs]

    @cached_property
    def episodes(self) -> dict[str, list[EpisodeRecord]]:
        return {
            row: [
                record
                for run in runs
                for record in run.episodes
                if self.instances is None or record.instance_id in self.instances
            ]
            for row, runs in self.runs.items()
        }

    @cached_property
    def captions(self) -> list[str]:
        return list(dict.fromkeys(run.caption for run in self.all_runs))

    @cached_property
    def privileges(self) -> Privileges:
        return Privileges(self.runs)

    @cached_property
    def priced(self) -> list[str]:
        """The rows whose answers had a price."""
        return [row for row, runs in self.runs.items() if runs[0].price is not None]

    def score(self, row: str) -> Measure:
        """Return what a row is judged by."""
        return NET_SUCCESS if row in self.priced else SUCCESS

    def baseline_of(self, row: str) -> str | None:
        """Return the row that a row's gain is measured from, if the two can be paired."""
        if (baseline := self.index.baselines.get(row)) not in self.runs:
            return None
        # These hashes cover goals and histories too.
        own, other = (
            {run.provenance["instances_hash"] for run in self.runs[name]}
            for name in (row, baseline)
        )
        return baseline if own == other else None

    def level(self, row: str, measure: Measure = SUCCESS) -> Number:
        return Number(estimate(self.episodes[row], measure), measure)

    def with_weighted(self, row: str, name: str) -> Number:
        """Return the rate `sr` or `gc` as the paper gives it, with its length-weighted form."""
        weighted = self.level(row, MEASURES[f"{name}_tlw"]).value
        return self.level(row, MEASURES[name])._replace(weighted=weighted)

    def gain(self, row: str, measure: Measure = SUCCESS) -> Cell:
        """Return a row's paired gain over its baseline, or in words why it has none."""
        if (baseline := self.baseline_of(row)) is not None:
            change = difference(self.episodes[baseline], self.episodes[row], measure)
            is_across = self.privileges.are_across_agents(row, baseline)
            return Number(change, measure, True, is_across, baseline)
        if row not in self.index.baselines:
            return "baseline"
        return "other instances" if self.index.baselines[row] in self.runs else "baseline lost"


def read_results(folder: Path) -> Results:
    index = read_index(folder / INDEX_FILE)
    runs = {
        row.label: [read_run((folder / run).resolve()) for run in row.runs] for row in index.rows
    }
    return Results(index, runs)
