"""Whether a motion worked. TEACh does not say, so the agent compares the views before and after."""

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.observation import Percept
from elba_pl.goal_agent.memory.geometry import Floats, camera_axes, eye_of
from elba_pl.storage.compiling import compiled
from elba_pl.teach.pose import Pose

_TOLERANCE = 0.09  # the share by which two depths of one point may differ
_STRIDE = 3  # pixels
_NOTHING, _HELD = -1, -2  # in place of a type's code
_EDGE = 1.001  # keeps a point on the edge of the view from rounding to a pixel beyond it


def has_moved(before: Percept, after: Percept, start: Pose, end: Pose) -> bool:
    """Return whether the second view is better explained from `end` than from `start`."""
    if np.array_equal(before.depth, after.depth):
        return not np.array_equal(before.instances, after.instances)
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
