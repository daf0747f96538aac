"""An experiment's figures, drawn as its YAML file describes them."""

import io
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.transforms import offset_copy

from elba_pl.contracts.measures import MEASURES, SUCCESS
from elba_pl.report.index import Figure, Row
from elba_pl.report.question_types import DIFFERENCE, question_types
from elba_pl.report.results import Results
from elba_pl.report.sheet import Cell, Number, Sheet

# Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osD^vPXh"
_GREY = "#6b7280"
_STYLE: Any = {
    "font.size": 9,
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
    with matplotlib.rc_context(_STYLE):
        if figure.kind == "question_types":
            sheet = question_types(view, [row.label for row in rows], slug)
            canvas = _bars(sheet)
        else:
            canvas = (_gains if figure.kind == "gains" else _curves)(view, figure, rows)
        worlds = dict.fromkeys(run.world for run in view.all_runs)
        source = f"{view.name}: {'; '.join(worlds)}. 95% intervals over games."
        canvas.suptitle(source, fontsize=7.5, color=_GREY)
        svg, pdf = io.BytesIO(), io.BytesIO()
        canvas.savefig(svg, format="svg", metadata={"Date": None}, bbox_inches="tight")
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None}, bbox_inches="tight")
    return Drawing(slug, figure.title or slug, svg.getvalue(), pdf.getvalue(), sheet)


def _rows_of(view: Results, figure: Figure) -> list[Row]:
    return [row for row in view.index.rows if not figure.rows or row.series in figure.rows]


def _curves(view: Results, figure: Figure, rows: list[Row]) -> Canvas:
    """A sweep is a line. Another row is a point, or a dashed level where x is the sweep's."""
    canvas = Canvas((min(11.5, 4.5 + 2.3 * len(figure.y)), 3.6), layout="constrained")
    series = {row.series: [each for each in rows if each.series == row.series] for row in rows}
    sweeps = [name for name, members in series.items() if members[0].swept]
    coloured = [name for name in series if name != view.index.baseline]
    places, ticks = _places(view, figure, rows)
    swept = next((row.swept for row in rows if row.swept), "")
    x_label = figure.x_label or (swept if figure.x == "sweep" else _axis_label(figure.x))
    handles = {}
    for axes, y in zip(canvas.subplots(1, len(figure.y), squeeze=False)[0], figure.y, strict=True):
        for name, members in series.items():
            members = sorted(members, key=lambda row: places.get(row.label, 0))
            values, reach = _spans([_measured(view, row.label, y) for row in members])
            number = coloured.index(name) if name in coloured else 0
            colour = _COLOURS[number % len(_COLOURS)] if name in coloured else _GREY
            if figure.x == "sweep" and name not in sweeps:
                handles[name] = axes.axhline(values[0], color=colour, linestyle="--", linewidth=1.2)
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
            for artist in handles[name].get_children():
                artist.set_transform(offset_copy(axes.transData, canvas, shift, units="points"))
        if y == "gain":
            axes.axhline(0, color=_GREY, linewidth=0.8)
        if ticks:
            axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set(xlabel=x_label, ylabel=_axis_label(y))
        axes.margins(x=0.08)
    _legend(canvas, handles)
    return canvas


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


def _gains(view: Results, figure: Figure, rows: list[Row]) -> Canvas:
    labels = [row.label for row in rows if row.label in view.index.baselines]
    canvas = Canvas((3.2 * len(figure.y) + 2.2, 1.1 + 0.3 * len(labels)), layout="constrained")
    panels = canvas.subplots(1, len(figure.y), sharey=True, squeeze=False)[0]
    for axes, y in zip(panels, figure.y, strict=True):
        measure = SUCCESS if y == "gain" else MEASURES[y]
        values, reach = _spans([view.gain(label, measure) for label in labels])
        axes.axvline(0, color=_GREY, linewidth=0.8)
        axes.errorbar(values, range(len(labels)), xerr=reach, fmt="o", color=_COLOURS[0], ms=4.5)
        axes.set_xlabel(f"{measure.label} gain{', points' * measure.is_rate} (paired)")
    panels[0].set_yticks(range(len(labels)), labels)
    panels[0].set_ylim(max(1, len(labels)) - 0.5, -0.5)
    return canvas


def _bars(sheet: Sheet) -> Canvas:
    canvas = Canvas((7.5, 3.3), layout="constrained")
    axes: Axes = canvas.subplots()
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
    axes.set_xticks(range(len(shown)), [sheet.header[column] for column in shown])
    axes.set(ylabel="Pairs kept per 100 steps", ylim=(0, None))
    axes.grid(axis="x", visible=False)
    _legend(canvas, handles)
    return canvas


def _legend(canvas: Canvas, handles: dict[str, Any]) -> None:
    canvas.legend(handles.values(), handles, loc="outside lower center", ncols=3, frameon=False)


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
