"""Where the agent has been, by counting its own steps, and where it was told that things are.

An answer such as "to your left" is true of one place and heading. The compass keeps it true as
the agent walks on, and crosses it with later answers.
"""

import math
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.actioner.stream.cue import BLOCKED, DISTANCES, SECTORS, Cue
from elba_pl.contracts.masks import CLASS_INDEX
from elba_pl.contracts.plans import mentions
from elba_pl.teach.actions import MOTIONS, Action
from elba_pl.teach.pose import GRID, Cell, Pose

_SIDES = {"left": 270, "right": 90, "behind": 180, "front": 0, "ahead": 0}
_SIDE = re.compile(rf"\b({'|'.join(_SIDES)})\b")
_ANGLES, _RANGES = np.meshgrid(np.linspace(-42, 42, 15), np.linspace(0.5, 3.5, 13))


class _Hint(NamedTuple):
    places: NDArray[np.float64]  # (n, 2): where the object may be, in metres from the start
    holder: str | None


class Compass:
    def __init__(self) -> None:
        self.pose = Pose((0, 0), 0, 0)
        self._trodden: Counter[Cell] = Counter([self.pose.cell])
        self._blocked: set[Cell] = set()
        self._hints: dict[str, _Hint] = {}

    @property
    def is_blocked(self) -> bool:
        return self.pose.after(Action.FORWARD).cell in self._blocked

    def note(self, action: str, object_class: str | None, worked: bool) -> None:
        if action in MOTIONS and worked:
            self.pose = self.pose.after(action)
            self._trodden[self.pose.cell] += action == Action.FORWARD
        elif action == Action.FORWARD:
            self._blocked.add(self.pose.after(action).cell)
        elif worked and action == Action.PICKUP:
            self._hints.pop(object_class or "", None)
        elif worked and action == Action.CLOSE:  # the door may have been what blocked the way
            self._blocked.clear()

    def hear(self, object_class: str, answer: str) -> None:
        """Take in an answer to where an object is, if it names a side or a holder."""
        side, old = _SIDE.search(answer.lower()), self._hints.get(object_class)
        holder = next((name for name in mentions(answer) if name != object_class), None)
        places = old.places if old else np.empty((0, 2))
        if side:
            heading = self.pose.yaw + _SIDES[side[0]]
            east, north = (places - self.pose.xz).T
            places = places[
                abs((np.degrees(np.arctan2(east, north)) - heading + 180) % 360 - 180) <= 45
            ]
            if not len(places):  # the first answer, or one that contradicts the others
                angles = np.radians(heading + _ANGLES)
                offsets = np.stack([np.sin(angles), np.cos(angles)], -1) * _RANGES[..., None]
                places = offsets.reshape(-1, 2) + self.pose.xz
        if side or holder:
            self._hints[object_class] = _Hint(places, holder)

    def holder_of(self, object_class: str | None) -> str | None:
        return hint.holder if (hint := self._hints.get(object_class or "")) else None

    def annotate(self, cue: Cue, sought: str | None) -> Cue:
        trodden = self._trodden[self.pose.after(Action.FORWARD).cell]
        cue = cue._replace(ahead=BLOCKED if self.is_blocked else min(trodden, BLOCKED - 1))
        if (hint := self._hints.get(sought or "")) is None:
            return cue
        cue = cue._replace(holder=CLASS_INDEX[hint.holder or "None"])
        if not len(hint.places):
            return cue
        east, north = hint.places.mean(0) - self.pose.xz
        turn = (math.degrees(math.atan2(east, north)) - self.pose.yaw) / 360
        distance = min(int(math.hypot(east, north) / (2 * GRID)), DISTANCES - 1)
        return cue._replace(sector=1 + round(turn * SECTORS) % SECTORS, distance=1 + distance)
