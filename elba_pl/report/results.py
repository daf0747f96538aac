"""Rows of runs: `experiment.json`, which lists them for one split, and what is measured on them."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec

from elba_pl.contracts.records import MEASURES, NET_SUCCESS, SUCCESS, EpisodeRecord, Measure
from elba_pl.report.intervals import by_instance, difference, estimate
from elba_pl.report.privileges import Privileges, quoted
from elba_pl.report.run import Run, name_of, read_run
from elba_pl.report.sheet import Cell, Number
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned_as, write_versioned

INDEX_FILE = "experiment.json"

MeasureName = Literal[
    "sr", "sr_tlw", "gc", "gc_tlw", "consulted", "kept", "previewed", "commander_words", "steps",
    "net_success", "cost",
]  # fmt: skip


class Figure(msgspec.Struct, forbid_unknown_fields=True):
    kind: Literal["curves", "gains", "question_types"] = "curves"
    title: str = ""
    rows: list[str] = []  # as the YAML file names them; none means all
    x: Literal["sweep"] | MeasureName = "sweep"
    x_label: str = ""
    y: list[MeasureName | Literal["gain"]] = msgspec.field(default_factory=lambda: ["sr"])


class Row(msgspec.Struct):
    label: str
    series: str  # its name in the YAML file, which the rows of a sweep share
    runs: list[str]  # one for each seed that makes a difference, relative to the index
    swept: str | None = None  # the setting that its sweep varies
    x: float | str | None = None
    baseline: str | None = None  # in place of the experiment's


class Index(msgspec.Struct, kw_only=True):
    name: str
    title: str
    about: str = ""
    split: str
    seeds: list[int] = []
    flags: dict[str, Any] = {}  # where they differ from the preset and the file
    baseline: str | None = None
    published: str | None = None
    figures: dict[str, Figure] = {}
    rows: list[Row]

    @property
    def baselines(self) -> dict[str, str]:
        """For each row that has a gain, the row that it is measured from."""
        named = {row.label: row.baseline or self.baseline for row in self.rows}
        return {row: baseline for row, baseline in named.items() if baseline and baseline != row}

    @property
    def baselines_in_words(self) -> str:
        """The rows that gains are measured from, each with its own rows if there are several."""
        baselines = self.baselines
        first, *others = dict.fromkeys(baselines.values())
        exceptions = "; ".join(
            f"“{name}” for {quoted(row for row in baselines if baselines[row] == name)}"
            for name in others
        )
        return f"“{first}” (but {exceptions})" if others else f"“{first}”"


def write_index(folder: Path, index: Index) -> None:
    write_versioned(folder / INDEX_FILE, "experiment", msgspec.to_builtins(index, enc_hook=str))


def read_index(path: Path) -> Index:
    remedy = "Run its `elba experiment` command again, which keeps the finished runs."
    index = read_versioned_as(path, "experiment", Index, remedy)
    if not index.rows or not all(row.runs for row in index.rows):
        raise ElbaError(f"{path}: it has no rows, or a row without runs. {remedy}")
    labels = {row.label for row in index.rows}
    if not {index.baseline, *index.baselines.values()} <= {None, *labels}:
        raise ElbaError(f"{path}: its baseline is none of its rows. {remedy}")
    return index


@dataclass(frozen=True)
class Results:
    """An experiment's rows on one split, or on a seen and an unseen one together."""

    index: Index
    runs: dict[str, list[Run]]  # by row
    parts: tuple["Results", ...] = ()  # the two that are pooled
    instances: Container[str] | None = None  # those that count, if not all do
    seed: int = 0  # of the bootstrap

    @classmethod
    def of(cls, runs: dict[str, list[Run]], baseline: str | None = None) -> "Results":
        """Return a table of rows that no experiment lists."""
        rows = [Row(label, label, []) for label in runs]
        return cls(Index(name="", title="", split="", baseline=baseline, rows=rows), runs)

    @classmethod
    def of_run(cls, run: Run) -> "Results":
        """Return a table of one row, which is named after its agent."""
        policy = run.settings.get("policy")
        timing = f"policy {name_of(policy)}" if policy else f"ask {run.settings['ask']}"
        asking = f", {timing}" if run.provenance["agent_kind"] else ""
        return cls.of({run.agent + asking: [run]})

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

    @property
    def leads_with_net(self) -> bool:
        """Whether the table of net success comes first, as it does if it has every row."""
        return len(self.priced) == len(self.runs)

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
        return Number(estimate(self.episodes[row], measure, self.seed), measure)

    def with_weighted(self, row: str, name: str) -> Number:
        """Return the rate `sr` or `gc` as the paper gives it, with its length-weighted form."""
        weighted = self.level(row, MEASURES[f"{name}_tlw"]).value
        return self.level(row, MEASURES[name])._replace(weighted=weighted)

    def gain(self, row: str, measure: Measure = SUCCESS) -> Cell:
        """Return a row's paired gain over its baseline, or in words why it has none."""
        if (baseline := self.baseline_of(row)) is not None:
            return self.paired(row, baseline, measure)
        if row not in self.index.baselines:
            return "baseline"
        return "other instances" if self.index.baselines[row] in self.runs else "baseline lost"

    def paired(self, row: str, baseline: str, measure: Measure = SUCCESS) -> Number:
        """Return the difference between two rows that have the same instances."""
        change = difference(self.episodes[baseline], self.episodes[row], measure, self.seed)
        is_across = self.privileges.are_across_agents(row, baseline)
        return Number(change, measure, True, is_across, baseline)

    def won_and_lost(self, row: str) -> tuple[int, int]:
        """Count the instances in which a row did better than its baseline, and worse."""
        pair = self.episodes[row], self.episodes[self.index.baselines[row]]
        own, other = (by_instance(episodes, SUCCESS)[0][:, 0] for episodes in pair)
        return int((own > other).sum()), int((own < other).sum())


def read_results(folder: Path) -> Results:
    index = read_index(folder / INDEX_FILE)
    runs = {
        row.label: [read_run((folder / run).resolve()) for run in row.runs] for row in index.rows
    }
    return Results(index, runs)
