import re
import shutil
import subprocess

import pytest

from elba_pl.contracts.records import SUCCESS
from elba_pl.report.intervals import Estimate
from elba_pl.report.sheet import Number, Sheet, as_latex

LOSS = Number(Estimate(-0.5, (-0.75, 0.125), True), SUCCESS, True)
NAMES = ["ε = 0.9, é 猫", "$x^$ & 50% | _a_", "[CLS]\n\\input{x}"]
ROWS = [[name, *[LOSS] * 7] for name in NAMES]
LATEX = as_latex(Sheet("results", "50%", ["Row", *"abcdefg"], ROWS, "Actioner: E.T.", ["s"]), "x/y")


def test_any_name_becomes_ascii_that_means_the_same():
    assert LATEX.isascii()
    assert r"$\varepsilon$ = 0.9, \'{e} (U+732B) & \centering\hspace{0pt}$-$50.0" in LATEX
    assert r"\$x\textasciicircum{}\$ \& 50\% \textbar{} \_a\_ &" in LATEX
    assert r"\raggedright\hspace{0pt}[CLS] \textbackslash{}input\{x\} &" in LATEX


def test_a_wide_table_is_split_evenly_and_each_part_is_labelled_and_explained():
    assert re.findall(r"\\label\{(.*)\}", LATEX) == ["tab:x:y:results", "tab:x:y:results:2"]
    assert re.findall(r"\\centering\\hspace\{0pt\}([a-g]) ", LATEX) == [*"abcdefg"]
    assert [line.count("p{") for line in LATEX.splitlines() if "begin{tabular" in line] == [4, 5]
    assert LATEX.count("Actioner: E.T.") == 2


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")
@pytest.mark.parametrize("layout", ["onecolumn", "twocolumn"])
def test_it_compiles_in_a_plain_article_and_fits_its_width(tmp_path, layout):
    document = rf"\documentclass[{layout}]{{article}}\begin{{document}}{LATEX}\end{{document}}"
    (tmp_path / "paper.tex").write_text(document)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert b"Overfull" not in (tmp_path / "paper.log").read_bytes()
