"""`elba report`: one HTML page that needs no other file, and its tables and figures as files."""

import logging
import os
import shlex
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import msgspec

from elba_pl import __version__
from elba_pl.report.breakdowns import breakdowns
from elba_pl.report.export_folders import claim_folders
from elba_pl.report.figures import Drawing, draw, figures_of
from elba_pl.report.findings import findings
from elba_pl.report.latex import as_latex
from elba_pl.report.published import published_sheet
from elba_pl.report.results import Results
from elba_pl.report.sheet import Sheet, as_csv
from elba_pl.report.studies import Study, slug_of, studies_of
from elba_pl.report.summaries import details, headline
from elba_pl.report.survey import survey
from elba_pl.report.table import as_markdown
from elba_pl.report.viewer.fragment import conversations_html, viewer_html
from elba_pl.report.watching import choose_runs
from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)

EPISODES = 4  # that the viewer shows by default


class _Panel(NamedTuple):
    """All that the page says of one view."""

    view: Results
    folder: str  # of its files, relative to the page
    findings: list[str]
    headline: Sheet
    drawings: list[Drawing]
    folds: dict[str, list[Sheet]]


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
    for loss in losses:
        log.warning("Warning: %s", loss)
    studies = studies_of(results)
    viewer = _viewer(studies, data, episodes, row)  # first, as it finds mistakes in the flags
    sections = []
    for study, slug in zip(studies, claim_folders(studies, out), strict=True):
        published = study.index.published and published_sheet(study.index.published)
        if published:
            _write_sheet(out, slug, published)
        panels = [_panel(view, f"{slug}/{slug_of(view.name)}", out) for view in study.views]
        sections.append({"study": study, "slug": slug, "panels": panels, "published": published})
    worlds = dict.fromkeys(run.world for each in results for run in each.all_runs)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("elba_pl.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"base64": lambda raw: b64encode(raw).decode(), "as_flags": _as_flags}
    templates.filters["relative"] = os.path.relpath
    page = templates.get_template("page.html").render(
        sections=sections, worlds=worlds, losses=losses, viewer=viewer, version=__version__
    )
    write_bytes(out / "index.html", page.encode())
    return out / "index.html"


def _panel(view: Results, folder: str, out: Path) -> _Panel:
    drawings = [draw(view, slug, figure) for slug, figure in figures_of(view).items()]
    folds = {"More measures": list(details(view))}
    folds |= {f"By {by}": sheets for by, sheets in breakdowns(view).items()}
    panel = _Panel(view, folder, findings(view), headline(view), drawings, folds)
    own = [drawing.sheet for drawing in drawings if drawing.sheet]
    for sheet in (panel.headline, *own, *(sheet for each in folds.values() for sheet in each)):
        _write_sheet(out, folder, sheet)
    for drawing in drawings:
        write_bytes(out / folder / f"{drawing.slug}.pdf", drawing.pdf)
    return panel


def _write_sheet(out: Path, folder: str, sheet: Sheet) -> None:
    forms = {"md": as_markdown(sheet), "csv": as_csv(sheet), "tex": as_latex(sheet, folder)}
    for suffix, text in forms.items():
        write_bytes(out / folder / f"{sheet.slug}.{suffix}", text.encode())


def _as_flags(flags: dict[str, Any]) -> str:
    def words(value: Any) -> list[str]:
        if isinstance(value, list):
            return list(map(str, value))
        return [value if isinstance(value, str) else msgspec.json.encode(value).decode()]

    return shlex.join(w for k, v in flags.items() for w in (f"--{k.replace('_', '-')}", *words(v)))


def _viewer(
    studies: list[Study], data: Path | None, episodes: Sequence[str] | int | None, row: str | None
) -> dict[str, str] | None:
    if episodes == 0:
        return None
    watched = choose_runs(studies, row, [] if isinstance(episodes, int | None) else episodes, data)
    try:
        if watched.are_chats:
            most = episodes if isinstance(episodes, int) else None
            html = conversations_html(watched.runs, data, most)
        else:
            roots = [*watched.runs.values()]
            html = viewer_html(roots, data, episodes or EPISODES, [*watched.runs])
    except ElbaError as error:
        if (data, episodes, row) != (None, None, None):
            raise
        # Results are often read on a machine without the games. The tables need none.
        log.warning("Warning: the page has no episodes. %s", error)
        return {"about": f"No episode could be replayed. {error}", "html": ""}
    return {"about": watched.about, "html": html}
