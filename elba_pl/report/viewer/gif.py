"""One episode as a captioned GIF."""

import math
from collections.abc import Sequence
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from elba_pl.report.episode_rows import is_own
from elba_pl.report.run import read_run
from elba_pl.report.viewer.film import Album, ReplayedState
from elba_pl.report.viewer.room_map import Rectangle, RoomMap, Spot
from elba_pl.report.viewer.story import Games, Story, ViewedRun, tell
from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.errors import ElbaError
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

    def outline(self, area: Rectangle, colour: tuple[int, int, int]) -> None:
        ImageDraw.Draw(self._base).rectangle(self._box(area), outline=colour, width=3 * _FINE)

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


# Pixels. From the top: the instruction; the view, beside the map over the goal; what is said.
_VIEW, _SIDE, _MAP, _PAD, _LINE, _NAME = 320, 300, 220, 10, 18, 108
_TOP, _TALK = 2 * (_PAD + _LINE), 4 * _LINE + 14
_WIDTH, _HEIGHT = _VIEW + _SIDE + 3 * _PAD, _TOP + _VIEW + _TALK + 4 * _PAD
_GOAL_LINES = (_VIEW - _MAP - _PAD) // _LINE
_MOTION_MS, _CLICK_MS, _QUESTION_MS, _ANSWER_MS, _END_MS = 200, 700, 1600, 2600, 3500
_OWN_PAIR_MS, _BRIEF_MS = 900, 1500  # a pair of its own Planner; one of many questions
_COLOURS, _PALETTE_SAMPLES = 160, 24


class Shot(NamedTuple):
    step: int
    pairs: int  # how many questions have been put, its Planner's own included
    is_answered: bool = True  # whether the last one's answer shows
    acts: bool = True  # whether the step's action shows, which is once all has been asked
    is_verdict: bool = False


