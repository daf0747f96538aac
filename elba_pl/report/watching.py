"""Which runs the report's episode viewer shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from elba_pl.report.breakdowns import cause_of
from elba_pl.report.episode_rows import episode_row, intent_text, is_own
from elba_pl.report.results import Results
from elba_pl.report.run import Run
from elba_pl.report.sheet import Number
from elba_pl.report.studies import Study
from elba_pl.report.viewer.fragment import runs_html
from elba_pl.report.viewer.source import Games
from elba_pl.storage.errors import ElbaError


class Watched(NamedTuple):
    about: str
    runs: list[tuple[str, Run]]  # each with its row
    are_chats: bool = False


def choose_runs(
    studies: Sequence[Study], row: str | None, ids: Sequence[str], data_hash: str | None
) -> Watched:
    """Choose the most telling row, or the one named, and its baseline. It must have these ids."""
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
    view, _ = min(offers, key=lambda offer: _fitness(offer[0], offer[1], data_hash))
    row = min(
        (label for own, label in offers if own is view),
        key=lambda label: (_fitness(view, label, data_hash), _interest(view, label)),
    )
    if len(offers) > 1 and view.runs[row][0].is_chat and not ids:
        chats = [(label, runs[0]) for label, runs in view.runs.items()]
        whole = [(label, run) for label, run in chats if run.is_chat and not run.damage]
        return Watched(f"The conversations on {view.name}.", whole or chats, are_chats=True)
    return beside_baseline(view, row)


def beside_baseline(view: Results, row: str) -> Watched:
    """Return a row's first run, after its baseline's if that can be shown."""
    baseline = view.baseline_of(row)
    labels = [baseline, row] if baseline and not view.runs[baseline][0].damage else [row]
    shown = f"A is “{labels[0]}” and B is “{row}”" if len(labels) == 2 else f"The row “{row}”"
    about = f"{shown}, from “{view.index.title}” on {view.name}."
    if view.privileges.are_across_agents(row, labels[0]):
        about += " They are different agents."
    if view.privileges.is_ceiling(row):
        about += f" “{row}” is a ceiling: its answerer reads out the human's recorded steps."
    return Watched(about, [(label, view.runs[label][0]) for label in labels])


def _rows(studies: Sequence[Study]) -> Iterator[tuple[Results, str]]:
    splits = (view for study in studies for view in study.views if not view.parts)
    return ((view, row) for view in splits for row in view.runs)


def _fitness(view: Results, row: str, data_hash: str | None) -> tuple[bool, ...]:
    """Lowest for a whole run on the games given, or on real ones, that asks and has a baseline."""
    run = view.runs[row][0]
    is_elsewhere = run.provenance["data_hash"] != data_hash
    return bool(run.damage), is_elsewhere, run.is_synthetic, not run.asks, not view.baseline_of(row)


def _interest(view: Results, row: str) -> tuple[bool, bool]:
    """Lowest for a row that clearly differs from its baseline, and is no ceiling."""
    is_clear = isinstance(gain := view.gain(row), Number) and gain.estimate.is_clear
    return not is_clear, view.privileges.is_ceiling(row)


def row_page(view: Results, row: str, games: Games, replays: int) -> dict[str, Any]:
    """Return the values of `row.html`. Of several seeds, the first is shown."""
    run = view.runs[row][0]
    try:
        failures, damage = _failures(run), None
    except ElbaError as error:
        failures, damage, replays = [], str(error), 0
    about, shown, _ = beside_baseline(view, row)
    try:
        html = runs_html(shown, games, replays, failures_first=True) if replays else ""
    except ElbaError as error:  # the list needs no games
        about, html = f"No episode could be replayed. {error}", ""
    return {
        "view": view,
        "row": row,
        "run": run,
        "failures": failures,
        "damage": damage,
        "viewer": {"about": about, "html": html} if replays else None,
    }


def _failures(run: Run) -> list[tuple[str, list[dict[str, Any]]]]:
    """Return each cause with its episodes, the commonest first."""
    failures = defaultdict(list)
    for record in run.read_records(with_logs=False):
        if cause := cause_of(record):
            pairs = [(each.step, each.chosen) for each in record.consultations if each.chosen]
            asked = [(step, pair) for step, pair in pairs if not is_own(pair)]
            more = {"intent": intent_text(record), "asked": asked, "own": len(pairs) - len(asked)}
            failures[cause].append(episode_row(record) | more | {"error": record.error_message})
    return sorted(failures.items(), key=lambda item: -len(item[1]))
