"""A picture of one recorded event in the twin: the Driver's view, and the room from above."""

from itertools import combinations

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from elba_pl.corpus.replay import open_twin
from elba_pl.report.viewer.film import Album, FilmedDriver
from elba_pl.report.viewer.gif import MapPainter
from elba_pl.report.viewer.room_map import footprint, room_map
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.body import Body
from elba_pl.sim.twin.box import Box
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.teach.game import Event, Game
from elba_pl.teach.objects import SceneObject, index_by_id
from elba_pl.teach.pose import GRID

_SIZE, _CAPTION = 600, 52  # pixels
_RECORDED, _TRIED = (0, 220, 0), (255, 0, 200)
_KEY = "Green: the object that Unity acted on, where the twin has it. Pink: the click or the step."


def draw_event(game: Game, facts: RoomFacts, index: int, caption: str) -> Image.Image:
    """The twin just before an event; at the end, if `index` is past the last."""
    twin = open_twin(game, facts)
    for past in game.events[:index]:
        Driver(twin).follow(past)
    event = game.events[index] if index < len(game.events) else None
    target = index_by_id(twin.objects).get(event.oid or "") if event else None
    picture = Image.new("RGB", (2 * _SIZE, _SIZE + _CAPTION), "white")
    picture.paste(_view(twin, event, target), (0, _CAPTION))
    picture.paste(_plan(twin, event, target), (_SIZE, _CAPTION))
    font = ImageFont.load_default(16)
    ImageDraw.Draw(picture).multiline_text((8, 6), f"{caption}\n{_KEY}", "black", font)
    return picture


def _view(twin: Twin, event: Event | None, target: SceneObject | None) -> Image.Image:
    view = Image.fromarray(twin.render(_SIZE).frame)
    pen = ImageDraw.Draw(view)
    if target:
        corners = twin.camera.project(Body.of(target).corners) * _SIZE
        for a, b in combinations(range(8), 2):
            if (a ^ b).bit_count() == 1 and np.isfinite(corners[[a, b]]).all():  # one edge
                pen.line([*corners[a].tolist(), *corners[b].tolist()], _RECORDED)
    if event and event.x is not None and event.y is not None:
        pen.circle((event.x * _SIZE, event.y * _SIZE), 6, outline=_TRIED, width=2)
    return view


def _plan(twin: Twin, event: Event | None, target: SceneObject | None) -> Image.Image:
    painter = MapPainter(room_map(twin), [], (_SIZE, _SIZE))
    if target:
        painter.outline(footprint(Box.of(target)), _RECORDED)
    if event and event.is_motion:
        x, z = twin.pose.after(event.name).xz
        painter.outline(footprint(Box.around((x, 0, z), (GRID, 0, GRID))), _TRIED)
    return painter.paint(FilmedDriver(twin, None, Album(_SIZE)).moments, [], are_many=False)
