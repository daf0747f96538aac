"""Which kinds of question successful episodes keep, per step: the paper's Figure 6."""

from collections.abc import Mapping, Sequence

from elba_pl.contracts.measures import Measure
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.language.questions import GENERATED, KINDS
from elba_pl.report.intervals import estimate
from elba_pl.report.results import Results
from elba_pl.report.sheet import Cell, Number, Sheet
from elba_pl.report.summaries import INTERVALS

DIFFERENCE = "Generated − templates"


def question_types(view: Results, rows: Sequence[str], slug: str) -> Sheet:
    columns = _columns()
    measures = [_measure(label, weights) for label, weights in columns.items()]
    lines: list[list[Cell]] = []
    for row in rows:
        episodes = [
            record for run in view.runs[row] for record in run.read_records(with_logs=False)
        ]
        numbers = [Number(estimate(episodes, m), m, m.label == DIFFERENCE) for m in measures]
        lines.append([row, str(sum(record.success for record in episodes)), *numbers])
    note = f"Pairs kept per 100 steps, as a mean over successful episodes. {INTERVALS}"
    note += f" {view.privileges.in_sentences(rows)}"
    header = ["Row", "Episodes", *columns]
    sources = view.captions, view.privileges.weights()
    return Sheet(f"{slug}-table", "Questions by type", header, lines, note, *sources)


def _columns() -> dict[str, dict[str, int]]:
    """Return for each column how much a question of each kind counts in it."""
    templates = [kind for kind in KINDS.values() if kind.wording is not None]
    generated = {kind.name: 1 for kind in KINDS.values() if kind.wording is None}
    columns: dict[str, dict[str, int]] = {}
    for kind in templates:
        columns.setdefault(kind.column, {})[kind.name] = 1
    return columns | {
        "All templates": {kind.name: 1 for kind in templates},
        GENERATED.column: generated,
        DIFFERENCE: generated | {kind.name: -1 for kind in templates},
    }


def _measure(label: str, weights: Mapping[str, int]) -> Measure:
    def terms(record: EpisodeRecord) -> tuple[float, float]:
        kept = (each.chosen for each in record.consultations if each.chosen and each.kept)
        asked = sum(weights.get(pair.question.kind, 0) for pair in kept)
        return record.success * 100 * asked / max(1, record.traj_len), record.success

    return Measure(label, terms, is_rate=False)
