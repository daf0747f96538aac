"""A table of the report as LaTeX that fits a page unscaled, and needs no package.

It uses `booktabs` if that is loaded. Every four columns of figures make one table. Labels follow
the path, as in `tab:asking:divided-val-seen:results`, with `:2` for the second part. Greek letters
and common accents are converted, and other non-ASCII characters appear as code points.
"""

import re
import unicodedata
from collections.abc import Sequence

from elba_pl.report.sheet import Cell, Number, Sheet, one_line

_COLUMNS = 4  # of figures, which fit an `article` beside the rows' names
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
    """Return a float for every four columns, labelled by the file's place in the report."""
    label = "tab:" + re.sub(r"[^A-Za-z0-9-]+", ":", f"{folder}/{sheet.slug}")
    floats = []
    for number, start in enumerate(range(1, len(sheet.header), _COLUMNS), 1):
        rows = [[row[0], *row[start : start + _COLUMNS]] for row in (sheet.header, *sheet.rows)]
        title = sheet.title if number == 1 else f"{sheet.title} (continued)"
        floats.append(_float(sheet, rows, title, label if number == 1 else f"{label}:{number}"))
    return "\n".join(floats)


def _float(sheet: Sheet, rows: Sequence[Sequence[Cell]], title: str, label: str) -> str:
    header, *body = map(_line, rows)
    columns = r"p{0.26\linewidth}" + r"p{0.165\linewidth}" * (len(rows[0]) - 1)
    notes = _escaped(f"{'; '.join(sheet.source)}. {sheet.legend}")
    lines = [
        r"\begin{table}",
        "% Plain rules, unless booktabs is loaded.",
        *(rf"\providecommand{{\{rule}rule}}{{\hline}}" for rule in ("top", "mid", "bottom")),
        r"\centering",
        rf"\caption{{{_escaped(title)}}}",
        rf"\label{{{label}}}",
        r"\small\setlength{\tabcolsep}{3pt}",
        rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        rf"\par\smallskip{{\scriptsize\raggedright {notes}\par}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _line(row: Sequence[Cell]) -> str:
    name = _escaped(row[0]).replace("/", r"/\allowbreak{}")  # it may be a long path
    cells = [rf"\raggedright {name}", *(rf"\centering {_content(cell)}" for cell in row[1:])]
    return " & ".join(cells) + r" \tabularnewline"


def _content(cell: Cell) -> str:
    if isinstance(cell, Number) and cell.interval:
        return rf"{_escaped(cell.value + cell.marks)}\par{{\scriptsize {_escaped(cell.interval)}}}"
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
