"""The tables that have a line for each row of an experiment, and what they show in sentences."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import pstdev

from elba_pl.contracts.records import MEASURES, NET_SUCCESS, SUCCESS, Measure
from elba_pl.report.results import Results
from elba_pl.report.sheet import Cell, Number, Sheet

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
        if isinstance(change := view.gain(row, view.score(row)), Number) and _has_value(change):
            verdict = int(math.copysign(change.estimate.is_clear, change.estimate.value))
            facts = f"{change.value} points; {_won_and_lost(view, row)}"
            if change.is_across_agents:
                agents = map(view.privileges.agent, (row, view.index.baselines[row]))
                facts += f"; a gain across agents, {' over '.join(agents)}"
            key = verdict, view.index.baselines[row], change.measure
            groups[key].append(_described(view, row, facts))
    if not groups:
        rated = [row for row in view.runs if _has_value(view.level(row))]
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


def _has_value(number: Number) -> bool:
    return not math.isnan(number.estimate.value)


def _described(view: Results, row: str, *facts: str) -> str:
    ceiling = ["a ceiling, not a result of asking well"] * view.privileges.is_ceiling(row)
    level = f"{view.level(row, view.score(row)).value}%{' net' * (row in view.priced)}"
    return f"“{row}” ({'; '.join([level, *facts, *ceiling])})"


def _won_and_lost(view: Results, row: str) -> str:
    own, other = (_success_by_instance(view, name) for name in (row, view.index.baselines[row]))
    won, lost = (sum(a[key] > b[key] for key in own) for a, b in ((own, other), (other, own)))
    return f"{won} won, {lost} lost"


def _success_by_instance(view: Results, row: str) -> dict[str, float]:
    seeds = Counter(record.instance_id for record in view.episodes[row])
    wins = Counter(record.instance_id for record in view.episodes[row] if record.success)
    return {instance: wins[instance] / count for instance, count in seeds.items()}


Columns = dict[str, Sequence[Cell]]

INTERVALS = "With 95% intervals over games."
NET = "Net success is SR less the price times the answers' cost per episode, in %."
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
        columns = {
            f"{side} {measure.label}": levels(part, measure)
            for side, part in zip(("Seen", "Unseen"), view.parts, strict=True)
            for measure in (SUCCESS, MEASURES["gc"])
        }
    else:
        columns = {measure.label: levels(view, measure) for measure in _RATES}
    both = ", on both splits" * bool(view.parts)
    note = f"Rates in %; questions consulted and pairs kept per episode{both}. {INTERVALS}"
    if view.index.baselines:
        columns |= {f"{m.label} gain": gains(view, m) for m in (SUCCESS, MEASURES["gc"])}
        note += f" {gain_note(view).removesuffix('.')}{both}."
    columns["Consulted"] = levels(view, MEASURES["consulted"])
    columns |= _words(view) | {"Kept": levels(view, MEASURES["kept"])}
    return sheet_of(view, "results", view.index.title, columns, note)


def for_paper(view: Results) -> Sheet:
    """Return as much of the headline as one table in a paper holds."""
    sides = zip(("Seen ", "Unseen "), view.parts, strict=True) if view.parts else [("", view)]
    columns: Columns = {
        f"{side}{name.upper()} [TLW]": [part.with_weighted(row, name) for row in view.runs]
        for side, part in sides
        for name in ("sr", "gc")
    }
    both = ", on both splits" * bool(view.parts)
    note = f"Rates in %, length-weighted in brackets; questions consulted per episode{both}. "
    note += INTERVALS
    if view.index.baselines:
        columns["SR gain"] = gains(view, SUCCESS)
        note += f" {gain_note(view).removesuffix('.')}{both}."
    columns["Consulted"] = levels(view, MEASURES["consulted"])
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
    note = f"{NET} {INTERVALS}{f' {gain_note(view)}' if view.index.baselines else ''}"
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
