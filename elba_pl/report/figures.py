"""An experiment's figures, drawn as its YAML file describes them.

Each is drawn twice: wide for the page, and as a PDF that is one column of a paper wide.
"""

import io
import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.transforms import offset_copy

from elba_pl.contracts.records import MEASURES
from elba_pl.report.breakdowns import DIFFERENCE, question_types
from elba_pl.report.results import Figure, Results, Row
from elba_pl.report.sheet import Cell, Number, Sheet, notes_on

# Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osD^vPXh"
_GREY = "#6b7280"
_COLUMN = 3.0  # inches, which fit the narrowest common column
_CAPTION_POINTS = 6.5
_LETTERS_AN_INCH = 19  # of the caption
_LONGEST_LABEL = 54  # letters a line, in a panel of gains
_HOLLOW: Any = {"markersize": 5, "markerfacecolor": "white", "zorder": 3}
_PLATE = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
_NAME: Any = {"size": "small", "va": "bottom", "bbox": _PLATE, "in_layout": False}
_STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaee",
    "figure.constrained_layout.wspace": 0.06,
    "errorbar.capsize": 2,
    "text.parse_math": False,  # a row's name may hold a dollar sign
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.hashsalt": "elba",  # the same results give the same files
}


class Drawing(NamedTuple):
    slug: str
    title: str
    svg: bytes
    pdf: bytes
    sheet: Sheet | None  # its numbers, if no other table has them


def figures_of(view: Results) -> dict[str, Figure]:
    if view.index.figures or not any(map(view.baseline_of, view.runs)):
        return {slug: each for slug, each in view.index.figures.items() if _rows_of(view, each)}
    title = f"Gain over {view.index.baselines_in_words}"
    return {"gains": Figure("gains", title, y=["sr", "gc"])}


def draw(view: Results, slug: str, figure: Figure) -> Drawing:
    rows = _rows_of(view, figure)
    sheet = None
    if figure.kind == "question_types":
        sheet = question_types(view, [row.label for row in rows], slug)
    files = []
    for form, points, date in (("svg", 9, "Date"), ("pdf", 7.5, "CreationDate")):
        with matplotlib.rc_context(_STYLE | {"font.size": points}):
            if sheet:
                canvas = _bars(sheet, is_narrow=form == "pdf")
            else:
                plot = _gains if figure.kind == "gains" else _curves
                canvas = plot(view, figure, rows, is_narrow=form == "pdf")
            _add_caption(canvas, _caption(view, figure, rows))
            canvas.savefig(file := io.BytesIO(), format=form, metadata={date: None})
        files.append(file.getvalue())
    return Drawing(slug, figure.title or slug, files[0], files[1], sheet)


def _rows_of(view: Results, figure: Figure) -> list[Row]:
    rows = [row for row in view.index.rows if not figure.rows or row.series in figure.rows]
    if figure.kind == "question_types":  # it alone reads the records
        return [row for row in rows if not any(run.damage for run in view.runs[row.label])]
    return [row for row in rows if figure.kind != "gains" or row.label in view.index.baselines]


def _caption(view: Results, figure: Figure, rows: list[Row]) -> str:
    """Say all that a reader needs who has the figure without the page."""
    worlds = "; ".join(dict.fromkeys(run.world for run in view.all_runs))
    sentences = [f"{view.name}: {worlds}. 95% intervals over games."]
    has_gains = view.index.baselines and (figure.kind == "gains" or "gain" in figure.y)
    if has_gains:
        sentences.append(
            "A gain is clear unless it is drawn hollow or dotted: those could be noise."
        )
    if has_gains and figure.kind == "curves":  # the other kind names each row's baseline
        sentences.append(f"Gains are over {view.index.baselines_in_words}.")
    names = figure.y if figure.kind == "curves" else []
    cells = [_measured(view, row.label, name) for row in rows for name in names]
    if figure.kind == "gains":
        cells = [_gain(view, row.label, name) for row in rows for name in figure.y]
    sentences += [note for note in notes_on(cells) if not note.startswith("*")]
    return " ".join([*sentences, *view.privileges.other_code()])


def _add_caption(canvas: Canvas, text: str) -> None:
    """The figure grows by the caption's height, so its plots keep theirs."""
    width, height = canvas.get_size_inches()
    lines = textwrap.wrap(text, int(width * _LETTERS_AN_INCH))
    canvas.set_size_inches(width, height + len(lines) * 1.2 * _CAPTION_POINTS / 72)
    canvas.suptitle("\n".join(lines), fontsize=_CAPTION_POINTS, color=_GREY)


