"""A table of the report, and its forms: Markdown and CSV."""

import csv
import io
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from elba_pl.contracts.measures import Measure
from elba_pl.report.intervals import Estimate
from elba_pl.report.table import ROUGH_NOTE, interval_text, markdown_table, value_text


class Number(NamedTuple):
    estimate: Estimate
    measure: Measure
    is_difference: bool = False

    @property
    def value(self) -> str:
        return value_text(self.estimate, self.measure, self.is_difference).replace("-", "−")

    @property
    def interval(self) -> str:
        if not self.measure.is_rate and self.estimate.interval == (0, 0):  # such as a silent row's
            return ""
        return interval_text(self.estimate, self.measure, self.is_difference).replace("-", "−")

    def __str__(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value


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
        numbers = (cell for row in self.rows for cell in row if isinstance(cell, Number))
        is_rough = any(n.estimate.is_rough and n.estimate.interval for n in numbers)
        return f"{self.note} {ROUGH_NOTE}" if is_rough else self.note


def as_markdown(sheet: Sheet) -> str:
    def escaped(cell: Cell) -> str:
        special = r"[\\|*`<>&~$]|(?<=\])\(|(?<![^\W_])_|_(?![^\W_])"
        return re.sub(special, lambda found: f"\\{found[0]}", one_line(cell))

    header, *rows = ([*map(escaped, row)] for row in (sheet.header, *sheet.rows))
    parts = [f"**{escaped(sheet.title)}**", *map(escaped, sheet.source)]
    return "\n\n".join([*parts, markdown_table(header, rows), escaped(sheet.legend)]) + "\n"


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
