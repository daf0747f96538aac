"""The spots of a receptacle at which an object can be set down."""

from functools import lru_cache

import numpy as np

from elba_pl.sim.twin.body import Array, Body, triple
from elba_pl.sim.twin.box import Box, X, Y, Z
from elba_pl.sim.twin.facts import Grid
from elba_pl.sim.twin.room import Room
from elba_pl.sim.twin.shapes import DISHES, well
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import SceneObject, lasting_name

_LINES = (9, 9)
_DISH_FLOORS = {"Plate": (0.73, 7), "Pan": (0.38, 7)}  # share of the width, lines across
_COARSEST = 0.3  # metres between the lines of a guessed grid
_WELL_KNOWN = 40  # spots, after which games have shown all the area that a receptacle has
_STRAYS = 0.3
_KNOWN_AREA = 0.1  # metres around a spot that a game has shown, in which no other is assumed


def candidates(receptacle: SceneObject, frame: Body, room: Room) -> tuple[Array, Array]:
    """(n, 3) spots in the room, and for each (2, 3) the own-frame box to stay inside."""
    key = receptacle["objectId"], frame.box, frame.origin.tobytes(), frame.turn.tobytes()
    if key not in room.places:
        room.places[key] = _candidates(receptacle, frame, room)
    return room.places[key]


def _candidates(receptacle: SceneObject, frame: Body, room: Room) -> tuple[Array, Array]:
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
