"""A table of the report as LaTeX that fits a page of one column or two, and needs no package.

It uses `booktabs` if that is loaded. A sheet with more than six columns of figures is dealt evenly
into several tables. Labels follow the path, as in `tab:asking:divided-val-seen:results`, with `:2`
for the second part. Greek letters and common accents are converted, and other non-ASCII characters
appear as code points.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from elba_pl.report.sheet import Cell, Number, Sheet, one_line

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
    return "".join(map(_spelt, unicodedata.normalize("NFC", one_line(cell))))


def _spelt(character: str) -> str:
    """Return ASCII that pdflatex can set: the code point, for a character that it lacks."""
    if character in _SPELLINGS or " " <= character <= "~":
        return _SPELLINGS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(character):04X})"
