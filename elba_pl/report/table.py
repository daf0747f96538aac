"""Results as Markdown tables, which also read well in a terminal."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from elba_pl.contracts.records import MEASURES
from elba_pl.report.index import Index, Row
from elba_pl.report.results import Results
from elba_pl.report.run import Run
from elba_pl.report.sheet import Cell, Sheet, notes_on, one_line
from elba_pl.report.summaries import NET, priced

_LLM_USE = (
    "Language model of {}: {calls:,} calls ({cached:,} cached, {retries:,} retries), "
    "{prompt_tokens:,} tokens in and {completion_tokens:,} out; {unparsed:,} replies did not parse."
)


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
        return re.sub(special, lambda found: f"\\{found[0]}", one_line(cell))

    header, *rows = ([*map(escaped, row)] for row in (sheet.header, *sheet.rows))
    parts = [f"**{escaped(sheet.title)}**", *map(escaped, sheet.source)]
    return "\n\n".join([*parts, markdown_table(header, rows), escaped(sheet.legend)]) + "\n"


def run_table(metrics: dict[str, Any]) -> str:
    """Return the table of one run's `metrics.json`. Its row is named after its agent."""
    run = Run(Path(), metrics)
    asking = f", ask {run.settings['ask']}" if run.provenance["agent_kind"] else ""
    row = run.agent + asking
    index = Index(name="", title="", split="", rows=[Row(row, row, [])])
    return results_table(Results(index, {row: [run]}))


def results_table(view: Results) -> str:
    """Return the rates in the form of the paper's Table 2, and below them how each row asked."""
    runs = view.runs
    tables = [_table(view, _rates), _table(view, _asking)]
    legend = [
        "SR is the success rate and GC the share of goal conditions met, in %, with intervals over "
        "games. Brackets weight them by the trajectory's length.",
        "Per episode: questions put to the answerer, pairs kept, answers previewed.",
    ]
    if view.priced:
        sheet = priced(view)
        net = markdown_table(sheet.header, [[*map(str, row)] for row in sheet.rows])
        tables.insert(0 if len(sheet.rows) == len(runs) else 1, net)  # it leads if it has every row
        legend.append(NET)
    if view.privileges.has_goal_answerer:
        legend.append("Words: those of the Commander's answers, per episode.")
    for row, each in runs.items():
        legend += [_LLM_USE.format(row, **r.metrics["llm"]) for r in each if "llm" in r.metrics]
    if (seeds := max(map(len, runs.values()))) > 1:
        legend.append(f"Means of {seeds} seeds, where the seed matters.")
    if view.index.baselines:
        over = view.index.baselines_in_words
        legend.append(f"Gain: points of SR over {over}, with a paired interval.")
    figures = (each for row in runs for each in (view.level(row), view.gain(row)))
    key = "\n".join([*legend, *notes_on(figures), *view.privileges.key()])
    return "\n\n".join([*view.captions, *tables, key])


def _table(view: Results, cells_of: Callable[[Results, str], dict[str, str]]) -> str:
    lines = [{"Model": row} | cells_of(view, row) for row in view.runs]
    return markdown_table([*lines[0]], [[*line.values()] for line in lines])


def _rates(view: Results, row: str) -> dict[str, str]:
    """A gain takes the place of GC's interval, for which a terminal then has no room."""
    sr, gc = (view.with_weighted(row, name) for name in ("sr", "gc"))
    success, conditions = {"SR [TLW]": sr.marked, "SR (95%)": sr.interval}, {"GC [TLW]": gc.marked}
    if not view.index.baselines:
        return success | conditions | {"GC (95%)": gc.interval}
    gain = str(view.gain(row)) if row in view.index.baselines else ""
    return success | {"Gain (95%)": gain} | conditions


def _asking(view: Results, row: str) -> dict[str, str]:
    words = {"Words": "commander_words"} if view.privileges.has_goal_answerer else {}
    names = {"Consulted": "consulted", **words, "Kept": "kept", "Previewed": "previewed"}
    counts = {column: view.level(row, MEASURES[name]).value for column, name in names.items()}
    agent = view.privileges.agent(row).rpartition(".")[2]
    return {"Agent": agent, **counts, "Truth": view.privileges.letters(row)}
