"""The primitives that shapes are made of, and their table for the ray caster."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.sim.twin.body import Body
from elba_pl.sim.twin.box import Box, Triple


class Form(IntEnum):
    """What is inscribed in a solid's box."""

    BOX = 0
    BALL = 1
    DRUM = 2  # an upright cylinder
    TUBE = 3  # its wall alone
    DISC = 4  # a cylinder about z, as a slice stands
    BOWL = 5  # the lower half of a hollow ball


class Solid(NamedTuple):
    box: Box  # in its body's frame
    form: Form = Form.BOX
    paint: str = "main"


# One row a solid. The first six columns are the low and high corner of its bounds in the room.
Parts = NDArray[np.float32]
COLOUR, FINISH, OWNER, FORM, CENTRE, HALF, TURN, COLUMNS = 6, 9, 10, 11, 12, 15, 18, 27
PLAIN, STAINED, EDGED = range(3)  # in the FINISH column
ALIGNED = -1  # in the FORM column: a box that fills its bounds, which is quicker to cast


def parts_table(
    solids: Sequence[Solid], body: Body, colour: Callable[[str], Triple], finish: int, owner: int
) -> Parts:
    if not solids:
        return np.empty((0, COLUMNS), np.float32)
    corners = np.array([solid.box for solid in solids])
    centres = body.to_room((corners[:, 0] + corners[:, 1]) / 2)
    halves = np.maximum((corners[:, 1] - corners[:, 0]) / 2, 1e-4)
    spread = np.abs(body.turn)
    reach = halves @ spread.T
    is_square = spread.max(0).min() > 0.99995
    parts = np.empty((len(solids), COLUMNS), np.float32)
    parts[:, :3], parts[:, 3:COLOUR] = centres - reach, centres + reach
    parts[:, COLOUR:CENTRE] = [
        (*colour(s.paint), finish, owner, ALIGNED if is_square and s.form == Form.BOX else s.form)
        for s in solids
    ]
    parts[:, CENTRE:HALF], parts[:, HALF:TURN], parts[:, TURN:] = centres, halves, body.turn.ravel()
    return parts
