"""Recovering the grids on which Unity places things, from spots at which things stood."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product
from statistics import median_high

from elba_pl.sim.twin.box import Box, Triple, X, Y, Z
from elba_pl.sim.twin.facts import Grid

_INNER_LINES = 7  # of 9; nothing fits on the outer two
_SAME = 0.0025  # metres
_FINEST = 0.015


@lru_cache(maxsize=256)  # leaving one game out changes few receptacles
def grids_of(spots: tuple[Triple, ...]) -> list[Grid]:
    """Spots that share rows and columns form a grid. Those on no grid yield nothing."""
    grids = []
    for group in _linked(sorted(spots)):
        for (xs, x_pitch), (zs, z_pitch) in product(_runs(group, X), _runs(group, Z)):
            members = [s for s in group if xs[0] <= s[X] <= xs[-1] and zs[0] <= s[Z] <= zs[-1]]
            if len(members) >= 4:
                height = median_high(spot[Y] for spot in members)
                (x0, x1), (z0, z1) = _edges(xs, x_pitch), _edges(zs, z_pitch)
                lines = round((x1 - x0) / x_pitch) + 1, round((z1 - z0) / z_pitch) + 1
                grids.append(Grid(Box((x0, height, z0), (x1, height, z1)), lines))
    return grids


def _linked(spots: list[Triple]) -> Iterator[list[Triple]]:
    """Groups that are joined through a row or a column, at about one height."""
    on_line: dict[tuple[int, float], list[Triple]] = defaultdict(list)
    for spot, axis in product(spots, (X, Z)):
        on_line[axis, spot[axis]].append(spot)
    met: set[Triple] = set()
    for first in spots:
        group = [] if first in met else [first]
        met.add(first)
        for spot in group:  # it grows on the way
            for other in (*on_line[X, spot[X]], *on_line[Z, spot[Z]]):
                if other not in met and abs(other[Y] - spot[Y]) < 0.025:
                    met.add(other)
                    group.append(other)
        if len(group) >= 4:
            yield group


def _runs(group: list[Triple], axis: int) -> list[tuple[list[float], float]]:
    """Evenly spaced lines with their pitch. Neighbouring grids can share the other axis."""
    weights = Counter(spot[axis] for spot in group)
    runs = []
    while len(lines := sorted(weights)) > 1:
        pitches = {round(b - a, 3) for a, b in pairwise(lines) if b - a > _FINEST}
        options = [
            (_in_step(lines[first:], pitch), pitch)
            for first, pitch in product(range(len(lines) - 1), sorted(pitches, reverse=True))
        ]
        run, pitch = max(
            options, key=lambda o: sum(map(weights.__getitem__, o[0])), default=([], 0)
        )
        if len(run) < 2:
            break
        span = run[-1] - run[0]
        runs.append((run, span / round(span / pitch)))
        weights = Counter({x: n for x, n in weights.items() if not run[0] <= x <= run[-1]})
    return runs


def _in_step(lines: list[float], pitch: float) -> list[float]:
    run = lines[:1]
    for line in lines[1:]:
        steps = round((line - run[-1]) / pitch)
        fits = steps > 0 and abs(line - run[-1] - steps * pitch) < _SAME
        if fits and line - run[0] < (_INNER_LINES - 0.5) * pitch:
            run.append(line)
    return run


def _edges(lines: list[float], pitch: float) -> tuple[float, float]:
    """Lines that no game showed can lie on either side."""
    unseen = _INNER_LINES - round((lines[-1] - lines[0]) / pitch) - 1
    margin = (1 + min(unseen, 2)) * pitch
    return round(lines[0] - margin, 4), round(lines[-1] + margin, 4)
