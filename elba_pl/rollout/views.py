"""What an episode shows its agent at each step."""

from collections import OrderedDict
from dataclasses import replace

import numpy as np

from elba_pl.contracts.observation import Observation, Percept
from elba_pl.contracts.timeline import Frames
from elba_pl.oracle.pointer import observe_with_masks
from elba_pl.rollout.rules import Rules
from elba_pl.sim.backend import SCREEN, Backend
from elba_pl.sim.twin.backend import Twin
from elba_pl.teach.images import resized
from elba_pl.teach.pose import Pose

_NO_FRAME: Frames = np.empty((0, 0, 3), np.uint8)
KEPT_PERCEPTS = 16  # in each episode; one takes about 100 kB


class Views:
    """Renders what the rules grant. A search repeats many poses, so views last until a click.

    Attributes:
        screen: The last frame at full size, if there is a detector to read it.
    """

    def __init__(self, rules: Rules) -> None:
        self.screen = _NO_FRAME
        self._rules = rules
        self._with_masks: dict[Pose, Observation] = {}
        self._percepts: OrderedDict[Pose, Percept] = OrderedDict()  # least recently seen first

    def observe(self, room: Backend, key: tuple[str, int]) -> Observation:
        """Return the present view. `key`, the episode's id and step, seeds any noise."""
        if not (self._rules.is_stored and isinstance(room, Twin)):  # Unity's rooms move
            self.forget()
        observation = self._images(room) if self._rules.sees_frames else Observation(_NO_FRAME)
        if self._rules.perceive is None:
            return observation
        percept = self._percepts.pop(room.pose, None) or self._rules.perceive(room)
        self._percepts[room.pose] = percept
        if len(self._percepts) > KEPT_PERCEPTS:
            self._percepts.popitem(last=False)
        noise = self._rules.noise
        return replace(observation, percept=noise(percept, key) if noise else percept)

    def forget(self) -> None:
        """Drop the views that were kept, since the room may have changed."""
        self._with_masks.clear()
        self._percepts.clear()

    def _images(self, room: Backend) -> Observation:
        size = self._rules.frame_size
        if self._rules.masks:
            if room.pose not in self._with_masks:
                self._with_masks[room.pose] = observe_with_masks(room, size)
            return self._with_masks[room.pose]
        if self._rules.detector is None:
            return Observation(room.render(size).frame)
        self.screen = room.render(SCREEN).frame
        return Observation(resized(self.screen, size))
