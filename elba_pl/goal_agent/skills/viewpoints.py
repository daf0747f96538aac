"""Where to stand: to reach a remembered object, or to see most of what is unseen."""

import numpy as np
from numpy.typing import NDArray

from elba_pl.goal_agent.memory.floor import FLOOR, FURNITURE, MIDDLE, SIDE
from elba_pl.goal_agent.memory.geometry import BODY_HEIGHT, EYE_HEIGHT, Floats
from elba_pl.goal_agent.skills.paths import STEPS
from elba_pl.storage.compiling import compiled
from elba_pl.teach.pose import GRID

_AHEAD = 7  # cells of a view that count as close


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
            if ahead < 0.15 or flat < least or np.hypot(flat, anchors[k, 1] - BODY_HEIGHT) > most:
                continue
            # Nothing hid it along the earlier line of sight; the further from that, the less sure.
            x, z = anchors[k, 0] - anchors[k, 3], anchors[k, 2] - anchors[k, 5]
            cost = costs[i, j, heading] + strictness * (
                1 - (x * east + z * north) / (np.hypot(x, z) * flat)
            )
            cost += strictness / 12 * side / ahead  # at the edge of the view, part of it is cut off
            for cell in range(len(tried)):
                apart = abs(tried[cell, 0] - i) + abs(tried[cell, 1] - j)
                cost += np.inf if apart == 0 else 5 / apart**2
            for tilt in (-30, 0, 30, 60):
                sin, cos = np.sin(np.radians(tilt)), np.cos(np.radians(tilt))
                depth, up = ahead * cos + drop * sin, ahead * sin - drop * cos
                total = cost + abs(tilt - horizon) / 30 + 0.6 * (tilt != 30)
                total += 2.5 * (up < -0.5 * depth and side < 0.4 * depth)  # behind the hand
                if max(side, abs(up)) < 0.82 * depth and total < totals[row]:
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
    low_x, high_x = (
        max(1, reached[:, 0].min() - _AHEAD),
        min(SIDE - 1, reached[:, 0].max() + _AHEAD),
    )
    low_z, high_z = (
        max(1, reached[:, 1].min() - _AHEAD),
        min(SIDE - 1, reached[:, 1].max() + _AHEAD),
    )
    for i in range(low_x, high_x):
        for j in range(low_z, high_z):
            base = 1.0 if seen[i, j] & FURNITURE else 0.06 if seen[i, j] & FLOOR else 0.0
            if not seen[i, j] and not looks[i, j] and step_costs[i, j] > 1:
                base = 0.7 if step_costs[i, j] < np.inf else 0.0
            for heading in range(4):
                base *= 0.15 if looks[i, j] >> heading & 1 else 1
            for heading in range(4):
                worth[i, j, heading] = (
                    base * weights[i, j] * (0.2 if looks[i, j] >> heading & 1 else 1)
                )
    gains = np.zeros(len(reached), np.float32)
    for row in range(len(reached)):
        i, j, heading = reached[row, 0], reached[row, 1], reached[row, 2]
        if (i + j) & 1 and row > 3:  # neighbours see much the same
            continue
        dx, dz = STEPS[heading, 0], STEPS[heading, 1]
        for ahead in range(1, _AHEAD):
            half = min(ahead + 1, 9 - ahead)
            for side in range(-half, half + 1):
                a, b = i + ahead * dx + side * dz, j + ahead * dz - side * dx
                if 0 <= a < SIDE and 0 <= b < SIDE:
                    gains[row] += worth[a, b, heading]
    return gains


def discount_view(weights: Floats, i: int, j: int, heading: int) -> None:
    """Lower the weights before a pose. What stays unseen from there may be behind a wall."""
    dx, dz = STEPS[heading].tolist()
    x, z = i + 3 * dx, j + 3 * dz
    weights[max(x - 4, 0) : x + 5, max(z - 4, 0) : z + 5] *= 0.5
