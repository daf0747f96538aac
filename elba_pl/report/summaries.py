"""The tables that have a line for each row of an experiment, and what they show in sentences."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import pstdev
from typing import Any

from elba_pl.contracts.records import MEASURES, NET_SUCCESS, SUCCESS, Measure
from elba_pl.report.results import Results
from elba_pl.report.sheet import Cell, Number, Sheet, markdown_table, notes_on

_VERDICTS = {
    1: "For {rows}, {score} is clearly higher than for {baseline}.",
    -1: "For {rows}, {score} is clearly lower than for {baseline}.",
    0: "For {rows}, the difference from {baseline} could be noise.",
}


def findings(view: Results) -> list[str]:
    """Return a sentence for each baseline and verdict, clear gains first; else each row's rate."""
    if all(run.is_chat for run in view.all_runs):
        judged = [each for row in view.runs for each in view.episodes[row] if each.has_goal]
        counts = f"Conversations: {len(view.runs)}. With a goal to check: {len(judged)}"
        return [f"{counts}, of which {sum(each.success for each in judged)} met it."]
    groups: dict[tuple[int, str, Measure], list[str]] = defaultdict(list)
    for row in view.runs:
        if isinstance(change := view.gain(row, view.score(row)), Number) and change.is_measured:
            verdict = int(math.copysign(change.estimate.is_clear, change.estimate.value))
            won, lost = view.won_and_lost(row)
            facts = f"{change.value} points; {won} won, {lost} lost"
            if change.is_across_agents:
                agents = map(view.privileges.agent, (row, view.index.baselines[row]))
                facts += f"; a gain across agents, {' over '.join(agents)}"
            key = verdict, view.index.baselines[row], change.measure
            groups[key].append(_described(view, row, facts))
    if not groups:
        rated = [row for row in view.runs if view.level(row).is_measured]
        rows = ", ".join(_described(view, row) for row in rated)
        return [f"Success, with no paired rows to give a gain: {rows}."] if rated else []
    return [
        sentence.format(
            baseline=_described(view, baseline),
            rows=" and ".join(members),
            score="net success" if measure is NET_SUCCESS else "success",
        )
        for verdict, sentence in _VERDICTS.items()
        for (own, baseline, measure), members in groups.items()
        if own == verdict
    ]


def _described(view: Results, row: str, *facts: str) -> str:
    ceiling = ["a ceiling, not a result of asking well"] * view.privileges.is_ceiling(row)
    level = f"{view.level(row, view.score(row)).value}%{' net' * (row in view.priced)}"
    return f"“{row}” ({'; '.join([level, *facts, *ceiling])})"


Columns = dict[str, Sequence[Cell]]

INTERVALS = "With 95% intervals over games."
_NET = "Net success is SR less the price times the answers' cost per episode, in %."
_RATES = [MEASURES[name] for name in ("sr", "sr_tlw", "gc", "gc_tlw")]
_COUNTS = [MEASURES[name] for name in ("consulted", "previewed", "steps", "kept")]


def gain_note(view: Results) -> str:
    return f"A gain is in points over {view.index.baselines_in_words}, with a paired interval."


def sheet_of(
    view: Results, slug: str, title: str, columns: Columns, note: str, only: Sequence[str] = ()
) -> Sheet:
    rows = list(zip(only or view.runs, *columns.values(), strict=True))
    note = f"{note} {view.privileges.in_sentences(only or None)}"
    return Sheet(
        slug, title, ["Row", *columns], rows, note, view.captions, view.privileges.weights()
    )


def headline(view: Results) -> Sheet:
    """The paper's layout: where two splits are pooled, they stand side by side."""
    if view.parts:
        columns: Columns = {
            f"{side} {measure.label}": levels(part, measure)
            for side, part in zip(("Seen", "Unseen"), view.parts, strict=True)
            for measure in (SUCCESS, MEASURES["gc"])
        }
    else:
        columns = {measure.label: levels(view, measure) for measure in _RATES}
    columns |= _gains_and_questions(view, SUCCESS, MEASURES["gc"]) | _words(view)
    columns["Kept"] = levels(view, MEASURES["kept"])
    return _results(view, columns, "Rates in %; questions consulted and pairs kept per episode")


def for_paper(view: Results) -> Sheet:
    """Return as much of the headline as one table in a paper holds."""
    sides = zip(("Seen ", "Unseen "), view.parts, strict=True) if view.parts else [("", view)]
    columns: Columns = {
        f"{side}{name.upper()} [TLW]": [part.with_weighted(row, name) for row in view.runs]
        for side, part in sides
        for name in ("sr", "gc")
    }
    about = "Rates in %, length-weighted in brackets; questions consulted per episode"
    return _results(view, columns | _gains_and_questions(view, SUCCESS), about)


def _gains_and_questions(view: Results, *measures: Measure) -> Columns:
    columns = {f"{m.label} gain": gains(view, m) for m in measures if view.index.baselines}
    return columns | {"Consulted": levels(view, MEASURES["consulted"])}


