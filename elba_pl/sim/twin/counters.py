"""A counter's true outline. The box of an L or a U also covers the floor inside it."""

import statistics
from collections.abc import Iterator, Sequence

from elba_pl.sim.twin.body import Array
from elba_pl.sim.twin.box import SIDES, Box, Side, X, Z, carved

_WIDEST_ISLAND = 1.35
_SHALLOWEST, _DEEPEST = 0.55, 0.85  # of a run of counter
_BAR = 1.0
_MANY = 60  # places, which then show all of it
_LONGEST_GAP = 1.0  # between two signs of one run


def outline(
    box: Box, units: Sequence[Box], areas: Sequence[Box], stood: Sequence[Box], walked: Array
) -> list[Box]:
    """Runs of counter along the box's sides, and wherever else there is a sign of it.

    The signs are the units under it, the areas of its grids, and the places at which things have
    stood on it. `walked` is (n, 2): places at which there is floor.
    """
    is_plain = min(box.size[::2]) < (_SHALLOWEST + 0.15 if len(stood) >= _MANY else _WIDEST_ISLAND)
    if is_plain and not _is_walked(box, walked):
        return [box]
    units = [unit for unit in units if box.ground_distance(*unit.centre[::2]) == 0]
    pieces: list[Box] = []
    runs = [run for side in SIDES for run in _runs(box, side, units, stood)]
    for part in (*runs, *areas, *(unit.grown(0.02) for unit in units)):
        if box.shares_ground(part) and not _is_walked(part, walked):
            pieces += carved(_above(part, box), pieces)
    for place in stood:  # in a cut corner, or on a bar
        if not any(piece.ground_distance(*place.centre[::2]) == 0 for piece in pieces):
            pieces += carved(_above(place.grown(0.05), box), pieces)
    return pieces


def _above(part: Box, box: Box) -> Box:
    """The part of the box that has the other's footprint."""
    for axis in (X, Z):
        low, high = max(box.low[axis], part.low[axis]), min(box.high[axis], part.high[axis])
        box = box.spanning(axis, low, high)
    return box


def _runs(box: Box, side: Side, units: Sequence[Box], stood: Sequence[Box]) -> Iterator[Box]:
    axis, sign = side
    along = X + Z - axis

    def depth(thing: Box) -> float:
        return sign * (box.side(axis, sign) - thing.side(axis, -sign))

    signs = sorted((s for s in (*units, *stood) if depth(s) < _DEEPEST), key=lambda s: s.low[along])
    fronts = [d for d in map(depth, units) if _SHALLOWEST - 0.15 < d < _BAR]
    strip = box.wall(axis, sign, statistics.median_high(fronts or [_SHALLOWEST]) + 0.02)
    spans: list[list[float]] = []
    for thing in signs:
        if spans and thing.low[along] - spans[-1][1] < _LONGEST_GAP:
            spans[-1][1] = max(spans[-1][1], thing.high[along])
        else:
            spans.append([thing.low[along], thing.high[along]])
    for start, end in spans:
        low, high = box.low[along], box.high[along]
        if end - start < _DEEPEST:  # only the end of a run along the next side
            continue
        start, end = (
            low if start - low < _DEEPEST else start,
            high if high - end < _DEEPEST else end,
        )
        yield strip.spanning(along, start, end)


def _is_walked(box: Box, walked: Array) -> bool:
    return bool(((walked > box.low[::2]) & (walked < box.high[::2])).all(1).any())
