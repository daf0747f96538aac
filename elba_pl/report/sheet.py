"""A table of the report, and its form as CSV."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from elba_pl.contracts.measures import Measure
from elba_pl.report.intervals import Estimate

_MARKS = {
    "*": "A clear gain or loss. One without a star could be noise.",
    "†": "Under 30 games, or under 10 instances that differ: the interval is likely too narrow.",
    "‡": "A gain across agents: it compares two agents, and is not what asking adds.",
}


class Number(NamedTuple):
    estimate: Estimate
    measure: Measure
    is_difference: bool = False
    is_across_agents: bool = False
    baseline: str = ""  # the row that a gain is measured from
    weighted: str = ""  # the length-weighted value, where it is to follow in brackets

    @property
    def value(self) -> str:
        return "n/a" if math.isnan(self.estimate.value) else self._text(self.estimate.value)

    @property
    def marked(self) -> str:
        """The value, with the marks that `notes_on` explains."""
        marks = "*" * self.estimate.is_clear + "‡" * self.is_across_agents
        return self.value + (self.weighted and f" [{self.weighted}]") + marks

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
        return f"{self.marked} ({self.interval})" if self.interval else self.marked


Cell = str | Number


class Sheet(NamedTuple):
    slug: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str
    captions: Sequence[str]  # which games and simulator the figures are from
    weights: Sequence[str] = ()

    @property
    def source(self) -> list[str]:
        return [*self.captions, *self.weights]

    @property
    def legend(self) -> str:
        return " ".join([self.note, *notes_on(cell for row in self.rows for cell in row)])


def notes_on(cells: Iterable[Cell]) -> list[str]:
    """Return a sentence on each mark that matters for these figures."""
    numbers = [cell for cell in cells if isinstance(cell, Number)]
    marks = "".join(str(each) + "*" * each.is_difference for each in numbers)
    return [f"{mark} {meaning}" for mark, meaning in _MARKS.items() if mark in marks]


def as_csv(sheet: Sheet) -> str:
    """Return a line for each row, with its source and the table's notes."""
    header: list[str] = []
    lines: list[list[str]] = [[] for _ in sheet.rows]
    for name, *cells in zip(sheet.header, *sheet.rows, strict=True):
        ends = max((_fields(cell) for cell in cells), key=len)
        header += [_no_formula(name + end) for end in ends]
        for line, cell in zip(lines, cells, strict=True):
            is_word = isinstance(cell, str) and len(ends) > 1  # such as "baseline", among gains
            fields = {" verdict": str(cell)} if is_word else _fields(cell)
            line += [fields.get(end, "") for end in ends]
    about = [_no_formula("; ".join(sheet.source)), _no_formula(sheet.note)]
    writer = csv.writer(text := io.StringIO())
    writer.writerows([[*header, "Source", "Notes"], *(line + about for line in lines)])
    return text.getvalue()


def one_line(cell: Cell) -> str:
    return " ".join(str(cell).split())


def _fields(cell: Cell) -> dict[str, str]:
    """Return a cell's columns in a CSV file, by what ends their names."""
    if isinstance(cell, str):
        return {"": _no_formula(cell)}
    value, interval, is_rough, is_clear = cell.estimate
    figures = zip(("", " low", " high"), (value, *(interval or (math.nan,) * 2)), strict=True)
    fields = {end: "" if math.isnan(x) else f"{cell.measure.scale * x:z.3f}" for end, x in figures}
    fields[" rough"] = "yes" if is_rough else "no"
    if cell.is_difference:
        verdict = "clear" if is_clear else "could be noise"
        fields[" verdict"] = verdict + ", across agents" * cell.is_across_agents
        fields[" over"] = _no_formula(cell.baseline)
    return fields


def _no_formula(text: str) -> str:
    """A spreadsheet runs a field that starts with one of these."""
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r\n]", text) else text
