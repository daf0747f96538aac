"""Shortest paths to each pose, and where to stand: to reach an object, or to see the unseen."""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.goal_agent.memory.floor import FLOOR, FURNITURE, MIDDLE, SIDE, index_of, square_around
from elba_pl.goal_agent.memory.geometry import BODY_HEIGHT, EYE_HEIGHT, USUAL_TILT, Floats
from elba_pl.storage.compiling import compiled
from elba_pl.teach.actions import Action
from elba_pl.teach.pose import GRID, Pose

STEPS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])  # (x, z), by heading
# The first four lead to the cell that lies so many quarter turns to the right.
_MOTIONS = (
    Action.FORWARD, Action.PAN_RIGHT, Action.BACKWARD, Action.PAN_LEFT,
    Action.TURN_RIGHT, Action.TURN_LEFT,
)  # fmt: skip
_UNDO = {
    Action.FORWARD: Action.BACKWARD, Action.PAN_RIGHT: Action.PAN_LEFT,
    Action.TURN_RIGHT: Action.TURN_LEFT,
}  # fmt: skip
_UNDO |= {undo: motion for motion, undo in _UNDO.items()}
# It does not see where a step back or sideways goes, so that costs more, and doubt weighs more.
_BLIND_FACTOR, _BLIND_REBATE = 4, 2.9  # on the cell's cost: 1.1 steps for one that was walked


