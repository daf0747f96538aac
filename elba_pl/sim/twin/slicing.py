"""The pieces that slicing makes, with AI2-THOR's ids."""

from typing import cast

from elba_pl.sim.twin.box import Box, X, Z, set_box
from elba_pl.sim.twin.room import RoomFacts
from elba_pl.teach.objects import SceneObject

_USUAL_PIECES = {"Apple": 3, "Bread": 7, "Egg": 1, "Lettuce": 7, "Potato": 8, "Tomato": 7}
_COOKABLE = frozenset({"BreadSliced", "EggCracked", "PotatoSliced"})


def pieces_of(source: SceneObject, facts: RoomFacts) -> list[SceneObject]:
    """A row of pieces along the source's longer side."""
    kind, box = source["objectType"], Box.of(source)
    count = facts.piece_counts.get(kind) or _USUAL_PIECES.get(kind, 0)
    axis = X if box.size[X] >= box.size[Z] else Z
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
        piece["cookable"] = piece_type in _COOKABLE
        pitch = box.size[axis] / count
        start = box.low[axis] + number * pitch
        set_box(piece, box.spanning(axis, start, start + 0.7 * pitch))
        pieces.append(piece)
    return pieces
