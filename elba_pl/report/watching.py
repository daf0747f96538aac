"""Which runs the report's episode viewer shows."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from elba_pl.report.results import Run
from elba_pl.report.studies import SplitResults, Study
from elba_pl.storage.errors import ElbaError


class Watched(NamedTuple):
    about: str
    runs: list[Path]


def choose_runs(studies: Sequence[Study], row: str | None, ids: Sequence[str]) -> Watched:
    """The first row that asks, beside its baseline; or the row named. It must have these ids."""
    offers = list(_rows(studies))
    if row is not None and not (offers := [each for each in offers if each[1] == row]):
        known = ", ".join(dict.fromkeys(repr(label) for _, label in _rows(studies)))
        raise ElbaError(f"--row is {row!r}. Give one of: {known}.")
    offers = [(v, r) for v, r in offers if {*ids} <= {e.instance_id for e in v.episodes[r]}]
    if not offers:
        raise ElbaError(
            f"No run has all of --episodes {' '.join(ids)}. Give a number, or instance ids from "
            "one run's episodes.jsonl."
        )
    view, row = min(
        offers, key=lambda o: (not _asks(o[0].runs[o[1]][0]), not o[0].baseline_of(o[1]))
    )
    labels = [view.index.baselines[row], row] if view.baseline_of(row) else [row]
    shown = f"A is “{labels[0]}” and B is “{row}”" if len(labels) == 2 else f"The row “{row}”"
    about = f"{shown}, from “{view.index.title}” on {view.name}."
    return Watched(about, [view.runs[label][0].root for label in labels])


def _rows(studies: Sequence[Study]) -> Iterator[tuple[SplitResults, str]]:
    splits = (view for study in studies for view in study.views if not view.parts)
    return ((view, row) for view in splits for row in view.runs)


def _asks(run: Run) -> bool:
    return any(episode.questions_consulted or episode.questions_kept for episode in run.episodes)
