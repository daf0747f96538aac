"""The settings under which episodes are played, and what each step shows under them."""

import random
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from elba_pl.contracts.observation import Observation, Percept
from elba_pl.contracts.timeline import Frames
from elba_pl.oracle.pointer import observe_with_masks, point_at_class
from elba_pl.sim.backend import SCREEN, Backend, Point
from elba_pl.sim.twin.backend import Twin
from elba_pl.teach.images import resized
from elba_pl.teach.pose import Pose
from elba_pl.teach.progress import MAX_API_FAILS, MAX_TRAJ_STEPS


@dataclass(frozen=True)
class Rules:
    """How episodes are run.

    Attributes:
        frame_size: The side of the agent's frames, in pixels.
        max_traj_steps: The episode ends after this many actions.
        max_api_fails: The episode ends after this many failed actions.
        detector: Finds an object class in a full-size frame.
        pointer: Turns an object class into a click, unless the detector or the masks do.
        seed: Of the detector's random clicks, and of roughness.
        teach_files: A folder for each episode's files in TEACh's form.
        masks: The agent sees the masks that it clicks by, and no frames of the history.
        is_stored: Starts and views are reused, not worked out again.
        sees_history: False for the agents that never look.
        budget: Most questions that an episode may put to the answerer.
        price: Of one unit of an answer's cost, as a share of a success. None makes answers free.
        perceive: Makes the true `Percept` of a room, for an agent that is granted one.
        noise: Spoils that percept at each step. Its draws are keyed by the episode's id and step.
        sees_frames: False for an agent that needs only the percept. It gets an empty frame, no
            masks, and no frames of the history.
        is_rough: The twin is the rough one, once the history is over.
    """

    frame_size: int
    max_traj_steps: int = MAX_TRAJ_STEPS
    max_api_fails: int = MAX_API_FAILS
    detector: Callable[[Frames, str, random.Random], Point] | None = None
    seed: int = 0
    teach_files: Path | None = None
    masks: bool = False
    is_stored: bool = True
    sees_history: bool = True
    budget: int | None = None
    price: float | None = None
    perceive: Callable[[Backend], Percept] | None = None
    noise: Callable[[Percept, tuple[str, int]], Percept] | None = None
    sees_frames: bool = True
    pointer: Callable[[Backend, str], Point | None] = point_at_class
    is_rough: bool = False

    @property
    def history_frame_size(self) -> int | None:
        is_shown = self.sees_frames and self.sees_history and not self.masks
        return self.frame_size if is_shown else None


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
        is_still = isinstance(room, Twin) and not room.rough_key  # Unity's rooms move
        if not (self._rules.is_stored and is_still):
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
