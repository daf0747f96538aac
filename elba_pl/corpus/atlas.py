"""The room atlas: what each game of a dataset shows of its room, added up."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise, product
from operator import itemgetter
from pathlib import Path
from statistics import median, median_high
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from elba_pl.corpus.parallel import map_games
from elba_pl.sim.twin.body import Body, angles_of, own_place, rotation_of
from elba_pl.sim.twin.box import Box, Triple, X, Y, Z
from elba_pl.sim.twin.camera import Camera
from elba_pl.sim.twin.floor import Grid, Piece, RoomFacts
from elba_pl.teach.game import Game, read_game
from elba_pl.teach.lexicon import SHUT_AWAY, base_type, source_id
from elba_pl.teach.objects import SceneObject, index_by_id, lasting_name, xyz
from elba_pl.teach.pose import Cell

_INNER_LINES = 7  # of 9; nothing fits on the outer two
_SAME = 0.0025  # metres
_FINEST = 0.015


@lru_cache(maxsize=256)  # leaving one game out changes few receptacles
def grids_of(spots: tuple[Triple, ...]) -> list[Grid]:
    """Spots that share rows and columns form a grid. Those on no grid yield nothing."""
    grids = []
    for group in _linked(sorted(spots)):
        for (xs, x_pitch), (zs, z_pitch) in product(_runs(group, X), _runs(group, Z)):
            members = [s for s in group if xs[0] <= s[X] <= xs[-1] and zs[0] <= s[Z] <= zs[-1]]
            if len(members) >= 4:
                height = median_high(spot[Y] for spot in members)
                (x0, x1), (z0, z1) = _edges(xs, x_pitch), _edges(zs, z_pitch)
                lines = round((x1 - x0) / x_pitch) + 1, round((z1 - z0) / z_pitch) + 1
                grids.append(Grid(Box((x0, height, z0), (x1, height, z1)), lines))
    return grids


def _linked(spots: list[Triple]) -> Iterator[list[Triple]]:
    """Groups that are joined through a row or a column, at about one height."""
    on_line: dict[tuple[int, float], list[Triple]] = defaultdict(list)
    for spot, axis in product(spots, (X, Z)):
        on_line[axis, spot[axis]].append(spot)
    met: set[Triple] = set()
    for first in spots:
        group = [] if first in met else [first]
        met.add(first)
        for spot in group:  # it grows on the way
            for other in (*on_line[X, spot[X]], *on_line[Z, spot[Z]]):
                if other not in met and abs(other[Y] - spot[Y]) < 0.025:
                    met.add(other)
                    group.append(other)
        if len(group) >= 4:
            yield group


def _runs(group: list[Triple], axis: int) -> list[tuple[list[float], float]]:
    """Evenly spaced lines with their pitch. Neighbouring grids can share the other axis."""
    weights = Counter(spot[axis] for spot in group)
    runs = []
    while len(lines := sorted(weights)) > 1:
        pitches = {round(b - a, 3) for a, b in pairwise(lines) if b - a > _FINEST}
        options = [
            (_in_step(lines[first:], pitch), pitch)
            for first, pitch in product(range(len(lines) - 1), sorted(pitches, reverse=True))
        ]
        run, pitch = max(
            options, key=lambda o: sum(map(weights.__getitem__, o[0])), default=([], 0)
        )
        if len(run) < 2:
            break
        span = run[-1] - run[0]
        runs.append((run, span / round(span / pitch)))
        weights = Counter({x: n for x, n in weights.items() if not run[0] <= x <= run[-1]})
    return runs


def _in_step(lines: list[float], pitch: float) -> list[float]:
    run = lines[:1]
    for line in lines[1:]:
        steps = round((line - run[-1]) / pitch)
        fits = steps > 0 and abs(line - run[-1] - steps * pitch) < _SAME
        if fits and line - run[0] < (_INNER_LINES - 0.5) * pitch:
            run.append(line)
    return run


def _edges(lines: list[float], pitch: float) -> tuple[float, float]:
    """Lines that no game showed can lie on either side."""
    unseen = _INNER_LINES - round((lines[-1] - lines[0]) / pitch) - 1
    margin = (1 + min(unseen, 2)) * pitch
    return round(lines[0] - margin, 4), round(lines[-1] + margin, 4)


class Survey(NamedTuple):
    """What one game shows of its room. The atlas counts the games that show each thing."""

    game_id: str
    room: str
    walked: set[Cell]
    blocked: set[Cell]
    open_boxes: list[tuple[str, Box]]
    spots: list[tuple[str, Triple]]
    pieces: list[tuple[str, Piece]]
    slots: list[tuple[str, float]]
    stove: dict[tuple[str, str], float]  # a knob and a burner, and how well they go together
    piece_counts: dict[str, int]


def survey(path: Path) -> Survey:
    game = read_game(path)
    initial, final = game.initial_state.objects, game.final_state.objects
    before, after = index_by_id(initial), index_by_id(final)
    cut = [obj for name, obj in after.items() if name not in before]
    counts = Counter(source_id(piece["objectId"]) for piece in cut)
    put_down = [obj for obj in final if obj.get("simbotPickedUp") and obj["objectId"] in before]
    return Survey(
        game.game_id,
        game.room,
        *_steps(game),
        list(_open_boxes(final, before)),
        sorted({*_spots(initial, before), *_spots(put_down, after)}),
        list(_pieces(cut, after)),
        list(_slots(game, before)),
        _stove(initial),
        {base_type(source): count for source, count in counts.items()},
    )


def _steps(game: Game) -> tuple[set[Cell], set[Cell]]:
    """The cells walked on, and those that stopped the Driver while every door was shut."""
    pose = game.initial_state.pose
    walked, blocked = {pose.cell}, set()
    standing_open: set[str | None] = set()
    for event in game.events:
        if event.is_motion:
            if not event.success and not standing_open:
                blocked.add(pose.after(event.name).cell)
            pose = event.pose_after
            walked.add(pose.cell)
        elif event.success and event.name == "Open":
            standing_open.add(event.oid)
        elif event.success and event.name == "Close":
            standing_open.discard(event.oid)
    return walked, blocked


def _open_boxes(
    final: list[SceneObject], before: dict[str, SceneObject]
) -> Iterator[tuple[str, Box]]:
    for obj in final:
        if obj["objectType"] in SHUT_AWAY and obj["isOpen"] and obj["objectId"] in before:
            box, shut = Box.of(obj), Box.of(before[obj["objectId"]])
            if math.dist(box.centre, shut.centre) > 0.03:  # synthetic games keep the shut box
                yield obj["objectId"], Box(_rounded(box.low, 2), _rounded(box.high, 2))


def _spots(
    objects: Iterable[SceneObject], index: dict[str, SceneObject]
) -> Iterator[tuple[str, Triple]]:
    """Unity sets an object's position on a receptacle's grid, so each one shows a grid point."""
    for obj in objects:
        if not obj["pickupable"] or obj["isSliced"] or obj["isPickedUp"]:
            continue
        x, _, z = xyz(obj["position"])
        foot = Box.of(obj).low[Y]
        parents = [index[p] for p in obj["parentReceptacles"] or () if p in index]
        below = [
            parent
            for parent in parents
            if parent is not obj
            and (parent["objectType"] != "Floor" or len(parents) == 1)
            and (box := Box.of(parent)).ground_distance(x, z) == 0
            and box.low[Y] - 0.02 <= foot <= box.high[Y]
        ]
        if below:
            holder = below[0] if len(below) == 1 else min(below, key=_footprint)
            across, up, along = own_place(holder, (x, foot, z))
            yield lasting_name(holder), (round(across, 3), round(up, 3), round(along, 3))


def _footprint(obj: SceneObject) -> float:
    return math.prod(Box.of(obj).size[::2])


def _pieces(
    cut: Iterable[SceneObject], index: dict[str, SceneObject]
) -> Iterator[tuple[str, Piece]]:
    """Pieces that lie near their source, which keeps the pose in which it was cut."""
    for piece in cut:
        source = index.get(source_id(piece["objectId"]))
        number = piece["objectId"].rpartition("_")[2]
        if source is None:
            continue
        body, turn = Body.of(piece), rotation_of(source)
        centre = (body.to_room(body.box.centre) - xyz(source["position"])) @ turn
        if np.abs(centre).max() < 0.25 and turn[Y, Y] > 0.95:
            angles = _rounded(angles_of(turn.T @ body.turn), 0)
            seen = Piece(_rounded(centre.tolist(), 3), _rounded(body.box.size, 3), angles)
            yield f"{source['objectType']}_{number}", seen


def _slots(game: Game, index: dict[str, SceneObject]) -> Iterator[tuple[str, float]]:
    """Toast seldom stays in its toaster, but the click that takes it out shows its slot."""
    last_motion, held = None, None
    toasters: dict[str | None, SceneObject] = {}  # by the slice in it
    for event in game.events:
        if event.is_motion:
            last_motion = event
        elif event.success and event.name == "Place" and (event.oid or "").startswith("Toaster|"):
            toasters[held] = index[event.oid or ""]
        elif event.success and event.name == "Pickup":
            held = event.oid
            if toaster := toasters.pop(held, None):
                pose = last_motion.pose_after if last_motion else game.initial_state.pose
                body, eye = Body.of(toaster), Camera.of(pose, game.initial_state.body_height)
                top = eye.crossing((event.x or 0, event.y or 0), body.bounds.high[Y] - 0.04)
                narrow = X if body.box.size[X] < body.box.size[Z] else Z
                if top is not None:
                    yield toaster["objectId"], round(float(body.to_own(top)[narrow]), 2)


def _stove(initial: list[SceneObject]) -> dict[tuple[str, str], float]:
    knobs, burners = (
        [o for o in initial if o["objectType"] == t] for t in ("StoveKnob", "StoveBurner")
    )
    return {
        # A knob's burner is hot whenever the knob is on; nearness only breaks ties.
        (knob["objectId"], burner["objectId"]): (
            (knob["isToggled"] == (burner.get("ObjectTemperature") == "Hot"))
            - 1e-4 * math.dist(xyz(knob["position"]), xyz(burner["position"]))
        )
        for knob, burner in product(knobs, burners)
    }


def _rounded(values: Iterable[float], digits: int) -> Triple:
    x, y, z = (round(value, digits) + 0.0 for value in values)  # + 0.0 turns -0.0 into 0.0
    return x, y, z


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
        for pair, score in game.stove.items():
            stove[pair] += score
    seen = [game for game in room if game.game_id != without]
    walked = frozenset(cell for each in seen for cell in each.walked)
    open_boxes = Counter(box for each in seen for box in each.open_boxes)
    spots = _distinct_spots(dict.fromkeys(spot for each in seen for spot in each.spots))
    return RoomFacts(
        games=len(seen),
        walked=walked,
        blocked=frozenset(cell for each in seen for cell in each.blocked) - walked,
        # Of several values for a key, the best is written last.
        burner_of_knob=dict(sorted(stove, key=stove.__getitem__)),
        open_boxes=dict(sorted(open_boxes, key=lambda box: (open_boxes[box], box))),
        piece_counts=dict(piece_counts),
        pieces=_typical_pieces(piece for each in seen for piece in each.pieces),
        slots=_typical_slots(slot for each in seen for slot in each.slots),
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


def _typical_slots(seen: Iterable[tuple[str, float]]) -> dict[str, float]:
    by_toaster = groupby(sorted(seen), key=itemgetter(0))
    return {name: median(offset for _, offset in clicks) for name, clicks in by_toaster}


def _distinct_spots(seen: Iterable[tuple[str, Triple]]) -> dict[str, list[Triple]]:
    """Each spot once: things stand on it at heights that differ by millimetres."""
    heights: dict[tuple[str, float, float, float], list[float]] = defaultdict(list)
    for name, (x, y, z) in seen:
        heights[name, x, round(y, 1), z].append(y)
    spots: dict[str, list[Triple]] = defaultdict(list)
    for (name, x, _, z), ys in sorted(heights.items()):
        spots[name].append((x, median_high(ys), z))
    return dict(spots)
