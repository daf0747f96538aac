"""Which kinds of question successful episodes keep, per step: the paper's Figure 6."""

from collections.abc import Mapping, Sequence

import msgspec

from elba_pl.contracts.agent import Consultation
from elba_pl.contracts.measures import Measure
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.language.questions import GENERATED, KINDS
from elba_pl.report.intervals import estimate
from elba_pl.report.results import Run
from elba_pl.report.run_folder import RunFolder
from elba_pl.report.sheet import Cell, Number, Sheet
from elba_pl.report.studies import SplitResults
from elba_pl.report.summaries import INTERVALS
from elba_pl.storage.errors import ElbaError

DIFFERENCE = "Generated − templates"


class _Asked(msgspec.Struct):
    """A consultation without its rivals, which are most of a run's size."""

    step: int
    chosen: Candidate | None = None
    kept: bool = False


class _Log(msgspec.Struct):
    instance_id: str
    consultations: list[_Asked]


def question_types(view: SplitResults, rows: Sequence[str], slug: str) -> Sheet:
    columns = _columns()
    measures = [_measure(label, weights) for label, weights in columns.items()]
    lines: list[list[Cell]] = []
    for row in rows:
        episodes = [record for run in view.runs[row] for record in _with_kept_pairs(run)]
        numbers = [Number(estimate(episodes, m), m, m.label == DIFFERENCE) for m in measures]
        lines.append([row, str(sum(record.success for record in episodes)), *numbers])
    note = f"Pairs kept per 100 steps, as a mean over successful episodes. {INTERVALS}"
    note += f" {view.privileges.in_sentences(rows)}"
    header = ["Row", "Episodes", *columns]
    return Sheet(f"{slug}-table", "Questions by type", header, lines, note, view.sources)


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
        asked = sum(
            weights.get(c.chosen.question.kind, 0) for c in record.consultations if c.chosen
        )
        return record.success * 100 * asked / max(1, record.traj_len), record.success

    return Measure(label, terms, is_rate=False)


def _with_kept_pairs(run: Run) -> list[EpisodeRecord]:
    decoder, path = msgspec.json.Decoder(_Log), RunFolder(run.root).episodes_file
    try:
        with path.open("rb") as lines:
            logs = {log.instance_id: log.consultations for log in map(decoder.decode, lines)}
        kept = [[each for each in logs[r.instance_id] if each.kept] for r in run.episodes]
    except (msgspec.DecodeError, KeyError) as error:
        raise ElbaError(
            f"{path}: an episode is damaged or missing ({error}). Run the experiment again."
        ) from error
    return [
        msgspec.structs.replace(
            record, consultations=[Consultation(a.step, {}, [], chosen=a.chosen) for a in pairs]
        )
        for record, pairs in zip(run.episodes, kept, strict=True)
    ]
