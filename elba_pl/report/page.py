"""`elba report`: a page that needs no other file, a page for each row, and exports."""

import logging
import os
import shlex
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import msgspec

from elba_pl import __version__
from elba_pl.report.breakdowns import breakdowns, cause_of
from elba_pl.report.episode_rows import episode_row, intent_text, is_own
from elba_pl.report.figures import draw, figures_of
from elba_pl.report.results import Results
from elba_pl.report.run import Run
from elba_pl.report.sheet import Number, Sheet, as_csv, as_latex, as_markdown, published_sheet
from elba_pl.report.summaries import details, findings, for_paper, headline, priced
from elba_pl.report.survey import Study, claim_folders, slug_of, studies_of, survey
from elba_pl.report.viewer.fragment import conversations_html, runs_html
from elba_pl.report.viewer.story import Games
from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)


_EPISODES = 4  # that a viewer shows by default
_REPLAYS = 48  # on all the rows' pages together, by default, as each takes up to some seconds


class _Panel:
    """All that the page says of one view.

    Attributes:
        folder: Of its files, relative to the page.
        pages: The file of each row, in that folder.
        losses: Why a figure could not be drawn.
    """

    def __init__(self, view: Results, folder: str) -> None:
        self.view, self.folder = view, folder
        self.findings, self.headline = findings(view), headline(view)
        self.priced = priced(view) if view.priced else None
        self.folds = {"More measures": list(details(view))}
        self.folds |= {f"By {by}": sheets for by, sheets in breakdowns(view).items()}
        self.pages = {
            row: f"row-{number}.html"
            for number, (row, runs) in enumerate(view.runs.items(), 1)
            if not (view.parts or runs[0].is_chat)  # the page's own viewer has every conversation
        }
        self.drawings, self.losses = [], []
        for slug, figure in figures_of(view).items():
            try:
                self.drawings.append(draw(view, slug, figure))
            except ElbaError as error:
                self.losses.append(str(error))

    def export(self, out: Path) -> None:
        """Write its tables and figures as files."""
        for drawing in self.drawings:
            write_bytes(out / self.folder / f"{drawing.slug}.pdf", drawing.pdf)
        own = filter(None, [self.priced, *(drawing.sheet for drawing in self.drawings)])
        for sheet in chain(own, *self.folds.values()):
            _write_sheet(out, self.folder, sheet)
        _write_sheet(out, self.folder, self.headline, for_paper(self.view))


def write_report(
    folder: Path,
    out: Path,
    data: Path | None = None,
    episodes: Sequence[str] | int | None = None,
    row: str | None = None,
    baseline: str | None = None,
) -> Path:
    """Report on the experiments and runs under `folder`, and return the page's path."""
    results, losses = survey(folder, baseline)
    studies, games = studies_of(results), Games(data)
    # First, as it finds mistakes in the flags.
    viewer = _viewer(studies, games, episodes, row, is_asked_for=any((data, episodes, row)))
    rows = sum(len(each.runs) for each in results)
    replays = episodes if isinstance(episodes, int) else min(_EPISODES, _REPLAYS // rows or 1)
    sections = []
    for study, slug in zip(studies, claim_folders(studies, out), strict=True):
        published = study.index.published and published_sheet(study.index.published)
        if published:
            _write_sheet(out, slug, published)
        panels = [_Panel(view, f"{slug}/{slug_of(view.name)}") for view in study.views]
        for panel in panels:
            panel.export(out)
            losses += panel.losses
            for name, file in panel.pages.items():
                values = _row_page(panel.view, name, games, replays)
                losses += [values["damage"]] if values["damage"] else []
                page = _rendered("row.html", values | {"files": panel.pages, "slug": slug})
                write_bytes(out / panel.folder / file, page)
        sections.append({"study": study, "slug": slug, "panels": panels, "published": published})
    losses = list(dict.fromkeys(losses))
    for loss in losses:
        log.warning("Warning: %s", loss)
    worlds = dict.fromkeys(run.world for each in results for run in each.all_runs)
    content = {"sections": sections, "worlds": worlds, "losses": losses, "viewer": viewer}
    write_bytes(out / "index.html", _rendered("page.html", content))
    return out / "index.html"


def _rendered(template: str, values: dict[str, Any]) -> bytes:
    return _templates().get_template(template).render(values, version=__version__).encode()


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("elba_pl.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "base64": lambda raw: b64encode(raw).decode(),
        "as_flags": _as_flags,
        "relative": os.path.relpath,
        "quoted": shlex.quote,
    }
    return templates


def _write_sheet(out: Path, folder: str, sheet: Sheet, in_latex: Sheet | None = None) -> None:
    latex = as_latex(in_latex or sheet, folder)
    forms = {"md": as_markdown(sheet), "csv": as_csv(sheet), "tex": latex}
    for suffix, text in forms.items():
        write_bytes(out / folder / f"{sheet.slug}.{suffix}", text.encode())


def _as_flags(flags: dict[str, Any]) -> str:
    def words(value: Any) -> list[str]:
        if isinstance(value, list):
            return list(map(str, value))
        return [value if isinstance(value, str) else msgspec.json.encode(value).decode()]

    return shlex.join(w for k, v in flags.items() for w in (f"--{k.replace('_', '-')}", *words(v)))


def _viewer(
    studies: list[Study],
    games: Games,
    episodes: Sequence[str] | int | None,
    row: str | None,
    is_asked_for: bool,
) -> dict[str, str] | None:
    if episodes == 0:
        return None
    count, ids = (episodes, []) if isinstance(episodes, int | None) else (None, episodes)
    watched = choose_runs(studies, row, ids, games.data_hash)
    try:
        if watched.are_chats:
            html = conversations_html(watched.runs, games, count)
        else:
            html = runs_html(watched.runs, games, episodes or _EPISODES)
    except ElbaError as error:
        if is_asked_for:
            raise
        # Results are often read on a machine without the games. The tables need none.
        log.warning("Warning: the page has no episodes. %s", error)
        return {"about": f"No episode could be replayed. {error}", "html": ""}
    return {"about": watched.about, "html": html}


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
    return _beside_baseline(view, row)


def _beside_baseline(view: Results, row: str) -> Watched:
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


def _row_page(view: Results, row: str, games: Games, replays: int) -> dict[str, Any]:
    """Return the values of `row.html`. Of several seeds, the first is shown."""
    run = view.runs[row][0]
    try:
        failures, damage = _failures(run), None
    except ElbaError as error:
        failures, damage, replays = [], str(error), 0
    about, shown, _ = _beside_baseline(view, row)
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