def _panels(
    count: int, size: tuple[float, float], is_narrow: bool, **shared: Any
) -> tuple[Canvas, list[Axes]]:
    """Return a figure and its panels: side by side at this size, or each this high in a column."""
    canvas = Canvas((_COLUMN, count * size[1]) if is_narrow else size, layout="constrained")
    grid = (count, 1) if is_narrow else (1, count)
    return canvas, list(canvas.subplots(*grid, squeeze=False, **shared).flat)


def _curves(view: Results, figure: Figure, rows: list[Row], is_narrow: bool = False) -> Canvas:
    """A sweep is a line. Another row is a point, or a dashed level where x is the sweep's."""
    size = min(11.5, 4.5 + 2.3 * len(figure.y)), 1.8 if is_narrow else 3.2
    canvas, panels = _panels(len(figure.y), size, is_narrow)
    series = {row.series: [each for each in rows if each.series == row.series] for row in rows}
    sweeps = [name for name, members in series.items() if members[0].swept]
    coloured = [name for name in series if name != view.index.baseline]
    places, ticks = _places(view, figure, rows)
    swept = next((row.swept for row in rows if row.swept), "")
    x_label = figure.x_label or (swept if figure.x == "sweep" else _axis_label(figure.x))
    handles: dict[str, Any] = {}
    for axes, y in zip(panels, figure.y, strict=True):
        for name, members in series.items():
            members = sorted(members, key=lambda row: places.get(row.label, 0))
            cells = [_measured(view, row.label, y) for row in members]
            values, reach = _spans(cells)
            number = coloured.index(name) if name in coloured else 0
            colour = _COLOURS[number % len(_COLOURS)] if name in coloured else _GREY
            if figure.x == "sweep" and name not in sweeps:
                dashes = ":" if _could_be_noise(cells[0]) else "--"
                handles[name] = axes.axhline(values[0], color=colour, ls=dashes, linewidth=1.2)
                axes.axhspan(
                    values[0] - reach[0, 0], values[0] + reach[1, 0], color=colour, alpha=0.08, lw=0
                )
                continue
            xs = [places[row.label] for row in members]
            # Sweeps over the same values stand a little apart, so that none hides another.
            shift = 4 * (sweeps.index(name) - (len(sweeps) - 1) / 2) if figure.x == "sweep" else 0
            form = _MARKERS[number % len(_MARKERS)] + "-" * (name in sweeps)
            handles[name] = axes.errorbar(
                xs, values, reach, fmt=form, color=colour, markersize=5, elinewidth=0.8
            )
            noise = [n for n, cell in enumerate(cells) if _could_be_noise(cell)]
            hollow = axes.plot(xs, values, form[0], markevery=noise, mec=colour, **_HOLLOW)
            for artist in (*handles[name].get_children(), *hollow):
                artist.set_transform(offset_copy(axes.transData, canvas, shift, units="points"))
        if y == "gain":
            axes.axhline(0, color=_GREY, linewidth=0.8)
        if ticks:
            axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set(xlabel=x_label, ylabel=_axis_label(y))
        axes.margins(x=0.08)
    labels = [
        name + _marks(_measured(view, row.label, y) for row in members for y in figure.y)
        for name, members in series.items()
    ]
    _legend(canvas, dict(zip(labels, handles.values(), strict=True)))
    return canvas


def _marks(cells: Iterable[Cell]) -> str:
    """Return the † and ‡ that these figures bear in the tables."""
    text = "".join(map(str, cells))
    return "".join(mark for mark in "†‡" if mark in text)


def _could_be_noise(cell: Cell) -> bool:
    return isinstance(cell, Number) and cell.is_difference and not cell.estimate.is_clear


def _places(
    view: Results, figure: Figure, rows: list[Row]
) -> tuple[dict[str, float], dict[float, str]]:
    """Each row's x, and the axis's ticks if they are a sweep's values."""
    if figure.x != "sweep":
        values, _ = _spans([_measured(view, row.label, figure.x) for row in rows])
        return {row.label: value for row, value in zip(rows, values, strict=True)}, {}
    xs = {row.label: row.x for row in rows if row.x is not None}
    numbers = {label: x for label, x in xs.items() if not isinstance(x, str)}
    if numbers == xs:
        return numbers, {x: f"{x:.3g}" for x in numbers.values()}
    words = {label: x if isinstance(x, str) else f"{x:g}" for label, x in xs.items()}
    order = list(dict.fromkeys(words.values()))
    return {label: order.index(word) for label, word in words.items()}, dict(enumerate(order))


