"""A table of the report, its forms as Markdown, CSV and LaTeX, and the paper's own.

It uses `booktabs` if that is loaded. A sheet with more than six columns of figures is dealt evenly
into several tables. Labels follow the path, as in `tab:asking:divided-val-seen:results`, with `:2`
for the second part. Greek letters and common accents are converted, and other non-ASCII characters
appear as code points.
"""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import yaml

from elba_pl.contracts.records import Measure
from elba_pl.report.intervals import Estimate
from elba_pl.storage.errors import ElbaError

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
    def is_measured(self) -> bool:
        return not math.isnan(self.estimate.value)

    @property
    def value(self) -> str:
        return self._text(self.estimate.value) if self.is_measured else "n/a"

    @property
    def marked(self) -> str:
        """The value, with the marks that `notes_on` explains."""
        marks = "*" * self.estimate.is_clear + "‡" * self.is_across_agents
        return self.value + (self.weighted and f" [{self.weighted}]") + marks

    @property
    def interval(self) -> str:
        _, ends, is_rough, _ = self.estimate
        if ends is None:
            return "one game" if self.is_measured else ""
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


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first column is set left, the others right."""
    first, *widths = (max(3, *map(len, column)) for column in zip(header, *rows, strict=True))

    def line(cells: Sequence[str]) -> str:
        rest = (cell.rjust(width) for cell, width in zip(cells[1:], widths, strict=True))
        return f"| {' | '.join([cells[0].ljust(first), *rest])} |"

    rule = ["-" * first, *("-" * (width - 1) + ":" for width in widths)]
    return "\n".join(map(line, [header, rule, *rows]))


def as_markdown(sheet: Sheet) -> str:
    def escaped(cell: Cell) -> str:
        special = r"[\\|*`<>&~$]|(?<=\])\(|(?<![^\W_])_|_(?![^\W_])"
        return re.sub(special, lambda found: f"\\{found[0]}", _one_line(cell))

    header, *rows = ([*map(escaped, row)] for row in (sheet.header, *sheet.rows))
    parts = [f"**{escaped(sheet.title)}**", *map(escaped, sheet.source)]
    return "\n\n".join([*parts, markdown_table(header, rows), escaped(sheet.legend)]) + "\n"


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


def _one_line(cell: Cell) -> str:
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


_SOURCE = "Published in arXiv 2302.04865, from TEACh in AI2-THOR; not measured here"


def published_sheet(name: str) -> Sheet:
    tables = yaml.safe_load(files(__package__).joinpath("published.yaml").read_bytes())
    if name not in tables:
        raise ElbaError(f"`published` is {name!r}. Give one of: {', '.join(tables)}.")
    table = tables[name]
    title = f"The paper's figures: {table['title']}"
    return Sheet("published", title, table["header"], table["rows"], table["note"], [_SOURCE])


_COLUMNS = 6  # of figures, which fit an `article` beside the rows' names
_FIGURES, _WIDEST = 0.72, 0.17  # shares of the line: of all those columns, and of one
_GREEK = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"""
_SIGNS = "pm times leq geq neq approx infty rightarrow cdot"
_MATH = zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ±×≤≥≠≈∞→·", f"{_GREEK} {_SIGNS}".split(), strict=True)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))
_SPELLINGS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"$\\{name}$" for character, name in _MATH},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "§": r"\S{}",
    "“": "``",
    "”": "''",
    "’": "'",
}


def as_latex(sheet: Sheet, folder: str) -> str:
    """Return the sheet's floats, labelled by the file's place in the report."""
    label = "tab:" + re.sub(r"[^A-Za-z0-9-]+", ":", f"{folder}/{sheet.slug}")
    floats = []
    figures = len(sheet.header) - 1
    parts = math.ceil(figures / _COLUMNS)
    ends = [1 + figures * part // parts for part in range(parts + 1)]
    for number, (start, end) in enumerate(pairwise(ends), 1):
        rows = [[row[0], *row[start:end]] for row in (sheet.header, *sheet.rows)]
        title = sheet.title if number == 1 else f"{sheet.title} (continued)"
        floats.append(_float(sheet, rows, title, label if number == 1 else f"{label}:{number}"))
    return "\n".join(floats)


def _float(sheet: Sheet, rows: Sequence[Sequence[Cell]], title: str, label: str) -> str:
    header, *body = map(_line, rows)
    figures = len(rows[0]) - 1
    width = min(_FIGURES / figures, _WIDEST)
    columns = r"p{0.21\linewidth}" + rf"p{{{width:.3f}\linewidth}}" * figures
    notes = _escaped(f"{'; '.join(sheet.captions)}. {sheet.legend}")
    lines = [
        r"\begin{table*}",
        *(f"% {_escaped(line)}" for line in sheet.weights),
        "% Plain rules, unless booktabs is loaded.",
        *(rf"\providecommand{{\{rule}rule}}{{\hline}}" for rule in ("top", "mid", "bottom")),
        r"\centering",
        rf"\caption{{{_escaped(title)}}}",
        rf"\label{{{label}}}",
        r"\footnotesize\setlength{\tabcolsep}{2pt}\renewcommand{\arraystretch}{1.25}",
        rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        rf"\par\smallskip{{\scriptsize\raggedright {notes}\par}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _line(row: Sequence[Cell]) -> str:
    """The space of no width lets a cell's first word be hyphenated."""
    name = _escaped(row[0]).replace("/", r"/\allowbreak{}")  # it may be a long path
    cells = [
        rf"\raggedright\hspace{{0pt}}{name}",
        *(rf"\centering\hspace{{0pt}}{_content(cell)}" for cell in row[1:]),
    ]
    return " & ".join(cells) + r" \tabularnewline"


def _content(cell: Cell) -> str:
    if isinstance(cell, Number) and cell.interval:
        return rf"{_escaped(cell.marked)}\par{{\scriptsize {_escaped(cell.interval)}}}"
    return _escaped(cell)


def _escaped(cell: Cell) -> str:
    return "".join(map(_spelt, unicodedata.normalize("NFC", _one_line(cell))))


def _spelt(character: str) -> str:
    """Return ASCII that pdflatex can set: the code point, for a character that it lacks."""
    if character in _SPELLINGS or " " <= character <= "~":
        return _SPELLINGS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(character):04X})"
