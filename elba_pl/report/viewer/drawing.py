"""Text and the map with Pillow, in the viewer's colours."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from elba_pl.report.viewer.film import ReplayedState
from elba_pl.report.viewer.room_map import Rectangle, RoomMap, Spot
from elba_pl.teach.pose import GRID

INK, SOFT, WASH, CREAM = "#1d2430", "#5d6675", "#f4f5f8", "#fdf6ec"
BLUE, AMBER, GREEN, RED = "#2563a8", "#b45f06", "#1d7a46", "#b3302b"
MANY_QUESTIONS = 10  # beyond it, their marks would hide the map
_FINE = 3  # the map is drawn this much larger and then reduced, as Pillow does not smooth lines
_ARROW = ((0, 9), (135, 9), (180, 3), (225, 9))  # degrees from ahead, pixels


@cache
def font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    """Pillow's own font has hardly more than ASCII."""
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", name), size)


def wrapped(text: str, face: ImageFont.FreeTypeFont, width: int, most: int) -> list[str]:
    """At most so many lines, the last with an ellipsis if there is more."""
    lines = [""]
    for word in text.split():
        if lines[-1] and face.getlength(f"{lines[-1]} {word}") > width and len(lines) < most:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    return [_clipped(line, face, width) for line in lines]


def _clipped(line: str, face: ImageFont.FreeTypeFont, width: int) -> str:
    line = line[:width]  # no character is narrower than a pixel
    while face.getlength(line) > width:
        line = f"{line[:-2]}…"
    return line


class MapPainter:
    def __init__(self, room: RoomMap, spots: Sequence[Spot], size: tuple[int, int]) -> None:
        left, near, right, far = room.bounds
        self._size = size[0] * _FINE, size[1] * _FINE
        self._scale = min(self._size[0] / (right - left), self._size[1] / (far - near))
        self._centre = (left + right) / 2, (near + far) / 2
        self._base = Image.new("RGB", self._size, WASH)
        draw, half = ImageDraw.Draw(self._base), GRID / 2
        for fixture in room.fixtures:
            colours = ("#dce0e8", "#a9b1bf") if fixture.label else ("#e6e9ef", "#d0d5de")
            draw.rectangle(self._box(fixture.area), *colours, width=_FINE)
        for x, z in room.floor:
            draw.rectangle(self._box((x - half, z - half, x + half, z + half)), "white")
        taken: list[Rectangle] = []
        for fixture in reversed(room.fixtures):  # the small ones, which lie on the large
            x0, y0, x1, y1 = self._box(fixture.area)
            name = ((x0 + x1) / 2, (y0 + y1) / 2), fixture.label
            a, b, c, d = box = draw.textbbox(*name, font(9 * _FINE), "mm")
            covers = any(a < t[2] and t[0] < c and b < t[3] and t[1] < d for t in taken)
            if fixture.label and c - a < 1.7 * (x1 - x0) and not covers:
                taken.append(box)
                draw.text(*name, SOFT, font(9 * _FINE), "mm")
        for spot in spots:
            draw.regular_polygon((*self._at(spot.x, spot.z), 6 * _FINE), 4, 45, GREEN)

    def paint(
        self, path: Sequence[ReplayedState], asked_at: Sequence[ReplayedState], are_many: bool
    ) -> Image.Image:
        draw = ImageDraw.Draw(image := self._base.copy())
        draw.line([self._at(m.x, m.z) for m in path], BLUE, 2 * _FINE, "curve")
        for moment in asked_at:
            draw.circle(
                centre := self._at(moment.x, moment.z), (3 if are_many else 7) * _FINE, AMBER
            )
            if not are_many:
                draw.text(centre, "?", "white", font(11 * _FINE, bold=True), "mm")
        (x, y), yaw = self._at(path[-1].x, path[-1].z), path[-1].yaw
        corners = [(math.radians(yaw + a), r * _FINE) for a, r in _ARROW]
        draw.polygon([(x + r * math.sin(a), y - r * math.cos(a)) for a, r in corners], INK)
        return image.reduce(_FINE)

    def _at(self, x: float, z: float) -> tuple[float, float]:
        return (
            self._size[0] / 2 + (x - self._centre[0]) * self._scale,
            self._size[1] / 2 - (z - self._centre[1]) * self._scale,
        )

    def _box(self, area: Rectangle) -> Rectangle:
        left, near, right, far = area
        return *self._at(left, far), *self._at(right, near)
