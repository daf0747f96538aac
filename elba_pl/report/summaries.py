"""The tables that have a line for each row of an experiment."""

from collections.abc import Iterator, Sequence
from statistics import pstdev

from elba_pl.contracts.measures import MEASURES, SUCCESS, Measure
from elba_pl.report.intervals import difference, estimate
from elba_pl.report.sheet import Cell, Number, Sheet
from elba_pl.report.studies import SplitResults
from elba_pl.report.table import baselines_in_words

INTERVALS = "With 95% intervals over games."
_RATES = [MEASURES[name] for name in ("sr", "sr_tlw", "gc", "gc_tlw")]
_COUNTS = [MEASURES[name] for name in ("consulted", "previewed", "steps", "kept")]


def level(view: SplitResults, row: str, measure: Measure) -> Number:
    return Number(estimate(view.episodes[row], measure), measure)


def gain(view: SplitResults, row: str, measure: Measure) -> Cell:
    if (baseline := view.baseline_of(row)) is None:
        if row not in view.index.baselines:
            return "baseline"
        return "other instances" if view.index.baselines[row] in view.runs else "baseline lost"
    return Number(difference(baseline, view.episodes[row], measure), measure, is_difference=True)


def gain_note(view: SplitResults) -> str:
    baselines = baselines_in_words(view.index.baselines)
    return f"A gain is in points over {baselines}, with a paired interval."


def sheet_of(
    view: SplitResults, slug: str, title: str, columns: dict[str, Sequence[Cell]], note: str
) -> Sheet:
    rows = list(zip(view.runs, *columns.values(), strict=True))
    return Sheet(
        slug,
        title,
        ["Row", *columns],
        rows,
        f"{note} {view.privileges.in_sentences()}",
        view.sources,
    )


def headline(view: SplitResults) -> Sheet:
    """The paper's layout: where two splits are pooled, they stand side by side."""
    if view.parts:
        columns: dict[str, Sequence[Cell]] = {
            f"{side} {measure.label}": _levels(part, measure)
            for side, part in zip(("Seen", "Unseen"), view.parts, strict=True)
            for measure in (SUCCESS, MEASURES["gc"])
        }
    else:
        columns = {measure.label: _levels(view, measure) for measure in _RATES}
    both = ", on both splits" * bool(view.parts)
    note = f"Rates in %; questions consulted and pairs kept per episode{both}. {INTERVALS}"
    if view.index.baseline is not None:
        columns |= {f"{m.label} gain": _gains(view, m) for m in (SUCCESS, MEASURES["gc"])}
        note += f" {gain_note(view).removesuffix('.')}{both}."
    columns["Consulted"] = _levels(view, MEASURES["consulted"])
    columns |= _words(view) | {"Kept": _levels(view, MEASURES["kept"])}
    return sheet_of(view, "results", view.index.title, columns, note)


def details(view: SplitResults) -> Iterator[Sheet]:
    if view.parts:
        rates: dict[str, Sequence[Cell]] = {m.label: _levels(view, m) for m in _RATES}
        yield sheet_of(view, "rates", "Rates on both splits", rates, f"In %. {INTERVALS}")
    if view.index.baseline is not None:
        gains = {m.label: _gains(view, m) for m in (*_RATES, MEASURES["steps"])}
        yield sheet_of(view, "gains", "Gains in every measure", gains, gain_note(view))
    counts = {measure.label: _levels(view, measure) for measure in _COUNTS} | _words(view)
    spreads = [f"{pstdev(e.questions_kept for e in each):.1f}" for each in view.episodes.values()]
    note = f"Means per episode. {INTERVALS} The paper counts the pairs kept as questions asked."
    yield sheet_of(view, "questions", "Questions and steps", counts | {"Kept, SD": spreads}, note)


def _levels(view: SplitResults, measure: Measure) -> Sequence[Cell]:
    return [level(view, row, measure) for row in view.runs]


def _words(view: SplitResults) -> dict[str, Sequence[Cell]]:
    words = MEASURES["commander_words"]
    return {words.label: _levels(view, words)} if view.privileges.has_goal_answerer else {}


def _gains(view: SplitResults, measure: Measure) -> Sequence[Cell]:
    return [gain(view, row, measure) for row in view.runs]
