"""The geometry of a view, and where the agent is by its own steps.

The agent's frame has its origin on the floor where the episode began, with y up.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.observation import Percept
from elba_pl.storage.compiling import compiled
from elba_pl.teach.pose import Pose, camera_axes

Floats = NDArray[np.float32]

BODY_HEIGHT, EYE_HEIGHT = 0.9, 1.575  # metres; reach is measured from the first
REACH = 1.46  # TEACh's 1.5 m, less what a pixel's width can add
USUAL_TILT = 30  # degrees down. TEACh begins every game so, and it shows the floor ahead.
MAYBE_GLASS = frozenset({"Bottle", "Bowl", "Cup", "SoapBottle", "Vase", "WineBottle"})
_MANY_PIXELS = 200  # of one object; beyond these, a quarter will do


class Detections(NamedTuple):
    """The objects of one view, measured. Row i is about the percept's object i."""

    pixels: NDArray[np.int32]  # (n,)
    boxes: Floats  # (n, 2, 3): the low and the high corner of what shows
    anchors: Floats  # (n, 3): a point on its near side
    ranges: Floats  # (n,): metres from the body to its nearest pixel


def eye_of(pose: Pose) -> Floats:
    """Return the camera's position."""
    x, z = pose.xz
    return np.array((x, EYE_HEIGHT, z), np.float32)


def points_of(percept: Percept, pose: Pose) -> Floats:
    """Return the point that each pixel shows, (size, size, 3)."""
    depth, objects = percept.depth, percept.objects
    is_doubtful = [each.object_type in MAYBE_GLASS and not each.is_held for each in objects]
    if any(is_doubtful):
        depth = _stood_up(depth, percept.instances, np.array([*is_doubtful, False]))
    points: Floats = _unproject(depth, eye_of(pose), camera_axes(pose.yaw, pose.horizon))
    return points


def detections_of(percept: Percept, points: Floats, pose: Pose) -> Detections:
    """Measure each object of a view."""
    return Detections(*_measure(percept.instances, points, len(percept.objects), *pose.xz))


@compiled()
def _stood_up(depth: Floats, instances: NDArray[np.int16], are: NDArray[np.bool_]) -> Floats:
    """Return the depths, with none of these objects deeper than it is wide, from its foot.

    Glass has the depth of what is behind it, which is right only where it stands on something.
    """
    size, mended = len(depth), depth.copy()
    feet, lefts, rights = np.zeros(len(are)), np.full(len(are), size), np.zeros(len(are), np.int64)
    rows, columns = np.nonzero(are[instances.ravel()].reshape(size, size))
    for at in range(len(rows)):
        index = instances[rows[at], columns[at]]
        feet[index] = depth[rows[at], columns[at]]
        lefts[index], rights[index] = (
            min(lefts[index], columns[at]),
            max(rights[index], columns[at]),
        )
    deepest = feet * (1 + 2 * (rights - lefts + 1) / size)
    for at in range(len(rows)):
        pixel = rows[at], columns[at]
        mended[pixel] = min(depth[pixel], deepest[instances[pixel]])
    return mended


@compiled()
def _unproject(depth: Floats, eye: Floats, axes: Floats) -> Floats:
    size = len(depth)
    points = np.empty((size, size, 3), np.float32)
    for row in range(size):
        up = np.float32(1 - (2 * row + 1) / size)
        x, y, z = (
            axes[2, 0] + up * axes[1, 0],
            axes[2, 1] + up * axes[1, 1],
            axes[2, 2] + up * axes[1, 2],
        )
        for column in range(size):
            across, far = np.float32((2 * column + 1) / size - 1), depth[row, column]
            points[row, column, 0] = eye[0] + far * (x + across * axes[0, 0])
            points[row, column, 1] = eye[1] + far * y
            points[row, column, 2] = eye[2] + far * (z + across * axes[0, 2])
    return points


