"""`experiment.json`: which run folders make up an experiment on one split, and what to draw."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import msgspec

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned, write_versioned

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


def quoted(rows: Iterable[str]) -> str:
    return ", ".join(f"“{row}”" for row in rows)


def write_index(folder: Path, index: Index) -> None:
    write_versioned(folder / INDEX_FILE, "experiment", msgspec.to_builtins(index, enc_hook=str))


def read_index(path: Path) -> Index:
    remedy = "Run its `elba experiment` command again, which keeps the finished runs."
    try:
        index = msgspec.convert(read_versioned(path, "experiment", remedy), Index)
    except msgspec.ValidationError as error:
        raise ElbaError(f"{path}: {error}. {remedy}") from error
    if not index.rows or not all(row.runs for row in index.rows):
        raise ElbaError(f"{path}: it has no rows, or a row without runs. {remedy}")
    labels = {row.label for row in index.rows}
    if not {index.baseline, *index.baselines.values()} <= {None, *labels}:
        raise ElbaError(f"{path}: its baseline is none of its rows. {remedy}")
    return index
