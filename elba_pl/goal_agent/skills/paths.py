"""Shortest paths over the remembered floor, among poses: a cell and a heading."""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.goal_agent.memory.floor import MIDDLE, SIDE, index_of
from elba_pl.goal_agent.memory.geometry import Floats
from elba_pl.storage.compiling import compiled
from elba_pl.teach.actions import Action
from elba_pl.teach.pose import Pose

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
