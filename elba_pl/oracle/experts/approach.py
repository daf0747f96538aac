"""The shortest way to a pose from which one interaction works."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from elba_pl.sim.backend import Point
from elba_pl.sim.driver import Driver
from elba_pl.sim.selection import REACH, select
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import Box
from elba_pl.teach.actions import Action
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import HORIZONS, Pose

# It never strafes or backs up, so that a learner sees where it is going.
_MOTIONS = (Action.FORWARD, Action.TURN_LEFT, Action.TURN_RIGHT, Action.LOOK_DOWN, Action.LOOK_UP)
_MOST_REFUSALS = 40  # after which the fault is not in the pose


class Way(NamedTuple):
    motions: dict[Pose, Action]  # for each pose on the way but the last
    end: Pose
    point: Point


class _Ease(NamedTuple):
    reach: float  # metres
    margin: float  # of the screen, kept free around the click


# A person would rather step up to a thing and face it than reach for it at the edge of the view.
_EASES = (_Ease(1.25, 0.2), _Ease(REACH, 0.0))


def approach(twin: Twin, action: Action, target: SceneObject) -> Way | None:
    """`twin` is left as it is."""
    index = next(i for i, obj in enumerate(twin.objects) if obj is target)
    scout, box = twin.fork(), Box.of(target)
    for ease in _EASES:
        came_by: dict[Pose, tuple[Pose, Action]] = {}
        refusals = 0
        for pose in _by_distance(twin, came_by):
            if box.ground_distance(*pose.xz) > ease.reach:
                continue
            scout.teleport(pose)
            for point in scout.points_on(index, *ease):
                if select(scout, action, point) is not scout.objects[index]:
                    continue
                if Driver(scout.fork()).step(action, point):
                    return Way(_motions(pose, came_by), pose, point)
                refusals += 1
                break
            if refusals > _MOST_REFUSALS:
                break
    return None


def _by_distance(twin: Twin, came_by: dict[Pose, tuple[Pose, Action]]) -> Iterator[Pose]:
    """Every pose that can be reached, the nearest first. `came_by` is filled on the way."""
    queue, walkable = deque([twin.pose]), twin.walkable
    while queue:
        yield (pose := queue.popleft())
        for motion in _MOTIONS:
            after = pose.after(motion)
            is_free = after.cell == pose.cell or after.cell in walkable
            if (
                is_free
                and after.horizon in HORIZONS
                and after not in came_by
                and after != twin.pose
            ):
                came_by[after] = pose, motion
                queue.append(after)


def _motions(pose: Pose, came_by: dict[Pose, tuple[Pose, Action]]) -> dict[Pose, Action]:
    motions = {}
    while pose in came_by:
        pose, motion = came_by[pose]
        motions[pose] = motion
    return motions
