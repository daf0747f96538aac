"""`elba report`: a page that needs no other file, a page for each row, and exports."""

import logging
import os
import shlex
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import msgspec

from elba_pl import __version__
from elba_pl.report.breakdowns import breakdowns
from elba_pl.report.figures import Drawing, draw, figures_of
from elba_pl.report.results import Results
from elba_pl.report.sheet import Sheet, as_csv, as_latex, published_sheet
from elba_pl.report.studies import Study, claim_folders, slug_of, studies_of
from elba_pl.report.summaries import details, findings, for_paper, headline, priced
from elba_pl.report.survey import survey
from elba_pl.report.table import as_markdown
from elba_pl.report.viewer.fragment import conversations_html, runs_html
from elba_pl.report.viewer.source import Games
from elba_pl.report.watching import choose_runs, row_page
from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)

_EPISODES = 4  # that a viewer shows by default
_REPLAYS = 48  # on all the rows' pages together, by default, as each takes up to some seconds


class _Panel(NamedTuple):
    """All that the page says of one view."""

    view: Results
    folder: str  # of its files, relative to the page
    findings: list[str]
    headline: Sheet
    priced: Sheet | None
    drawings: list[Drawing]
    folds: dict[str, list[Sheet]]
    pages: dict[str, str]  # by row, in its folder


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
        panels = [_panel(view, f"{slug}/{slug_of(view.name)}", out, losses) for view in study.views]
        for panel in panels:
            for name, file in panel.pages.items():
                values = row_page(panel.view, name, games, replays)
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


def _panel(view: Results, folder: str, out: Path, losses: list[str]) -> _Panel:
    """Write a view's tables and figures. What cannot be drawn is added to `losses`."""
    drawings = []
    for slug, figure in figures_of(view).items():
        try:
            drawings.append(drawing := draw(view, slug, figure))
            write_bytes(out / folder / f"{slug}.pdf", drawing.pdf)
        except ElbaError as error:
            losses.append(str(error))
    folds = {"More measures": list(details(view))}
    folds |= {f"By {by}": sheets for by, sheets in breakdowns(view).items()}
    net = priced(view) if view.priced else None
    own = filter(None, [net, *(drawing.sheet for drawing in drawings)])
    for sheet in chain(own, *folds.values()):
        _write_sheet(out, folder, sheet)
    _write_sheet(out, folder, results := headline(view), for_paper(view))
    pages = {
        row: f"row-{number}.html"
        for number, (row, runs) in enumerate(view.runs.items(), 1)
        if not (view.parts or runs[0].is_chat)  # the page's own viewer has every conversation
    }
    return _Panel(view, folder, findings(view), results, net, drawings, folds, pages)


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
