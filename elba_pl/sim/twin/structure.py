"""What a room is built of beside its objects: walls, the stove, and the bases of counters."""

from elba_pl.sim.twin.body import Body
from elba_pl.sim.twin.box import SIDES, Box, X, Y, Z, carved
from elba_pl.sim.twin.floor import BODY_RADIUS, cells_within, clearance
from elba_pl.sim.twin.room import Room
from elba_pl.sim.twin.solids import Solid
from elba_pl.teach.pose import GRID, Cell

ROOM_FRAME = Body.fixed(Box((0, 0, 0), (0, 0, 0)))

_HEIGHT = 2.8
_PLINTH = 0.06  # by which a base stands back from its counter's edge


def structure(room: Room) -> list[Solid]:
    """Each solid's paint is the type whose colour it takes."""
    inside = room.floor.spanning(Y, room.ground, room.ground + _HEIGHT)
    shell = inside.grown(0.1).spanning(Y, room.ground, inside.high[Y] + 0.1)
    walls = [shell.wall(*side, 0.1) for side in (*SIDES, (Y, 1))] + _inner_walls(room, inside)
    return [
        *(Solid(box, paint="Wall") for box in walls),
        *(Solid(box, paint="Cabinet") for box in _bases(room)),
        *(Solid(box, paint="Fridge") for box in _stoves(room)),
    ]


def _inner_walls(room: Room, inside: Box) -> list[Box]:
    """Wall stands where the agent cannot, unless an object could be the reason."""
    cells = cells_within(inside, BODY_RADIUS + GRID)
    things = [Body.fixed(Box.of(obj)) for obj in room.fixtures if obj["objectType"] != "Floor"]
    unexplained = cells[clearance(cells, things) > BODY_RADIUS + GRID / 2].tolist()
    solid = {(x, z) for x, z in unexplained} - room.walkable
    return [
        inside.spanning(X, (x0 - 0.5) * GRID, (x1 + 0.5) * GRID).spanning(
            Z, (z0 - 0.5) * GRID, (z1 + 0.5) * GRID
        )
        for (x0, z0), (x1, z1) in _rectangles(solid)
    ]


def _rectangles(cells: set[Cell]) -> list[tuple[Cell, Cell]]:
    """First and last cells of rectangles that cover `cells`, so that there is less to cast."""
    rest, found = set(cells), []
    while rest:
        x0, z0 = x1, z1 = min(rest)
        while (x0, z1 + 1) in rest:
            z1 += 1
        while all((x1 + 1, z) in rest for z in range(z0, z1 + 1)):
            x1 += 1
        rest -= {(x, z) for x in range(x0, x1 + 1) for z in range(z0, z1 + 1)}
        found.append(((x0, z0), (x1, z1)))
    return found


def _bases(room: Room) -> list[Box]:
    """What holds a counter up where no cabinet does."""
    others = [
        Box.of(obj).grown(0.02)
        for obj in room.fixtures
        if obj["objectType"] not in ("Floor", "CounterTop", "Window", "Chair", "Stool")
    ]
    others += [Box.of(obj).grown(0.1) for obj in room.items]
    bases = []
    for outline in room.outlines.values():
        for box in outline:
            base = box.grown(-_PLINTH).spanning(Y, box.low[Y], box.high[Y] - 0.04)
            if min(box.size) > 3 * _PLINTH:
                bases += carved(base, [b for b in others if b.low[Y] < base.high[Y] - 0.02])
    return [base for base in bases if min(base.size) > 0.1]


def _stoves(room: Room) -> list[Box]:
    burners = [Box.of(obj) for obj in room.of_type("StoveBurner")]
    if not burners:
        return []
    hob = Box.enclosing(burners).grown(0.03)
    stove = hob.spanning(Y, room.ground, hob.low[Y])
    units = [Box.of(obj) for obj in room.of_type("Cabinet", "Drawer")]
    is_built_in = any(u.low[Y] < stove.high[Y] and u.shares_ground(hob.grown(-0.1)) for u in units)
    return [stove.wall(Y, 1, 0.03) if is_built_in else stove]
