"""Which remembered object each detection is. Perception gives no ids, so position must tell."""

import numpy as np
from numpy.typing import NDArray

from elba_pl.goal_agent.memory.geometry import Floats
from elba_pl.storage.compiling import compiled

# How objects of a type are told apart: loose ones by distance; slices likewise, but they touch;
# doors and knobs stand edge to edge; other furniture shows a different part in each view.
LOOSE, PIECE, TILED, WIDE = range(4)
PLACED, VAGUE, AWAY = range(3)  # where it was seen; near where it was put; in the hand or gone
ANCHORS = 8  # kept for each object
NEW = -1

# Metres between two boxes of one object, at most, beyond the blur of depth.
_PIECE_GAP, _LOOSE_GAP, _WIDE_GAP, _DOOR_GAP = 0.04, 0.1, 0.2, 0.12
_VAGUE_GAP = 1.2  # metres from a click, within which what was put down lands
_BLUR = 0.02  # metres, and as much again for each metre of range
# What a match costs, in metres between middles.
_GAP_COST, _OUTSIDE_COST = 3, 5  # for a metre between the boxes, and outside a tile's box
_VAGUE_COST = 10  # so that an object with a known place is matched first
_DOOR_COST = 0.6  # if a door is not open or shut as it was
_WIDE_OFFSET_SHARE = 0.1  # the middle of what shows of furniture moves with the view
_GOOD_VIEW = 0.7  # of the pixels that gave a loose object's box: such a view replaces it


@compiled()
def _gap(a: Floats, b: Floats) -> float:
    """Metres between two boxes."""
    square = 0.0
    for axis in range(3):
        square += max(a[0, axis] - b[1, axis], b[0, axis] - a[1, axis], 0) ** 2
    return float(np.sqrt(square))


@compiled()
def _offset(a: Floats, b: Floats) -> float:
    """Metres between the middles of two boxes."""
    square = 0.0
    for axis in range(3):
        square += ((a[0, axis] + a[1, axis] - b[0, axis] - b[1, axis]) / 2) ** 2
    return float(np.sqrt(square))


@compiled()
def _outside(a: Floats, b: Floats) -> float:
    """Metres by which the middle of the first box lies outside the second."""
    most = 0.0
    for axis in range(3):
        middle = (a[0, axis] + a[1, axis]) / 2
        most = max(most, b[0, axis] - middle, middle - b[1, axis])
    return most


@compiled()
def _cost(
    seen: Floats, known: Floats, rule: int, status: int, far: float, is_open: bool, was_open: bool
) -> float:
    """How unlike a remembered object a detection of its type is; infinite if it is another."""
    gap, offset, blur = _gap(seen, known), _offset(seen, known), _BLUR + _BLUR * far
    if status == VAGUE:
        return _VAGUE_COST + offset if gap < _VAGUE_GAP else np.inf
    if rule == PIECE:
        return offset + _GAP_COST * gap if gap < _PIECE_GAP + blur else np.inf
    if rule == LOOSE:
        return offset + _GAP_COST * gap if gap < _LOOSE_GAP + blur else np.inf
    if rule == WIDE:
        return gap + _WIDE_OFFSET_SHARE * offset if gap < _WIDE_GAP + blur else np.inf
    if is_open or was_open:
        swung = _DOOR_COST * (is_open != was_open)
        return offset + gap + swung if gap < _DOOR_GAP + blur else np.inf
    outside = min(_outside(seen, known), _outside(known, seen))
    return offset + _OUTSIDE_COST * outside if outside < blur else np.inf


@compiled()
def associate(
    kinds: NDArray[np.int32],
    are_open: NDArray[np.bool_],
    boxes: Floats,
    ranges: Floats,
    known_kinds: NDArray[np.int32],
    known_open: NDArray[np.bool_],
    known_boxes: Floats,
    rules: NDArray[np.int8],
    statuses: NDArray[np.int8],
) -> NDArray[np.int32]:
    """Return for each detection the index of the remembered object that it is, or `NEW`.

    The likeliest pairs go first, and no object is matched twice. A kind of -1 is never matched.
    """
    pairs = []
    for seen in range(len(kinds)):
        for known in range(len(known_kinds)):
            if kinds[seen] == known_kinds[known] and statuses[known] != AWAY:
                cost = _cost(
                    boxes[seen],
                    known_boxes[known],
                    rules[known],
                    statuses[known],
                    ranges[seen],
                    are_open[seen],
                    known_open[known],
                )
                if cost < np.inf:
                    pairs.append((cost, seen, known))
    pairs.sort()
    matches, is_used = np.full(len(kinds), NEW, np.int32), np.zeros(len(known_kinds), np.bool_)
    for _, seen, known in pairs:
        if matches[seen] == NEW and not is_used[known]:
            matches[seen], is_used[known] = known, True
    return matches


@compiled()
def absorb(
    matches: NDArray[np.int32],
    are_open: NDArray[np.bool_],
    boxes: Floats,
    pixels: NDArray[np.int32],
    near_points: Floats,
    eye: Floats,
    known_boxes: Floats,
    known_pixels: NDArray[np.int32],
    anchors: Floats,
    rules: NDArray[np.int8],
    statuses: NDArray[np.int8],
) -> None:
    """Improve the remembered boxes and anchors with their detections, in place.

    Args:
        known_boxes: (objects, 2, 2, 3): each one's box when shut, and when open or shut.
        anchors: (objects, ANCHORS, 6): points on each, and the places that they were seen from.
    """
    for seen, known in enumerate(matches):
        if known == NEW:
            continue
        box = known_boxes[known]
        is_first = statuses[known] == VAGUE or known_pixels[known] == 0
        if is_first:
            anchors[known] = np.nan
        if is_first or (rules[known] <= PIECE and pixels[seen] >= _GOOD_VIEW * known_pixels[known]):
            box[0], box[1], known_pixels[known] = boxes[seen], boxes[seen], pixels[seen]
        elif rules[known] > PIECE:
            for layer in range(1 if are_open[seen] else 0, 2):
                for axis in range(3):
                    box[layer, 0, axis] = min(box[layer, 0, axis], boxes[seen, 0, axis])
                    box[layer, 1, axis] = max(box[layer, 1, axis], boxes[seen, 1, axis])
        statuses[known] = PLACED
        # A slot for each side that it is seen from, so that the anchors spread around it.
        x, z = near_points[seen, 0], near_points[seen, 2]
        slot = int((np.arctan2(eye[0] - x, eye[2] - z) / np.pi + 1) * ANCHORS / 2 + 0.5) % ANCHORS
        anchors[known, slot, :3], anchors[known, slot, 3:] = near_points[seen], eye
