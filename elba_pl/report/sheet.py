"""A table of the report, and its form as CSV."""

import csv
import io
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from elba_pl.contracts.measures import Measure
from elba_pl.report.intervals import Estimate

_MARKS = {
    "†": "Under 30 games, or under 10 instances that differ: the interval is likely too narrow.",
    "‡": "A gain across agents: it compares two agents, and is not what asking adds.",
}


class Number(NamedTuple):
    estimate: Estimate
    measure: Measure
    is_difference: bool = False
    is_across_agents: bool = False

    @property
    def value(self) -> str:
        return "n/a" if math.isnan(self.estimate.value) else self._text(self.estimate.value)

    @property
    def marks(self) -> str:
        """What follows the value. `notes_on` explains it."""
        return "‡" * self.is_across_agents

    @property
    def interval(self) -> str:
        value, ends, is_rough, _ = self.estimate
        if ends is None:
            return "" if math.isnan(value) else "one game"
        if not self.measure.is_rate and ends == (0, 0):  # such as a silent row's
            return ""
        return " to ".join(map(self._text, ends)) + "†" * is_rough

    def _text(self, value: float) -> str:
        return f"{self.measure.scale * value:{'+' * self.is_difference}z.1f}".replace("-", "−")

    def __str__(self) -> str:
        return self.value + self.marks + (f" ({self.interval})" if self.interval else "")


Cell = str | Number


class Sheet(NamedTuple):
    slug: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str
    source: Sequence[str]  # which games, simulator and weights the figures are from

    @property
    def legend(self) -> str:
        numbers = "".join(str(c) for row in self.rows for c in row if isinstance(c, Number))
        return " ".join([self.note, *notes_on(numbers)])


def notes_on(figures: str) -> list[str]:
    """Return a sentence on each mark that some figures bear."""
    return [f"{mark} {meaning}" for mark, meaning in _MARKS.items() if mark in figures]


def as_csv(sheet: Sheet) -> str:
    """An estimate takes three columns, and every line names its source."""
    columns = zip(sheet.header, *sheet.rows, strict=True)
    is_estimate = [any(isinstance(cell, Number) for cell in column) for column in columns]
    header = [
        _no_formula(name + end)
        for name, wide in zip(sheet.header, is_estimate, strict=True)
        for end in (("", " low", " high") if wide else ("",))
    ]
    writer = csv.writer(text := io.StringIO())
    writer.writerow([*header, "Source"])
    for row in sheet.rows:
        cells = (_fields(cell, wide) for cell, wide in zip(row, is_estimate, strict=True))
        source = _no_formula("; ".join(sheet.source))
        writer.writerow([*(field for fields in cells for field in fields), source])
    return text.getvalue()


def one_line(cell: Cell) -> str:
    return " ".join(str(cell).split())


def _fields(cell: Cell, is_estimate: bool) -> list[str]:
    if isinstance(cell, str):
        return ["", "", ""] if is_estimate else [_no_formula(cell)]
    values = (cell.estimate.value, *(cell.estimate.interval or (math.nan, math.nan)))
    return ["" if math.isnan(value) else f"{cell.measure.scale * value:z.3f}" for value in values]


def _no_formula(text: str) -> str:
    """A spreadsheet runs a field that starts with one of these."""
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r\n]", text) else text
