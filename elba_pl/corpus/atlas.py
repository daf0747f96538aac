"""The room atlas: what all the games of a dataset reveal about each room."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from elba_pl.corpus.parallel import map_games
from elba_pl.sim.twin.room import RoomFacts
from elba_pl.teach.game import read_game
from elba_pl.teach.lexicon import base_type, source_id
from elba_pl.teach.objects import xyz
from elba_pl.teach.pose import Cell


class Atlas(Struct):
    rooms: dict[str, RoomFacts]
    room_of_game: dict[str, str]

    def facts(self, game_id: str) -> RoomFacts:
        return self.rooms[self.room_of_game[game_id]]


class _Evidence(NamedTuple):
    game_id: str
    room: str
    walked: set[Cell]
    blocked: set[Cell]
    stove: dict[tuple[str, str], float]  # (knob, burner) → how well they go together
    piece_counts: dict[str, int]


def build_atlas(game_files: Sequence[Path]) -> Atlas:
    by_room: dict[str, list[_Evidence]] = defaultdict(list)
    for evidence in map_games(_survey, [(path,) for path in game_files], "Mapping rooms"):
        by_room[evidence.room].append(evidence)
    return Atlas(
        {room: _merge(games) for room, games in by_room.items()},
        {game.game_id: room for room, games in by_room.items() for game in games},
    )


def _survey(path: Path) -> _Evidence:
    game = read_game(path)
    pose = game.initial_state.pose
    walked, blocked = {pose.cell}, set()
    for event in game.events:
        if event.is_motion:
            if not event.success:
                blocked.add(pose.after(event.name).cell)
            pose = event.pose_after
            walked.add(pose.cell)

    initial = game.initial_state.objects
    knobs, burners = (
        [o for o in initial if o["objectType"] == t] for t in ("StoveKnob", "StoveBurner")
    )
    stove = {
        # A knob's burner is hot whenever the knob is on; nearness only breaks ties.
        (knob["objectId"], burner["objectId"]): (
            (knob["isToggled"] == (burner.get("ObjectTemperature") == "Hot"))
            - 1e-4 * math.dist(xyz(knob["position"]), xyz(burner["position"]))
        )
        for knob, burner in product(knobs, burners)
    }

    new_ids = {o["objectId"] for o in game.final_state.objects} - {o["objectId"] for o in initial}
    pieces = {
        base_type(source): n for source, n in Counter(map(source_id, sorted(new_ids))).items()
    }
    return _Evidence(game.game_id, game.room, walked, blocked, stove, pieces)


def _merge(games: list[_Evidence]) -> RoomFacts:
    walked = frozenset(cell for game in games for cell in game.walked)
    blocked = frozenset(cell for game in games for cell in game.blocked) - walked
    fit: dict[tuple[str, str], float] = defaultdict(float)
    piece_counts: dict[str, int] = {}
    for game in games:
        for pair, score in game.stove.items():
            fit[pair] += score
        for kind, count in game.piece_counts.items():
            piece_counts[kind] = max(count, piece_counts.get(kind, 0))
    burner_of_knob = dict(sorted(fit, key=fit.__getitem__))  # the best fit is written last
    return RoomFacts(walked, blocked, burner_of_knob, piece_counts)
