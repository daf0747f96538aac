"""A Driver that keeps what there was to see at each step."""

import hashlib
from base64 import b64encode
from io import BytesIO

from msgspec import Struct
from PIL import Image

from elba_pl.contracts.timeline import Frames
from elba_pl.language.checklist import Checklist
from elba_pl.sim.backend import NO_OBJECT, Point
from elba_pl.sim.driver import REACH, Driver, pixel_of, select
from elba_pl.sim.twin.backend import Twin
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, MOTIONS, Action
from elba_pl.teach.lexicon import base_type, preposition, words
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import Pose

_HAND = {
    Action.PLACE: "nothing is in hand",
    Action.SLICE: "no knife is in hand",
    Action.POUR: "nothing filled is in hand",
}
_UNSUITED = {
    Action.PICKUP: "it cannot be picked up",
    Action.PLACE: "it cannot hold things",
    Action.OPEN: "it is open already, or does not open",
    Action.CLOSE: "it is closed already, or does not close",
    Action.TOGGLE_ON: "it is on already, or has no switch",
    Action.TOGGLE_OFF: "it is off already, or has no switch",
    Action.SLICE: "it cannot be sliced",
    Action.POUR: "it is full, or holds no liquid",
}


def _explain(driver: Driver, name: str, point: Point | None) -> tuple[str | None, str]:
    """Return the id that a failed action clicked, and the first of the checks that stopped it."""
    if name not in ACTIONS:
        return None, "there is no such action"
    if name in MOTIONS:
        is_look = name in (Action.LOOK_UP, Action.LOOK_DOWN)
        return None, "it can look no further" if is_look else "the way is blocked"
    action, backend = Action(name), driver.backend
    chosen = select(backend, action, point) if point else None
    clicked = chosen or _object_at(driver, point)
    if not driver.hand_allows(action):
        reason = _HAND[action]
    elif point is None or clicked is None:
        reason = "it found no such object to click"
    elif backend.distance_at(point) > REACH:
        reason = "it is out of reach"
    elif chosen is None:
        reason = _UNSUITED[action]
    elif action == Action.PICKUP and backend.held:
        reason = "the hand is full"
    elif action == Action.PLACE:
        reason = "it is closed or full, or does not take what is held"
    else:
        reason = "the simulator refused"
    return clicked["objectId"] if clicked else None, reason


def _object_at(driver: Driver, point: Point | None) -> SceneObject | None:
    if not (pixel := point and pixel_of(point)):
        return None
    row, column = pixel
    index = int(driver.backend.segment(range(row, row + 1), range(column, column + 1))[0, 0])
    return None if index == NO_OBJECT else driver.backend.objects[index]


class ReplayedState(Struct, array_like=True):
    """The world between two actions."""

    frame: int  # in the album
    x: float
    z: float
    yaw: int
    held: str | None
    ticks: list[bool]  # for each line of the checklist
    tallies: list[str]  # likewise: `1 of 4`, or empty


class ReplayedStep(Struct, array_like=True):
    action: str
    point: Point | None
    worked: bool | None = None  # None where there was no replay
    target: str | None = None  # in words: `mug`, `in sink`
    reason: str | None = None  # why it failed


class Album:
    """Frames, each kept once: a search passes the same places again and again."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.frames: list[Frames] = []
        self._numbers: dict[bytes, int] = {}

    def add(self, frame: Frames) -> int:
        number = self._numbers.setdefault(hashlib.sha1(frame.tobytes()).digest(), len(self.frames))
        if number == len(self.frames):
            self.frames.append(frame)
        return number

    def webp(self, number: int, quality: int) -> bytes:
        Image.fromarray(self.frames[number]).save(file := BytesIO(), "WEBP", quality=quality)
        return file.getvalue()


def data_uri(webp: bytes) -> str:
    return f"data:image/webp;base64,{b64encode(webp).decode()}"


class FilmedDriver(Driver):
    """Step `n` leads from moment `n` to moment `n + 1`."""

    def __init__(self, twin: Twin, checklist: Checklist | None, album: Album) -> None:
        super().__init__(twin)
        self._checklist = checklist
        self._album = album
        self.steps: list[ReplayedStep] = []
        self._look_again()
        self.moments = [self._moment()]

    def step(self, name: str, point: Point | None = None) -> bool:
        worked = super().step(name, point)
        if name in INTERACTIONS:  # even a failed one runs the state rules
            self._look_again()
        aim, reason = (self.last_target, None) if worked else _explain(self, name, point)
        target = _phrase(name, base_type(aim)) if aim else None
        self.steps.append(ReplayedStep(str(name), point, worked, target, reason))
        self.moments.append(self._moment())
        return worked

    def _look_again(self) -> None:
        self._frames: dict[Pose, int] = {}
        self._ticks = self._checklist.check(self.backend.objects) if self._checklist else []
        self._tallies = self._checklist.tallies(self.backend.objects) if self._checklist else []

    def _moment(self) -> ReplayedState:
        pose, held = self.backend.pose, self.backend.held
        if pose not in self._frames:
            self._frames[pose] = self._album.add(self.backend.render(self._album.size).frame)
        in_hand = words(base_type(held["objectId"])) if held else None
        return ReplayedState(
            self._frames[pose], *pose.xz, pose.yaw, in_hand, self._ticks, self._tallies
        )


def _phrase(action: str, target: str) -> str:
    links: dict[str, str] = {Action.PLACE: f"{preposition(target)} ", Action.POUR: "into "}
    return links.get(action, "") + words(target)