class Paths(NamedTuple):
    """The cheapest way from one pose to every other. Arrays are (SIDE, SIDE, 4)."""

    start: Pose
    costs: Floats
    came_by: NDArray[np.int8]
    reached: NDArray[np.int32]  # (n, 3): the indices of the poses that can be reached

    def pose(self, row: int, horizon: int) -> Pose:
        """Return the pose of a row of `reached`."""
        x, z, heading = self.reached[row].tolist()
        return Pose((x - MIDDLE, z - MIDDLE), heading * 90, horizon)

    def cost(self, end: Pose) -> float:
        """Return the steps that it takes to a pose's cell and heading; infinite if none do."""
        return float(self.costs[(*index_of(end.cell), end.yaw // 90)])

    def motions(self, end: Pose) -> list[Action]:
        """Return the motions that lead to a pose's cell and heading."""
        motions = []
        while end[:2] != self.start[:2]:
            motions.append(_MOTIONS[self.came_by[(*index_of(end.cell), end.yaw // 90)]])
            end = end.after(_UNDO[motions[-1]])
        return motions[::-1]


def paths_from(pose: Pose, step_costs: Floats, may_pan: bool) -> Paths:
    """Return the paths from a pose.

    Args:
        pose: Where they start.
        step_costs: Of a step into each cell.
        may_pan: Whether steps sideways are allowed.
    """
    return Paths(pose, *_dijkstra(step_costs, *index_of(pose.cell), pose.yaw // 90, may_pan))


@compiled()
def _dijkstra(
    step_costs: Floats, x: int, z: int, heading: int, may_pan: bool
) -> tuple[Floats, NDArray[np.int8], NDArray[np.int32]]:
    costs = np.full((SIDE, SIDE, 4), np.inf, np.float32)
    came_by, reached = np.empty((SIDE, SIDE, 4), np.int8), np.empty((SIDE * SIDE * 4, 3), np.int32)
    costs[x, z, heading], count = 0, 0
    queue = [(np.float32(0), (x * SIDE + z) * 4 + heading)]
    while queue:
        cost, state = heapq.heappop(queue)
        x, z, heading = state // (4 * SIDE), state // 4 % SIDE, state % 4
        if cost > costs[x, z, heading]:
            continue
        reached[count, 0], reached[count, 1], reached[count, 2] = x, z, heading
        count += 1
        for motion in range(6):  # an index into `_MOTIONS`
            a, b, facing, extra = x, z, heading, np.float32(1)
            if motion >= 4:
                facing = (heading + (1 if motion == 4 else 3)) % 4
            elif motion & 1 and not may_pan:
                continue
            else:
                a, b = x + STEPS[(heading + motion) % 4, 0], z + STEPS[(heading + motion) % 4, 1]
                extra = step_costs[a, b]
                if motion:
                    extra = np.float32(_BLIND_FACTOR * extra - _BLIND_REBATE)
            if cost + extra < costs[a, b, facing]:
                costs[a, b, facing], came_by[a, b, facing] = cost + extra, motion
                heapq.heappush(queue, (np.float32(cost + extra), (a * SIDE + b) * 4 + facing))
    return costs, came_by, reached[:count]


_LEAST_AHEAD = 0.15  # metres; what is nearer is under the camera
# Tangents of angles from the camera's axis: what is well in view, and what the hand hides.
_IN_VIEW, _HAND_BELOW, _HAND_ASIDE = 0.82, 0.5, 0.4
_TILTS, _TILT_STEP = (-30, 0, 30, 60), 30  # degrees down; and how far one look up or down turns
# What counts against a pose, in steps.
_EDGE_SHARE = 1 / 12  # of `strictness`, at the edge of the view, where part of it is cut off
_BESIDE_TRIED_COST = 5  # next to a cell that failed; it falls with the square of the distance
_ODD_TILT_COST, _BEHIND_HAND_COST = 0.6, 2.5

_AHEAD, _DIAGONAL = 7, 9  # cells of a view that count as close: ahead, and ahead plus aside
_FLOOR_WORTH, _BORDER_WORTH = 0.06, 0.7  # of bare floor, and of an unseen cell that borders it
_LOOKED, _LOOKED_SO = 0.15, 0.2  # what is left of a cell's worth by a look, and again from there
_VIEWED_AHEAD, _VIEWED_CELLS, _VIEWED = 3, 4, 0.5  # a square's middle and reach; what is left


@compiled()
def approach_costs(
    reached: NDArray[np.int32],
    costs: Floats,
    anchors: Floats,
    tried: NDArray[np.int64],
    horizon: int,
    least: float,
    most: float,
    strictness: float,
) -> tuple[Floats, NDArray[np.int64]]:
    """Return for each reachable pose the cost of seeing an object from it, and the tilt for that.

    Args:
        reached: (n, 3), the poses.
        costs: Of walking to each pose.
        anchors: (k, 6), points on the object, each with a place that it shows from.
        tried: (m, 2), cells from which it could not be handled.
        horizon: The camera's present tilt.
        least: Metres over the ground that must lie between the agent and the object.
        most: Metres from the body within which the object must be.
        strictness: The cost, in steps, of seeing it from 90 degrees off the anchors' line of sight.
    """
    totals, tilts = np.full(len(reached), np.inf, np.float32), np.zeros(len(reached), np.int64)
    for row in range(len(reached)):
        i, j, heading = reached[row, 0], reached[row, 1], reached[row, 2]
        for k in range(len(anchors)):
            east, north = anchors[k, 0] - (i - MIDDLE) * GRID, anchors[k, 2] - (j - MIDDLE) * GRID
            ahead = east * STEPS[heading, 0] + north * STEPS[heading, 1]
            side = abs(east * STEPS[heading, 1] - north * STEPS[heading, 0])
            flat, drop = np.hypot(ahead, side), EYE_HEIGHT - anchors[k, 1]
            reach = np.hypot(flat, anchors[k, 1] - BODY_HEIGHT)
            if ahead < _LEAST_AHEAD or flat < least or reach > most:
                continue
            # Nothing hid it along the earlier line of sight; the further from that, the less sure.
            x, z = anchors[k, 0] - anchors[k, 3], anchors[k, 2] - anchors[k, 5]
            cost = costs[i, j, heading] + strictness * (
                1 - (x * east + z * north) / (np.hypot(x, z) * flat)
            )
            cost += strictness * _EDGE_SHARE * side / ahead
            for cell in range(len(tried)):
                apart = abs(tried[cell, 0] - i) + abs(tried[cell, 1] - j)
                cost += np.inf if apart == 0 else _BESIDE_TRIED_COST / apart**2
            for tilt in _TILTS:
                sin, cos = np.sin(np.radians(tilt)), np.cos(np.radians(tilt))
                depth, up = ahead * cos + drop * sin, ahead * sin - drop * cos
                total = cost + abs(tilt - horizon) / _TILT_STEP
                total += _ODD_TILT_COST * (tilt != USUAL_TILT)
                if up < -_HAND_BELOW * depth and side < _HAND_ASIDE * depth:
                    total += _BEHIND_HAND_COST
                if max(side, abs(up)) < _IN_VIEW * depth and total < totals[row]:
                    totals[row], tilts[row] = total, tilt
    return totals, tilts


@compiled()
def view_gains(
    reached: NDArray[np.int32],
    step_costs: Floats,
    seen: NDArray[np.uint8],
    looks: NDArray[np.uint8],
    weights: Floats,
) -> Floats:
    """Return for each reachable pose how many cells it would show that are still worth a look.

    A cell is worth 1 if it has furniture, or borders the floor and was never seen. It loses most
    of that with each heading in which it was seen, and is multiplied by its entry in `weights`.
    """
    worth = np.zeros((SIDE, SIDE, 4), np.float32)
    xs, zs = reached[:, 0], reached[:, 1]
    for i in range(max(1, xs.min() - _AHEAD), min(SIDE - 1, xs.max() + _AHEAD)):
        for j in range(max(1, zs.min() - _AHEAD), min(SIDE - 1, zs.max() + _AHEAD)):
            base = 1.0 if seen[i, j] & FURNITURE else _FLOOR_WORTH if seen[i, j] & FLOOR else 0.0
            if not seen[i, j] and not looks[i, j] and step_costs[i, j] > 1:
                base = _BORDER_WORTH if step_costs[i, j] < np.inf else 0.0
            for heading in range(4):
                base *= _LOOKED if looks[i, j] >> heading & 1 else 1
            for heading in range(4):
                again = _LOOKED_SO if looks[i, j] >> heading & 1 else 1
                worth[i, j, heading] = base * weights[i, j] * again
    gains = np.zeros(len(reached), np.float32)
    for row in range(len(reached)):
        i, j, heading = reached[row, 0], reached[row, 1], reached[row, 2]
        if (i + j) & 1 and row >= 4:  # neighbours see much the same; the nearest poses all count
            continue
        dx, dz = STEPS[heading, 0], STEPS[heading, 1]
        for ahead in range(1, _AHEAD):
            half = min(ahead + 1, _DIAGONAL - ahead)
            for side in range(-half, half + 1):
                a, b = i + ahead * dx + side * dz, j + ahead * dz - side * dx
                if 0 <= a < SIDE and 0 <= b < SIDE:
                    gains[row] += worth[a, b, heading]
    return gains


def discount_view(weights: Floats, i: int, j: int, heading: int) -> None:
    """Lower the weights before a pose. What stays unseen from there may be behind a wall."""
    dx, dz = STEPS[heading].tolist()
    weights[square_around(i + _VIEWED_AHEAD * dx, j + _VIEWED_AHEAD * dz, _VIEWED_CELLS)] *= _VIEWED
