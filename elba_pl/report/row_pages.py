"""What the page of one row shows: some of its episodes replayed, and every failure."""

from collections import defaultdict
from typing import Any

from elba_pl.report.breakdowns import cause_of
from elba_pl.report.episode_rows import episode_row, intent_text, is_own
from elba_pl.report.results import Results
from elba_pl.report.run import Run
from elba_pl.report.viewer.fragment import runs_html
from elba_pl.report.viewer.source import Games
from elba_pl.report.watching import beside_baseline
from elba_pl.storage.errors import ElbaError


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
