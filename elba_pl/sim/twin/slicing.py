"""The pieces that slicing makes, with AI2-THOR's ids."""

from typing import cast

import numpy as np

from elba_pl.sim.twin.body import Body, set_body, turn_of
from elba_pl.sim.twin.box import Box, Y, Z
from elba_pl.sim.twin.floor import Piece, RoomFacts
from elba_pl.teach.objects import COOKABLE, SceneObject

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
