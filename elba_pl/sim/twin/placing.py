"""Where a held object lands.

Unity spreads a 9×9 grid over a receptacle and takes the spot nearest the click at which the
object, in one of its quarter turns, is inside the receptacle and touches nothing.
"""

from typing import NamedTuple

import numpy as np

from elba_pl.sim.twin.body import UNTURNED, Array, Body, rotation_of, turn_of
from elba_pl.sim.twin.box import Box, X, Y, Z
from elba_pl.sim.twin.room import Room
from elba_pl.sim.twin.solids import CENTRE, FORM, HALF, TURN, Form, Parts
from elba_pl.sim.twin.spots import candidates
from elba_pl.teach.affordances import SEATS
from elba_pl.teach.objects import SceneObject

_BATCH_ENDS = (12, 80, 240)  # one of the nearest spots is usually free
_GRAZE = 0.002  # metres by which solids may cut into each other
_STANDING = [turn_of((0, yaw, 0)) for yaw in (0, 90, 180, 270)]
_LYING = [turn_of(angles) for angles in ((90, 0, 0), (0, 0, 90), (90, 90, 0), (0, 90, 90))]
_CURVED = np.array([(0, 0, 0), (1, 1, 1), (1, 0, 1), (1, 0, 1), (1, 1, 0), (1, 0, 1)])  # by Form
_ALWAYS_UPRIGHT = frozenset(
    "AlarmClock Bottle Bowl Box Candle Cup Kettle Laptop Mug Pan PepperShaker Plate Plunger Pot "
    "SaltShaker ScrubBrush SoapBottle SprayBottle Statue TissueBox Vase WateringCan "
    "WineBottle".split()
)


class Landing(NamedTuple):
    body: Body
    misfit: float  # metres by which it overhangs or cuts into things, at the best spot


def landing(
    held: SceneObject, receptacle: SceneObject, aim: Array, others: Parts, room: Room
) -> Landing:
    """`aim` is the point that was clicked, and `others` the solids that may be in the way."""
    box, receptacle = Body.of(held).box, room.basin_of(receptacle) or receptacle
    if receptacle["objectType"] in SEATS:
        return Landing(_seated(box, receptacle, room), 0)
    frame = Body.of(receptacle)
    spots, areas = candidates(receptacle, frame, room)
    yaw = rotation_of(receptacle) if rotation_of(receptacle)[Y, Y] > 0.99 else UNTURNED
    quarters = _STANDING + ([] if held["objectType"] in _ALWAYS_UPRIGHT else _LYING)
    turned = [Body(box, np.zeros(3), yaw @ quarter) for quarter in quarters]
    resting = [body._replace(origin=np.array((0, -body.bounds.low[Y], 0))) for body in turned]
    obstacles = np.concatenate([others, room.backsplashes])
    nearest = np.argsort(((spots - aim) ** 2).sum(1), kind="stable")
    tried = []
    for batch in filter(len, np.split(nearest, _BATCH_ENDS)):
        tried.append(_best(resting, spots[batch], areas[batch], frame, obstacles))
        if tried[-1].misfit == 0:
            break
    return min(tried, key=lambda option: option.misfit)


def _best(turns: list[Body], spots: Array, areas: Array, frame: Body, obstacles: Parts) -> Landing:
    """The first of these spots at which the object fits, else the one at which it fits best."""
    placed = spots[:, None, None] + [body.corners for body in turns]  # (spot, turn, corner, 3)
    touches = np.maximum(_overlap(placed, obstacles) - _GRAZE, 0)
    # Unity takes the first turn that is clear, and drops the spot if that one overhangs.
    chosen = np.arange(len(spots)), touches.argmin(1)
    own = frame.to_own(placed[chosen])
    overhang = np.maximum(areas[:, None, 0] - own, own - areas[:, None, 1]).max((1, 2))
    misfits = touches[chosen] + np.maximum(overhang, 0)
    spot = misfits.argmin()
    body = turns[chosen[1][spot]]
    return Landing(body._replace(origin=body.origin + spots[spot]), float(misfits[spot]))


def _seated(box: Box, seat: SceneObject, room: Room) -> Body:
    frame, kind = Body.of(seat), seat["objectType"]
    place, turn = list(frame.box.centre), frame.turn
    if kind == "Toaster":  # in one of two slots, which run lengthwise
        narrow = X if frame.box.size[X] < frame.box.size[Z] else Z
        limit = 0.2 * frame.box.size[narrow]
        place[narrow] = min(max(room.facts.slots.get(seat["objectId"], 0), -limit), limit)
        turn = turn @ _STANDING[narrow == X]
    if kind == "CoffeeMachine":
        axis, sign = room.front(frame) if frame.turn is UNTURNED else (Z, 1)
        place[axis] += sign * 0.28 * frame.box.size[axis]
    x, _, z = frame.to_room(np.array(place)).tolist()
    height = room.resting_height(seat)
    if kind != "Toaster" and len(seen := room.spots(seat)):
        x, height, z = np.median(seen, axis=0).tolist()
    return Body(box, np.array((x, height - box.low[Y], z)), turn)


def _overlap(placed: Array, others: Parts) -> Array:
    """How deep each box of (spot, turn, corner, 3) reaches into the solid that it cuts most."""
    lows, highs = placed.min(2), placed.max(2)
    near = others[
        ((others[:, :3] < highs.max((0, 1))) & (others[:, 3:6] > lows.min((0, 1)))).all(1)
    ]
    depths = np.minimum(highs[:, :, None] - near[:, :3], near[:, 3:6] - lows[:, :, None])
    depths[..., Y] -= 0.004  # what it stands on is not in its way
    depth = depths.min(-1)
    # Bounds are too wide for a solid that is turned or round, so look again in its own frame.
    spot, turn, solid = np.nonzero((depth > 0) & (near[:, FORM] >= Form.BOX))
    parts = near[solid]
    own = (placed[spot, turn] - parts[:, None, CENTRE:HALF]) @ parts[:, TURN:].reshape(-1, 3, 3)
    half = parts[:, HALF:TURN]
    gaps = np.maximum(np.maximum(own.min(1), -own.max(1)), 0) / half  # from its middle, to 1
    inside = 1 - np.sqrt((gaps**2 * _CURVED[parts[:, FORM].astype(int)]).sum(1))
    closer = np.minimum(((1 - gaps) * half).min(1), inside * half.max(1))
    depth[spot, turn, solid] = np.minimum(depth[spot, turn, solid], closer)
    deepest: Array = depth.max(-1, initial=0)
    return deepest
