"""The settings under which episodes are played, and what each step shows under them."""

import random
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
KEPT_BYTES = 2_000_000  # of each episode's views. A percept takes about 100 kB


class Views:
    """Renders what the rules grant. A search repeats many poses, so views are kept by pose.

    Attributes:
        screen: The last frame at full size, if there is a detector to read it.
    """

    def __init__(self, rules: Rules) -> None:
        self.screen = _NO_FRAME
        self._rules = rules
        self._kept: dict[Pose, Observation] = {}  # least recently seen first

    def observe(self, room: Backend, key: tuple[str, int]) -> Observation:
        """Return the present view. `key`, the episode's id and step, seeds any noise."""
        rules = self._rules
        is_still = isinstance(room, Twin) and not room.rough_key  # Unity's rooms move
        if not (rules.is_stored and is_still) or rules.detector:
            self.forget()
        view = self._kept.pop(room.pose) if room.pose in self._kept else self._render(room)
        self._kept[room.pose] = view
        arrays = view.frame, view.masks, *(view.percept or ())[:2]
        if len(self._kept) * sum(a.nbytes for a in arrays if a is not None) > KEPT_BYTES:
            del self._kept[next(iter(self._kept))]
        percept = rules.noise(view.percept, key) if rules.noise and view.percept else view.percept
        return Observation(view.frame.copy(), view.masks, percept)  # an agent may draw on it

    def forget(self) -> None:
        """Drop the views that were kept, since the room may have changed."""
        self._kept.clear()

    def _render(self, room: Backend) -> Observation:
        rules, size = self._rules, self._rules.frame_size
        if not rules.sees_frames:
            view = Observation(_NO_FRAME)
        elif rules.masks:
            view = observe_with_masks(room, size)
        elif rules.detector:
            self.screen = room.render(SCREEN).frame
            view = Observation(resized(self.screen, size))
        else:
            view = Observation(room.render(size).frame)
        return replace(view, percept=rules.perceive(room)) if rules.perceive else view
