"""The shortest way to a pose from which one interaction works."""

from typing import NamedTuple

import numpy as np

from elba_pl.oracle.experts.reachable import Reachable
from elba_pl.sim.backend import Point
from elba_pl.sim.driver import Driver
from elba_pl.sim.selection import REACH, select
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import Box
from elba_pl.teach.actions import Action
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import Pose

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
    reachable = Reachable(twin.pose, twin.walkable)
    for ease in _EASES:
        refusals = 0
        for row in np.flatnonzero(scout.may_show(index, reachable.rows, *ease)).tolist():
            pose = reachable.pose(row)
            if box.ground_distance(*pose.xz) > ease.reach:
                continue
            scout.teleport(pose)
            for point in scout.points_on(index, *ease):
                if select(scout, action, point) is not scout.objects[index]:
                    continue
                if Driver(scout.fork()).step(action, point):
                    return Way(reachable.motions_to(row), pose, point)
                refusals += 1
                break
            if refusals > _MOST_REFUSALS:
                break
    return None
