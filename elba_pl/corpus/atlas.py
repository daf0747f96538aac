"""The room atlas: what all the games of a dataset reveal about each room."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import median, median_high

import numpy as np
from msgspec import Struct

from elba_pl.corpus.lattice import grids_of
from elba_pl.corpus.parallel import map_games
from elba_pl.corpus.survey import Sightings, Survey, survey
from elba_pl.sim.twin.box import Triple
from elba_pl.sim.twin.facts import Piece, RoomFacts


class Atlas(Struct):
    rooms: dict[str, RoomFacts]
    room_of_game: dict[str, str]

    def facts(self, game_id: str) -> RoomFacts:
        return self.rooms[self.room_of_game[game_id]]


class RoomSurvey:
    """The surveys of one room's games, added up."""

    def __init__(self) -> None:
        self.games: dict[str, Sightings] = {}
        self._seen = Sightings()
        self._stove: dict[tuple[str, str], float] = defaultdict(float)
        self._piece_counts: dict[str, int] = {}

    def add(self, game: Survey) -> None:
        self.games[game.game_id] = game.sightings
        self._seen.add(game.sightings)
        for pair, score in game.stove.items():
            self._stove[pair] += score
        for kind, count in game.piece_counts.items():
            self._piece_counts[kind] = max(count, self._piece_counts.get(kind, 0))

    def facts(self, without: str | None = None) -> RoomFacts:
        """`without` names a game whose geometry is left out; ids and wiring are not geometry."""
        seen = self._seen.without(self.games[without]) if without else self._seen
        walked, spots = frozenset(seen.walked), _spots(seen.spots)
        return RoomFacts(
            games=len(self.games) - bool(without),
            walked=walked,
            blocked=frozenset(seen.blocked) - walked,
            # Of several values for a key, the best is written last.
            burner_of_knob=dict(sorted(self._stove, key=self._stove.__getitem__)),
            open_boxes=dict(sorted(seen.open_boxes, key=lambda box: (seen.open_boxes[box], box))),
            piece_counts=self._piece_counts,
            pieces=_typical_pieces(seen.pieces),
            slots=_slots(seen.slots),
            spots=spots,
            grids={name: grids_of(tuple(places)) for name, places in spots.items() if "|" in name},
        )


def survey_rooms(game_files: Sequence[Path]) -> dict[str, RoomSurvey]:
    rooms: dict[str, RoomSurvey] = defaultdict(RoomSurvey)
    for game in map_games(survey, [(path,) for path in game_files], "Mapping rooms"):
        rooms[game.room].add(game)
    return dict(rooms)


def build_atlas(game_files: Sequence[Path]) -> Atlas:
    rooms = survey_rooms(game_files)
    return Atlas(
        {name: room.facts() for name, room in rooms.items()},
        {game_id: name for name, room in rooms.items() for game_id in room.games},
    )


def _typical_pieces(seen: Counter[tuple[str, Piece]]) -> dict[str, Piece]:
    """For each piece, the sighting nearest the median: now and then one topples or rolls."""
    typical = {}
    for name, sightings in groupby(sorted(seen.elements()), key=itemgetter(0)):
        pieces = [piece for _, piece in sightings]
        centres = np.array([piece.centre for piece in pieces])
        typical[name] = pieces[np.abs(centres - np.median(centres, 0)).sum(1).argmin()]
    return typical


def _slots(seen: Counter[tuple[str, float]]) -> dict[str, float]:
    by_toaster = groupby(sorted(seen.elements()), key=itemgetter(0))
    return {name: median(offset for _, offset in clicks) for name, clicks in by_toaster}


def _spots(seen: Counter[tuple[str, Triple]]) -> dict[str, list[Triple]]:
    """Each spot once: things stand on it at heights that differ by millimetres."""
    heights: dict[tuple[str, float, float, float], list[float]] = defaultdict(list)
    for name, (x, y, z) in seen:
        heights[name, x, round(y, 1), z].append(y)
    spots: dict[str, list[Triple]] = defaultdict(list)
    for (name, x, _, z), ys in sorted(heights.items()):
        spots[name].append((x, median_high(ys), z))
    return dict(spots)