def write_gif(root: Path, data: Path | None, episode_id: str | None, out: Path) -> None:
    run = ViewedRun.of(read_run(root))
    if episode_id is None and len(run.by_id) > 1:
        raise ElbaError(
            f"{root}: it has {len(run.by_id)} episodes. Name one with --episode, such as "
            f"{min(run.by_id)}."
        )
    episode_id = episode_id or min(run.by_id)
    run.record(episode_id)  # a wrong id should fail before the games are read
    if not run.is_replayable:
        raise ElbaError(
            f"{root}: it ran in AI2-THOR, whose frames are not recorded, and a replay in the twin "
            "would be another episode. Give a run made with --sim twin."
        )
    album, corpus = Album(_VIEW), Games(data).of(run)
    (instance,) = run.instances(corpus, [episode_id])
    film = _Film(tell([run], corpus, instance, album), album, run.world)
    shots = film.shots()
    # One palette for all, or the text would flicker and every pixel be stored again.
    sample = [*shots][:: -(len(shots) // _PALETTE_SAMPLES + 1)]
    sheet = Image.new("RGB", (_WIDTH, _HEIGHT * len(sample)))
    for row, shot in enumerate(sample):
        sheet.paste(film.picture(shot), (0, row * _HEIGHT))
    palette = sheet.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)
    pictures = (film.picture(s).quantize(palette=palette, dither=Image.Dither.NONE) for s in shots)
    next(pictures).save(
        file := BytesIO(),
        "GIF",
        save_all=True,
        append_images=pictures,
        duration=list(shots.values()),
        loop=0,
    )
    write_bytes(out, file.getvalue())


class _Film:
    def __init__(self, story: Story, album: Album, world: str) -> None:
        self._setting, (self._take,) = story.setting, story.takes
        self._album, self._world = album, world
        self._pairs = [(each.step, each.chosen) for each in self._take.consultations if each.chosen]
        self._asked_at = [step for step, pair in self._pairs if not is_own(pair)]
        assert self._setting.map is not None
        self._map = MapPainter(self._setting.map, self._setting.spots, (_SIDE, _MAP))

    def shots(self) -> dict[Shot, int]:
        """Each with its milliseconds. One of few questions is shown first without its answer."""
        shots, said, are_many = {}, 0, len(self._asked_at) > MANY_QUESTIONS
        for now, step in enumerate([*self._take.steps, None]):  # a chat can end on a question
            pairs = [pair for at, pair in self._pairs if at == now]
            for number, pair in enumerate(pairs, 1):
                said += 1
                pace = _OWN_PAIR_MS if is_own(pair) else _BRIEF_MS if are_many else _ANSWER_MS
                if pace == _ANSWER_MS:
                    shots[Shot(now, said, is_answered=False, acts=False)] = _QUESTION_MS
                shots[Shot(now, said, acts=bool(step) and number == len(pairs))] = pace
            if step and not pairs:
                shots[Shot(now, said)] = _CLICK_MS if step.point else _MOTION_MS
        return shots | {Shot(len(self._take.steps), said, acts=False, is_verdict=True): _END_MS}

    def picture(self, shot: Shot) -> Image.Image:
        now, moments = shot.step, self._take.moments
        image = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
        image.paste(Image.fromarray(self._album.frames[moments[now].frame]), (_PAD, _TOP))
        asked = sum(not is_own(pair) for _, pair in self._pairs[: shot.pairs])
        asked_at = [moments[step] for step in self._asked_at[:asked]]
        room = self._map.paint(moments[: now + 1], asked_at, len(self._asked_at) > MANY_QUESTIONS)
        image.paste(room, (_VIEW + 2 * _PAD, _TOP))
        draw = ImageDraw.Draw(image)
        self._instruction(draw)
        self._action(draw, shot)
        self._goal(draw, now)
        self._talk(draw, shot)
        draw.text((_PAD, _HEIGHT - 6), self._world, SOFT, font(11), "ld")
        progress = f"step {now} of {len(self._take.steps)}"
        progress = f"question {asked} of {len(self._asked_at)}, " * bool(asked) + progress
        draw.text((_WIDTH - _PAD, _HEIGHT - 6), progress, SOFT, font(11), "rd")
        return image

    def _instruction(self, draw: ImageDraw.ImageDraw) -> None:
        """The dialogue's last two lines; or its only one, at more length."""
        last = self._setting.dialogue[-2:]
        for row, (speaker, text) in enumerate(last):
            colour = BLUE if speaker == "Commander" else AMBER
            _say(draw, _PAD + row * _LINE, speaker, colour, text, 3 - len(last))

    def _action(self, draw: ImageDraw.ImageDraw, shot: Shot) -> None:
        if not shot.acts:
            return
        step = self._take.steps[shot.step]
        text = " ".join(filter(None, [step.action, step.target, "" if step.worked else "(failed)"]))
        place = (_PAD + 10, _TOP + 8)
        left, _, right, _ = draw.textbbox(place, text, font(13))
        draw.rounded_rectangle((left - 5, _TOP + 5, right + 5, _TOP + 26), 4, INK)
        draw.text(place, text, "white", font(13))
        if step.point:
            centre = _PAD + step.point[0] * _VIEW, _TOP + step.point[1] * _VIEW
            draw.circle(centre, 13, outline=INK, width=5)
            draw.circle(centre, 12, outline="white", width=3)

    def _goal(self, draw: ImageDraw.ImageDraw, now: int) -> None:
        ticks = zip(self._setting.goal or (), self._take.moments[now].ticks, strict=True)
        lines = [(f"✓ {text}", GREEN) if met else (f"○ {text}", INK) for text, met in ticks]
        if len(lines) > _GOAL_LINES:
            rest = lines[_GOAL_LINES - 1 :]
            met = sum(colour == GREEN for _, colour in rest)
            lines[_GOAL_LINES - 1 :] = [(f"and {len(rest)} more, of which {met} met", SOFT)]
        for row, (text, colour) in enumerate(lines or [("A typed instruction has no goal.", SOFT)]):
            place = (_VIEW + 2 * _PAD, _TOP + _MAP + _PAD + row * _LINE)
            draw.text(place, wrapped(text, font(13), _SIDE, 1)[0], colour, font(13))

    def _talk(self, draw: ImageDraw.ImageDraw, shot: Shot) -> None:
        """The latest question and its answer; at the end, the verdict."""
        top = _TOP + _VIEW + _PAD
        if shot.is_verdict:
            verdicts = {True: ("Success", GREEN), False: ("Failure", RED), None: ("No goal", SOFT)}
            _say(draw, top + 7, *verdicts[self._take.success], self._take.ending, 4)
        elif shot.pairs:
            step, pair = self._pairs[shot.pairs - 1]
            own, answer = is_own(pair), pair.answer
            if step == shot.step:
                box = (4, top, _WIDTH - 4, top + _TALK)
                draw.rounded_rectangle(box, 6, WASH if own else CREAM)
            asker = ("To itself", SOFT) if own else ("Agent", AMBER)
            lines = _say(draw, top + 7, *asker, pair.question.text, 2)
            if shot.is_answered:
                name, text = (
                    (answer.source.capitalize(), answer.text) if answer else ("", "(no answer)")
                )
                answerer = ("Its Planner", SOFT) if own else (name, BLUE)
                _say(draw, top + 7 + lines * _LINE, *answerer, text, 4 - lines)


def _say(draw: ImageDraw.ImageDraw, top: int, name: str, colour: str, text: str, most: int) -> int:
    """Write who says what, in at most so many lines, and return their number."""
    draw.text((_PAD, top), name, colour, font(14, bold=True))
    lines = wrapped(text, font(14), _WIDTH - _NAME - 2 * _PAD, most)
    for row, line in enumerate(lines):
        draw.text((_PAD + _NAME, top + row * _LINE), line, INK, font(14))
    return len(lines)
