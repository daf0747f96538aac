"""Where a held object or a cut piece lands, and what then lies in or on what.

Unity spreads a 9×9 grid over a receptacle and takes the spot nearest the click at which the
object, in one of its quarter turns, is inside the receptacle and touches nothing.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from elba_pl.sim.twin.body import (
    CENTRE,
    FORM,
    HALF,
    TURN,
    UNTURNED,
    Array,
    Body,
    Form,
    Parts,
    rotation_of,
    set_body,
    triple,
    turn_of,
)
from elba_pl.sim.twin.box import Box, X, Y, Z
from elba_pl.sim.twin.floor import Grid, Piece, RoomFacts
from elba_pl.sim.twin.room import Room
from elba_pl.sim.twin.shapes import DISHES, well
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import COOKABLE, SEATS, SceneObject, lasting_name

_LINES = (9, 9)
_DISH_FLOORS = {"Plate": (0.73, 7), "Pan": (0.38, 7)}  # share of the width, lines across
_COARSEST = 0.3  # metres between the lines of a guessed grid
_WELL_KNOWN = 40  # spots, after which games have shown all the area that a receptacle has
_STRAYS = 0.3
_KNOWN_AREA = 0.1  # metres around a spot that a game has shown, in which no other is assumed


def _candidates(receptacle: SceneObject, frame: Body, room: Room) -> tuple[Array, Array]:
    """(n, 3) spots in the room, and for each (2, 3) the own-frame box to stay inside."""
    kind, box = receptacle["objectType"], frame.box
    height = room.resting_height(receptacle) - frame.origin[Y]
    if kind in DISHES:
        groups = [(_in_dish(kind, box, height), box.grown(1))]  # over the rim, too
    elif kind == "Drawer":
        pulled_out = room.door(receptacle).swept(box)
        groups = [(_points(Grid(pulled_out.spanning(Y, height, height), _LINES)), pulled_out)]
    else:
        groups = _known_and_guessed(receptacle, frame, height, room)
    roof = box.high[Y] if kind in SHUT_AWAY else np.inf
    areas = [np.broadcast_to(a.spanning(Y, -np.inf, roof), (len(s), 2, 3)) for s, a in groups]
    return frame.to_room(np.concatenate([spots for spots, _ in groups])), np.concatenate(areas)


def _in_dish(kind: str, box: Box, height: float) -> Array:
    rim = well(box).size[X] / 2
    share, lines = _DISH_FLOORS.get(kind, (0.42, 9))
    area = Box.around((0, height, 0), (2 * share * rim, 0, 2 * share * rim))
    spots = _points(Grid(area, (lines, lines)))
    inside: Array = spots[np.hypot(spots[:, X], spots[:, Z]) < 0.9 * rim]
    return inside


def _known_and_guessed(
    receptacle: SceneObject, frame: Body, height: float, room: Room
) -> list[tuple[Array, Box]]:
    kind, name, whole = receptacle["objectType"], lasting_name(receptacle), frame.box
    grids = room.facts.grids.get(name, [])
    seen = loose = np.array(room.facts.spots.get(name, [])).reshape(-1, 3)
    groups = []
    for grid in grids:
        corners = np.clip(grid.area, whole.low, whole.high)
        groups.append((points := _points(grid), Box(triple(corners[0]), triple(corners[1]))))
        loose = loose[np.abs(loose[:, None, ::2] - points[:, ::2]).max(2).min(1) > 0.004]
    # A few spots between the lines are things that slid. Many are grids that lie askew.
    for grid in grids if len(loose) < _STRAYS * len(seen) else ():
        loose = loose[~_is_over(loose, grid.area)]
    groups.append((loose, whole))
    if len(seen) < _WELL_KNOWN and not (grids and kind.endswith("Basin")):
        tops = room.worktop(receptacle) if kind == "CounterTop" else []
        for area in [top.shifted(triple(-frame.origin)) for top in tops] or [whole]:
            across, along = (max(_LINES[0], round(area.size[a] / _COARSEST)) for a in (X, Z))
            spots = _points(Grid(area.spanning(Y, height, height), (across, along))).copy()
            if len(seen):
                gaps = np.linalg.norm(spots[:, None, ::2] - seen[:, ::2], axis=2)
                spots[:, Y] = seen[gaps.argmin(1), Y]
                spots = spots[gaps.min(1) > _KNOWN_AREA]
            for grid in grids:
                spots = spots[~_is_over(spots, grid.area)]
            groups.append((spots, area))
    return groups


@lru_cache(maxsize=1024)  # a room's games share its grids
def _points(grid: Grid) -> Array:
    (low, high), (across, along) = grid
    xs, zs = np.linspace(low[X], high[X], across), np.linspace(low[Z], high[Z], along)
    points = np.empty((across, along, 3))
    points[..., X], points[..., Y], points[..., Z] = xs[:, None], low[Y], zs
    points.flags.writeable = False
    return points.reshape(-1, 3)


def _is_over(spots: Array, area: Box) -> np.ndarray:
    inside: np.ndarray = (spots[:, ::2] >= area.low[::2]) & (spots[:, ::2] <= area.high[::2])
    return np.asarray(inside.all(1))


_BATCH_ENDS = (12, 80, 240)  # one of the nearest spots is usually free
_GRAZE = 0.002  # metres by which solids may cut into each other
_PADDING = 0.01  # metres around a pot; of 0 to 4 cm, this best foretells refusals on `train`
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
    key = receptacle["objectId"], frame.box, frame.origin.tobytes(), frame.turn.tobytes()
    if key not in room.places:
        room.places[key] = _candidates(receptacle, frame, room)
    spots, areas = room.places[key]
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


def hits_on_stove(held: SceneObject, burner: SceneObject, others: Parts, room: Room) -> bool:
    """Whether a pot's box, handles included and turned as the burner is, meets one of `others`."""
    box = Body.of(held).box
    seated = Body(box.grown(_PADDING), _seated(box, burner, room).origin, rotation_of(burner))
    return bool(_overlap(seated.corners[None, None], others))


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