def _results(view: Results, columns: Columns, about: str) -> Sheet:
    both = ", on both splits" * bool(view.parts)
    note = f"{about}{both}. {INTERVALS}"
    if view.index.baselines:
        note += f" {gain_note(view).removesuffix('.')}{both}."
    return sheet_of(view, "results", view.index.title, columns, note)


def priced(view: Results) -> Sheet:
    """Return the table of the rows that had a price."""
    sides = zip(("Seen", "Unseen"), view.parts, strict=True) if view.parts else ()
    columns: Columns = {"Price": [f"{view.runs[row][0].price:g}" for row in view.priced]}
    for name, part in (*sides, (NET_SUCCESS.label, view)):
        columns[name] = [part.level(row, NET_SUCCESS) for row in view.priced]
    if view.index.baselines:
        columns["Net gain"] = [view.gain(row, NET_SUCCESS) for row in view.priced]
    for measure in (MEASURES["cost"], MEASURES["not_understood"]):
        columns[measure.label] = [view.level(row, measure).value for row in view.priced]
    note = f"{_NET} {INTERVALS}{f' {gain_note(view)}' if view.index.baselines else ''}"
    return sheet_of(view, "priced", "Net success", columns, note, view.priced)


def details(view: Results) -> Iterator[Sheet]:
    if view.parts:
        rates = {m.label: levels(view, m) for m in _RATES}
        yield sheet_of(view, "rates", "Rates on both splits", rates, f"In %. {INTERVALS}")
    if view.index.baselines:
        each = {m.label: gains(view, m) for m in (*_RATES, MEASURES["steps"])}
        yield sheet_of(view, "gains", "Gains in every measure", each, gain_note(view))
    counts = {measure.label: levels(view, measure) for measure in _COUNTS} | _words(view)
    spreads = [f"{pstdev(e.questions_kept for e in each):.1f}" for each in view.episodes.values()]
    note = f"Means per episode. {INTERVALS} The paper counts the pairs kept as questions asked."
    yield sheet_of(view, "questions", "Questions and steps", counts | {"Kept, SD": spreads}, note)


def levels(view: Results, measure: Measure) -> Sequence[Cell]:
    return [view.level(row, measure) for row in view.runs]


def gains(view: Results, measure: Measure) -> Sequence[Cell]:
    return [view.gain(row, measure) for row in view.runs]


def _words(view: Results) -> Columns:
    words = MEASURES["commander_words"]
    return {words.label: levels(view, words)} if view.privileges.has_goal_answerer else {}


_LLM_USE = (
    "Language model of {}: {calls:,} calls ({cached:,} cached, {retries:,} retries), "
    "{prompt_tokens:,} tokens in and {completion_tokens:,} out; {unparsed:,} replies did not parse."
)


def results_table(view: Results) -> str:
    """Return, for a terminal, the rates as in the paper's Table 2, and how each row asked."""
    runs = view.runs
    tables = [_by_row(view, _rates), _by_row(view, _asking)]
    legend = [
        "SR is the success rate and GC the share of goal conditions met, in %, with intervals over "
        "games. Brackets weight them by the trajectory's length.",
        "Per episode: questions put to the answerer, pairs kept, answers previewed.",
    ]
    if view.priced:
        sheet = priced(view)
        net = markdown_table(sheet.header, [[*map(str, row)] for row in sheet.rows])
        tables.insert(0 if view.leads_with_net else 1, net)
        legend.append(_NET)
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


def _by_row(view: Results, cells_of: Callable[[Results, str], dict[str, str]]) -> str:
    lines = [{"Row": row} | cells_of(view, row) for row in view.runs]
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


_SHOWN = 8  # kinds of disagreement, for each measure


def agreement_lines(report: dict[str, Any]) -> list[str]:
    """Return the figures of `replay.json`, for a terminal."""
    lines = []
    for measure, trials in report["trials"].items():
        share = "no trials" if report[measure] is None else f"{report[measure]:.4f} of {trials}"
        lines.append(f"\n{measure}: {share}")
        for kind in [k for k in report["disagreements"] if k["measure"] == measure][:_SHOWN]:
            what = f"{kind['action']} {kind['object_type']}".strip()
            lines.append(f"{kind['count']:7}  {what:<24}{kind['cause']:<30}{kind['events'][0]}")
    if rates := report.get("failure_rates"):
        lines.append(f"\n{'Attempts that fail':<40}{'Unity':>8}{'twin':>8}{'rough':>8}")
        for name, (count, *shares) in rates.items():
            lines.append(f"{count:7}  {name:<31}" + "".join(f"{each:8.1%}" for each in shares))
    if floors := report.get("floor_map"):
        scores = f"precision {floors['precision']:.3f}, recall {floors['recall']:.3f}"
        lines.append(f"\nfloor_map: {scores}, in {floors['rooms']} rooms")
    return lines
