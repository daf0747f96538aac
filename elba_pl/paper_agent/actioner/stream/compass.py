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

from elba_pl.language.plans import mentions
from elba_pl.paper_agent.actioner.stream.features import BLOCKED, DISTANCES, SECTORS, StepFeatures
from elba_pl.teach.actions import MOTIONS, Action
from elba_pl.teach.lexicon import CLASS_INDEX
from elba_pl.teach.pose import GRID, Cell, Pose

_DEGREES = {"front": 0, "ahead": 0, "right": 90, "behind": 180, "left": 270}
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
        """Account for one step."""
        if action in MOTIONS and worked:
            self.pose = self.pose.after(action)
            self._trodden[self.pose.cell] += action == Action.FORWARD
        elif action == Action.FORWARD:
            self._blocked.add(self.pose.after(action).cell)
        elif worked and action == Action.PICKUP:
            self._hints.pop(object_class or "", None)
        elif worked and action == Action.CLOSE:  # the door may have been what blocked the way
            self._blocked.clear()

    def hear(self, sought: str, answer: str) -> None:
        """Take in where an object is, if the answer names a side or a holder."""
        side = next((word for word in re.findall(r"\w+", answer.lower()) if word in _DEGREES), None)
        holder = next((name for name in mentions(answer) if name != sought), None)
        old = self._hints.get(sought)
        places = old.places if old else np.empty((0, 2))
        if side:
            heading = self.pose.yaw + _DEGREES[side]
            east, north = (places - self.pose.xz).T
            places = places[
                abs((np.degrees(np.arctan2(east, north)) - heading + 180) % 360 - 180) <= 45
            ]
            if not len(places):  # the first answer, or one that contradicts the others
                angles = np.radians(heading + _ANGLES)
                offsets = np.stack([np.sin(angles), np.cos(angles)], -1) * _RANGES[..., None]
                places = offsets.reshape(-1, 2) + self.pose.xz
        if side or holder:
            self._hints[sought] = _Hint(places, holder)

    def holder_of(self, object_class: str | None) -> str | None:
        """Return the class that an object was said to be in or on."""
        hint = self._hints.get(object_class or "")
        return hint.holder if hint else None

    def annotate(self, features: StepFeatures, sought: str | None) -> StepFeatures:
        """Return `features` with what lies ahead, and where the `sought` class was said to be."""
        trodden = self._trodden[self.pose.after(Action.FORWARD).cell]
        features = features._replace(
            ahead=BLOCKED if self.is_blocked else min(trodden, BLOCKED - 1)
        )
        hint = self._hints.get(sought or "")
        if hint is None:
            return features
        features = features._replace(holder=CLASS_INDEX[hint.holder or "None"])
        if not len(hint.places):
            return features
        east, north = hint.places.mean(0) - self.pose.xz
        turn = (math.degrees(math.atan2(east, north)) - self.pose.yaw) / 360
        distance = min(int(math.hypot(east, north) / (2 * GRID)), DISTANCES - 1)
        return features._replace(sector=1 + round(turn * SECTORS) % SECTORS, distance=1 + distance)
