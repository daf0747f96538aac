"""The settings under which episodes are played."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from elba_pl.contracts.observation import Percept
from elba_pl.contracts.timeline import Frames
from elba_pl.oracle.pointer import point_at_class
from elba_pl.sim.backend import Backend, Point
from elba_pl.teach.scores import MAX_API_FAILS, MAX_TRAJ_STEPS


@dataclass(frozen=True)
class Rules:
    """How episodes are run.

    Attributes:
        frame_size: The side of the agent's frames, in pixels.
        max_traj_steps: The episode ends after this many actions.
        max_api_fails: The episode ends after this many failed actions.
        detector: Finds an object class in a full-size frame.
        pointer: Turns an object class into a click, unless the detector or the masks do.
        seed: Of the detector's random clicks.
        teach_files: A folder for each episode's files in TEACh's form.
        masks: The agent sees the masks that it clicks by, and no frames of the history.
        is_stored: Starts and views are reused, not worked out again.
        sees_history: False for the agents that never look.
        budget: Most questions that an episode may put to the answerer.
        perceive: Makes the true `Percept` of a room, for an agent that is granted one.
        noise: Spoils that percept at each step. Its draws are keyed by the episode's id and step.
        sees_frames: False for an agent that needs only the percept. It gets an empty frame, no
            masks, and no frames of the history.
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
    perceive: Callable[[Backend], Percept] | None = None
    noise: Callable[[Percept, tuple[str, int]], Percept] | None = None
    sees_frames: bool = True
    pointer: Callable[[Backend, str], Point | None] = point_at_class

    @property
    def history_frame_size(self) -> int | None:
        is_shown = self.sees_frames and self.sees_history and not self.masks
        return self.frame_size if is_shown else None