def _gains(view: Results, figure: Figure, rows: list[Row], is_narrow: bool = False) -> Canvas:
    """Each gain's name stands above its mark, which leaves the whole width to the scale."""
    names = (f"{row.label}, over {view.index.baselines[row.label]}" for row in rows)
    labels = [textwrap.fill(name, _LONGEST_LABEL) for name in names]
    lines = 2.5 + max(label.count("\n") for label in labels)  # that each gain takes
    size = 1 + 3.6 * len(figure.y), 0.5 + len(rows) * lines * (0.11 if is_narrow else 0.145)
    canvas, panels = _panels(len(figure.y), size, is_narrow)
    for axes, y in zip(panels, figure.y, strict=True):
        cells = [_gain(view, row.label, y) for row in rows]
        values, reach = _spans(cells)
        axes.axvline(0, color=_GREY, linewidth=0.8)
        for place, (label, cell) in enumerate(zip(labels, cells, strict=True)):
            colour, fill = (_GREY, "white") if _could_be_noise(cell) else (_COLOURS[0],) * 2
            ends = reach[:, place : place + 1]
            axes.errorbar(values[place], place, xerr=ends, fmt="o", color=colour, mfc=fill, ms=4.5)
            where = 0.01, place - 0.4 / lines
            axes.text(*where, label + _marks([cell]), transform=axes.get_yaxis_transform(), **_NAME)
        measure = MEASURES["sr" if y == "gain" else y]
        axes.set_xlabel(f"{measure.label} gain{', points' * measure.is_rate} (paired)")
        axes.set(yticks=[], ylim=(len(rows) - 0.6, -0.8))
        axes.spines["left"].set_visible(False)
    return canvas


def _bars(sheet: Sheet, is_narrow: bool) -> Canvas:
    canvas, (axes,) = _panels(1, (7.5, 2.2 if is_narrow else 3), is_narrow)
    shown = [n for n, name in enumerate(sheet.header) if n >= 2 and name != DIFFERENCE]
    width, handles = 0.8 / len(sheet.rows), {}
    for number, line in enumerate(sheet.rows):
        values, reach = _spans([line[column] for column in shown])
        xs = np.arange(len(shown)) + (number + 0.5) * width - 0.4
        colour = _COLOURS[number % len(_COLOURS)]
        handles[f"{line[0]} ({line[1]} episodes)"] = axes.bar(
            xs, values, width, yerr=reach, color=colour, error_kw={"linewidth": 0.8}
        )
    axes.axvline(len(shown) - 2.5, color=_GREY, linewidth=0.8, linestyle=":")  # before the totals
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_narrow else {}
    axes.set_xticks(range(len(shown)), [sheet.header[column] for column in shown], **slant)
    axes.set(ylabel="Pairs kept per 100 steps", ylim=(0, None))
    axes.grid(axis="x", visible=False)
    _legend(canvas, handles)
    return canvas


def _legend(canvas: Canvas, handles: dict[str, Any]) -> None:
    """It goes below the plots, in as many columns as fit. The figure grows by its height."""
    width, height = canvas.get_size_inches()
    letters = width * _LETTERS_AN_INCH * _CAPTION_POINTS / matplotlib.rcParams["font.size"]
    labels = [textwrap.fill(label, int(letters) - 6) for label in handles]
    columns = max(1, int(letters // (max(map(len, labels)) + 8)))
    legend = canvas.legend(
        handles.values(), labels, loc="outside lower center", ncols=columns, frameon=False
    )
    canvas.set_size_inches(width, height + legend.get_window_extent().height / canvas.dpi)


def _gain(view: Results, row: str, name: str) -> Cell:
    return view.gain(row, MEASURES["sr" if name == "gain" else name])


def _measured(view: Results, row: str, name: str) -> Cell:
    return view.gain(row) if name == "gain" else view.level(row, MEASURES[name])


def _axis_label(name: str) -> str:
    if name == "gain":
        return "SR gain, points (paired)"
    return MEASURES[name].label + (", %" if MEASURES[name].is_rate else " per episode")


def _spans(cells: Sequence[Cell]) -> tuple[list[float], np.ndarray]:
    """Values, and (2, cells) distances to their intervals' ends. A cell of words is NaN."""
    values, reach = [], np.zeros((2, len(cells)))
    for number, cell in enumerate(cells):
        if not isinstance(cell, Number):
            values.append(math.nan)
            continue
        value, interval, *_ = cell.estimate
        low, high = interval or (value, value)
        values.append(cell.measure.scale * value)
        reach[:, number] = cell.measure.scale * np.maximum(0, [value - low, high - value])
    return values, reach