@compiled()
def _measure(
    instances: NDArray[np.int16], points: Floats, count: int, x: float, z: float
) -> tuple[NDArray[np.int32], Floats, Floats, Floats]:
    pixels, boxes = np.zeros(count, np.int32), np.empty((count, 2, 3), np.float32)
    boxes[:, 0], boxes[:, 1] = np.inf, -np.inf
    anchors, nearest = np.zeros((count, 3), np.float32), np.full(count, np.inf, np.float32)
    for row in range(len(points)):
        for column in range(len(points)):
            index = instances[row, column]
            if index < 0 or (pixels[index] > _MANY_PIXELS and (row | column) & 1):
                continue
            pixels[index] += 1
            for axis in range(3):
                boxes[index, 0, axis] = min(boxes[index, 0, axis], points[row, column, axis])
                boxes[index, 1, axis] = max(boxes[index, 1, axis], points[row, column, axis])
            a, b, c = points[row, column, 0], points[row, column, 1], points[row, column, 2]
            square = (a - x) ** 2 + (b - BODY_HEIGHT) ** 2 + (c - z) ** 2
            if square < nearest[index]:
                nearest[index] = square
                anchors[index, 0], anchors[index, 1], anchors[index, 2] = a, b, c
    return pixels, boxes, anchors, np.sqrt(nearest)


_TOLERANCE = 0.09  # the share by which two depths of one point may differ
_STRIDE = 3  # pixels
_NOTHING, _HELD = -1, -2  # in place of a type's code
_EDGE = 1.001  # keeps a point on the edge of the view from rounding to a pixel beyond it


def has_moved(before: Percept, after: Percept, start: Pose, end: Pose) -> bool:
    """Return whether the second view is better explained from `end` than from `start`."""
    if np.array_equal(before.depth, after.depth):
        return _have_outlines_moved(before, after)
    kinds: dict[str, int] = {}
    old, new = (
        # NO_INSTANCE indexes the last. What is held moves with the camera, and tells nothing.
        np.array(
            [_HELD if o.is_held else kinds.setdefault(o.object_type, len(kinds)) for o in p.objects]
            + [_NOTHING],
            np.int32,
        )
        for p in (before, after)
    )
    cameras = [(eye_of(pose), camera_axes(pose.yaw, pose.horizon)) for pose in (start, end)]
    views = (before.depth, before.instances, old, after.depth, after.instances, new)
    return bool(_evidence(*views, *cameras[0], *cameras[1]) >= 0)


def _have_outlines_moved(*views: Percept) -> bool:
    """Return whether two masks differ, but for what is on: water and flames flicker."""
    is_on = [np.array([*(each.is_on for each in v.objects), False])[v.instances] for v in views]
    is_steady = ~(is_on[0] | is_on[1])
    old, new = (view.instances[is_steady] for view in views)
    return not np.array_equal(np.diff(old) != 0, np.diff(new) != 0)


@compiled()
def _evidence(
    old_depth: Floats,
    old_instances: NDArray[np.int16],
    old_kinds: NDArray[np.int32],
    depth: Floats,
    instances: NDArray[np.int16],
    kinds: NDArray[np.int32],
    start: Floats,
    start_axes: Floats,
    end: Floats,
    end_axes: Floats,
) -> float:
    """Return by how much the new pixels fit the old view better if the camera moved."""
    size, evidence = len(depth), 0.0
    for row in range(1, size, _STRIDE):
        for column in range(1, size, _STRIDE):
            kind, far = kinds[instances[row, column]], depth[row, column]
            if kind == _HELD:
                continue
            across, up = (2 * column + 1) / size - 1, 1 - (2 * row + 1) / size
            right = above = ahead = 0.0
            for axis in range(3):
                ray = end_axes[2, axis] + up * end_axes[1, axis] + across * end_axes[0, axis]
                offset = end[axis] + far * ray - start[axis]
                right += offset * start_axes[0, axis]
                above += offset * start_axes[1, axis]
                ahead += offset * start_axes[2, axis]
            if ahead <= max(abs(right), abs(above)) * _EDGE:  # outside the old view
                continue
            r, c = int((1 - above / ahead) * size / 2), int((1 + right / ahead) * size / 2)
            if_still, if_moved = (
                old_kinds[old_instances[row, column]],
                old_kinds[old_instances[r, c]],
            )
            if if_still == _HELD or if_moved == _HELD:
                continue
            evidence += min(abs(old_depth[row, column] / far - 1), _TOLERANCE) / _TOLERANCE
            evidence -= min(abs(old_depth[r, c] / ahead - 1), _TOLERANCE) / _TOLERANCE
            if min(kind, if_still, if_moved) >= 0:
                evidence += (if_still != kind) - (if_moved != kind)
    return evidence
