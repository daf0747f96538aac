"""The tables that have a line for each row of an experiment."""

from collections.abc import Iterator, Sequence
from statistics import pstdev

from elba_pl.contracts.measures import MEASURES, SUCCESS, Measure
from elba_pl.report.results import Results
from elba_pl.report.sheet import Cell, Sheet

Columns = dict[str, Sequence[Cell]]

INTERVALS = "With 95% intervals over games."
_RATES = [MEASURES[name] for name in ("sr", "sr_tlw", "gc", "gc_tlw")]
_COUNTS = [MEASURES[name] for name in ("consulted", "previewed", "steps", "kept")]


def gain_note(view: Results) -> str:
    return f"A gain is in points over {view.index.baselines_in_words}, with a paired interval."


def sheet_of(view: Results, slug: str, title: str, columns: Columns, note: str) -> Sheet:
    rows = list(zip(view.runs, *columns.values(), strict=True))
    note = f"{note} {view.privileges.in_sentences()}"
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
