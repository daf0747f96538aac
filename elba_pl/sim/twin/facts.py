"""What recorded games reveal about a room beyond its boxes."""

from typing import NamedTuple

from msgspec import Struct

from elba_pl.sim.twin.box import Box, Triple
from elba_pl.teach.pose import Cell


class Piece(NamedTuple):
    """Where a cut piece lies, in the frame of its source."""

    centre: Triple
    size: Triple
    angles: Triple


class Grid(NamedTuple):
    """An area on which Unity places things, in the frame of its receptacle."""

    area: Box  # flat
    lines: tuple[int, int]  # along x and z, both edges included


class RoomFacts(Struct):
    """All of it is optional: a general rule stands in for whatever no game showed."""

    games: int = 0
    walked: frozenset[Cell] = frozenset()
    blocked: frozenset[Cell] = frozenset()
    burner_of_knob: dict[str, str] = {}
    piece_counts: dict[str, int] = {}  # by the source's type
    pieces: dict[str, Piece] = {}  # by type and number, as in `Tomato_3`
    open_boxes: dict[str, Box] = {}  # by id
    spots: dict[str, list[Triple]] = {}  # where things stood, by lasting name, in its own frame
    grids: dict[str, list[Grid]] = {}  # what those spots lie on, by id
    slots: dict[str, float] = {}  # how far from a toaster's middle its slice stands, by id