def contents(holder: SceneObject, objects: Sequence[SceneObject]) -> list[SceneObject]:
    """What lies in or on an object. Of two that name each other, the wider holds the other."""

    def width(obj: SceneObject) -> float:
        size = Box.of(obj).size
        return size[X] * size[Z]

    return [
        obj
        for obj in objects
        if obj["pickupable"]
        and obj is not holder
        and holder["objectId"] in (obj["parentReceptacles"] or ())
        and (
            obj["objectId"] not in (holder["parentReceptacles"] or ()) or width(obj) < width(holder)
        )
    ]


def detach(obj: SceneObject, load: list[SceneObject], objects: Sequence[SceneObject]) -> None:
    """Lift an object, with its load, away from everything else."""
    lifted = {item["objectId"] for item in (obj, *load)}
    for other in objects:  # neighbours can be recorded as each other's parent
        if other["objectId"] not in lifted and lifted & set(other["parentReceptacles"] or ()):
            others = other["parentReceptacles"] or ()
            other["parentReceptacles"] = [p for p in others if p not in lifted]
    attach(obj, load, None)


def attach(obj: SceneObject, load: list[SceneObject], parents: list[str] | None) -> None:
    obj["parentReceptacles"] = parents
    carried = {item["objectId"] for item in load}
    for item in load:
        inner = [p for p in item["parentReceptacles"] or () if p in carried]
        item["parentReceptacles"] = [*inner, obj["objectId"], *(parents or ())]


_USUAL_PIECES = {"Apple": 3, "Bread": 7, "Egg": 1, "Lettuce": 7, "Potato": 8, "Tomato": 7}


def pieces_of(source: SceneObject, facts: RoomFacts) -> list[SceneObject]:
    kind, whole = source["objectType"], Body.of(source)
    count = facts.piece_counts.get(kind) or _USUAL_PIECES.get(kind, 0)
    native = {key: value for key, value in source.items() if not key.startswith("simbot")}
    pieces = []
    for number in range(count):
        is_loaf_end = kind == "Bread" and number == 0
        piece_type = kind if is_loaf_end else kind + ("Cracked" if kind == "Egg" else "Sliced")
        piece = cast(SceneObject, dict(native))
        piece["objectId"] = f"{source['objectId']}|{piece_type}_{number}"
        piece["name"] = f"{piece_type}_{number}"
        piece["objectType"] = piece_type
        piece["sliceable"] = False
        piece["cookable"] = piece_type in COOKABLE
        seen = facts.pieces.get(f"{kind}_{number}")
        centre, size, angles = seen or _usual_piece(kind, whole.box, number, count)
        origin, turn = whole.to_room(np.array(centre)), whole.turn @ turn_of(angles)
        set_body(piece, Body(Box.around((0, 0, 0), size), origin, turn))
        pieces.append(piece)
    return pieces


def _usual_piece(kind: str, box: Box, number: int, count: int) -> Piece:
    """Piece 0 is the front half. The back half becomes a row of slices, a little spread out."""
    if kind == "Egg":
        part = Box.around(box.centre, (0.13, 1, 0.13)).spanning(Y, box.low[Y], box.low[Y] + 0.02)
    elif number == 0:
        part = box.wall(Z, 1, box.size[Z] / 2)
    else:
        pitch = 0.58 * box.size[Z] / (count - 1)
        end = box.centre[Z] - (number - 0.9) * pitch
        taper = 1 - 0.3 * (number / (count - 1)) ** 3
        part = box.spanning(Z, end, end - 0.85 * pitch).scaled(taper, 1, 1)
        part = part.wall(Y, -1, taper * part.size[Y])
    return Piece(part.centre, part.size, (0, 0, 0))
