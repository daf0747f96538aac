"""A scripted expert: the agent's own actions that use one object."""

import math

from elba_pl.contracts.questions import Bearing
from elba_pl.oracle.navigation import BEARINGS, bearing_of, downhill, steps_from
from elba_pl.oracle.pointer import POINTER_SIZE, middle_of
from elba_pl.sim.backend import Backend, Point
from elba_pl.sim.selection import select
from elba_pl.sim.twin.box import Box
from elba_pl.teach.actions import Action
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import GRID, Pose

_TOWARDS: dict[Bearing, Action] = {
    "front": Action.FORWARD,
    "left": Action.TURN_LEFT,
    "right": Action.TURN_RIGHT,
    "behind": Action.TURN_RIGHT,
}
_WORKING_DISTANCE = 0.9  # metres; a person would not reach from further


def approach(
    backend: Backend, action: Action, obj: SceneObject
) -> tuple[list[Action], Point] | None:
    """The motions to the nearest pose from which a click selects `obj`, and that click."""
    start, box = backend.pose, Box.of(obj)
    index = next(i for i, other in enumerate(backend.objects) if other is obj)
    steps = steps_from([start.cell], backend.walkable)
    near = [
        (x, z) for x, z in steps if box.ground_distance(x * GRID, z * GRID) <= _WORKING_DISTANCE
    ]
    try:
        for horizon in (30, 60, 0):
            for cell in near:
                goal = Pose(cell, BEARINGS[bearing_of(box, Pose(cell, 0, 0))], horizon)
                backend.teleport(goal)
                point = middle_of(backend.render(POINTER_SIZE).mask, index)
                if (
                    point
                    and math.dist(point, (0.5, 0.5)) < 0.4
                    and select(backend, action, point) is obj
                ):
                    return _motions(start, goal, backend), point
    finally:
        backend.teleport(start)
    return None


def _motions(pose: Pose, goal: Pose, backend: Backend) -> list[Action]:
    steps = steps_from([goal.cell], backend.walkable)
    motions = []
    while pose != goal:
        if bearing := downhill(pose, steps):
            motion = _TOWARDS[bearing]
        elif pose.yaw != goal.yaw:
            motion = Action.TURN_LEFT if (goal.yaw - pose.yaw) % 360 == 270 else Action.TURN_RIGHT
        else:
            motion = Action.LOOK_DOWN if goal.horizon > pose.horizon else Action.LOOK_UP
        motions.append(motion)
        pose = pose.after(motion)
    return motions
