"""The room atlas: what all the games of a dataset reveal about each room."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import median, median_high

import numpy as np
from msgspec import Struct

from elba_pl.corpus.parallel import map_games
from elba_pl.corpus.survey import Survey, grids_of, survey
from elba_pl.sim.twin.box import Triple
from elba_pl.sim.twin.floor import Piece, RoomFacts


class Atlas(Struct):
    rooms: dict[str, RoomFacts]
    room_of_game: dict[str, str]

    def facts(self, game_id: str) -> RoomFacts:
        return self.rooms[self.room_of_game[game_id]]


def facts_of(room: Sequence[Survey], without: str | None = None) -> RoomFacts:
    """Add up the surveys of one room's games.

    Args:
        without: A game whose geometry is left out. Ids and wiring are not geometry.
    """
    stove: dict[tuple[str, str], float] = defaultdict(float)
    piece_counts: Counter[str] = Counter()
    for game in room:
        piece_counts |= Counter(game.piece_counts)
        for pair, score in game.stove:
            stove[pair] += score
    seen = [game.seen for game in room if game.game_id != without]
    walked = frozenset(cell for each in seen for cell in each.walked)
    open_boxes = Counter(box for each in seen for box in each.open_boxes)
    spots = _spots(dict.fromkeys(spot for each in seen for spot in each.spots))
    return RoomFacts(
        games=len(seen),
        walked=walked,
        blocked=frozenset(cell for each in seen for cell in each.blocked) - walked,
        # Of several values for a key, the best is written last.
        burner_of_knob=dict(sorted(stove, key=stove.__getitem__)),
        open_boxes=dict(sorted(open_boxes, key=lambda box: (open_boxes[box], box))),
        piece_counts=dict(piece_counts),
        pieces=_typical_pieces(piece for each in seen for piece in each.pieces),
        slots=_slots(slot for each in seen for slot in each.slots),
        spots=spots,
        grids={name: grids_of(tuple(places)) for name, places in spots.items() if "|" in name},
    )


def survey_rooms(game_files: Sequence[Path]) -> dict[str, list[Survey]]:
    rooms: dict[str, list[Survey]] = defaultdict(list)
    for game in map_games(survey, [(path,) for path in game_files], "Mapping rooms"):
        rooms[game.room].append(game)
    return dict(rooms)


def build_atlas(game_files: Sequence[Path]) -> Atlas:
    rooms = survey_rooms(game_files)
    return Atlas(
        {name: facts_of(room) for name, room in rooms.items()},
        {game.game_id: name for name, room in rooms.items() for game in room},
    )


def _typical_pieces(seen: Iterable[tuple[str, Piece]]) -> dict[str, Piece]:
    """For each piece, the sighting nearest the median: now and then one topples or rolls."""
    typical = {}
    for name, sightings in groupby(sorted(seen), key=itemgetter(0)):
        pieces = [piece for _, piece in sightings]
        centres = np.array([piece.centre for piece in pieces])
        typical[name] = pieces[np.abs(centres - np.median(centres, 0)).sum(1).argmin()]
    return typical


def _slots(seen: Iterable[tuple[str, float]]) -> dict[str, float]:
    by_toaster = groupby(sorted(seen), key=itemgetter(0))
    return {name: median(offset for _, offset in clicks) for name, clicks in by_toaster}


def _spots(seen: Iterable[tuple[str, Triple]]) -> dict[str, list[Triple]]:
    """Each spot once: things stand on it at heights that differ by millimetres."""
    heights: dict[tuple[str, float, float, float], list[float]] = defaultdict(list)
    for name, (x, y, z) in seen:
        heights[name, x, round(y, 1), z].append(y)
    spots: dict[str, list[Triple]] = defaultdict(list)
    for (name, x, _, z), ys in sorted(heights.items()):
        spots[name].append((x, median_high(ys), z))
    return dict(spots)
