"""Gymnasium's interface for one episode at a time."""

from typing import Any

import gymnasium

from elba_pl.contracts.timeline import Frames
from elba_pl.env.checks import checked_choice
from elba_pl.env.slots import Fields, Slots

METADATA: Fields = {"render_modes": ["rgb_array"], "render_fps": 4}
RENDER_MODES = ("rgb_array", None)
_SLOT = 0


class SingleEnv(gymnasium.Env[Any, Any]):
    """Plays in one slot.

    Args:
        slots: The environment's own part.
        render_mode: `rgb_array`, for `render` to return a large frame.

    Attributes:
        instance_ids: The instances that `reset` draws from.
    """

    metadata = METADATA

    def __init__(self, slots: Slots[Any], render_mode: str | None = None) -> None:
        self.render_mode = checked_choice("render_mode", render_mode, RENDER_MODES)
        self.observation_space, self.action_space = slots.observation_space, slots.action_space
        self.instance_ids = slots.pool.ids
        self._slots = slots
        self._is_running = False

    def reset(
        self, *, seed: int | None = None, options: Fields | None = None
    ) -> tuple[Any, Fields]:
        """Start `options["instance_id"]`, or an instance drawn at random."""
        super().reset(seed=seed)
        start = self._slots.pool.draw(self.np_random, (options or {}).get("instance_id"))
        first = self._slots.start({_SLOT: start})[_SLOT]
        self._is_running = True
        return first

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Fields]:
        """Take an action, and return what Gymnasium expects. The last `info` has the record."""
        if not self._is_running:
            raise gymnasium.error.ResetNeeded("No episode is running. Call reset().")
        after = self._slots.step(_SLOT, self._slots.read_action(action))
        self._is_running = not (after.terminated or after.truncated)
        return (*after,)

    def render(self) -> Frames | None:
        return self._slots.render(_SLOT) if self.render_mode else None
