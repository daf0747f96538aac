"""Gymnasium's interfaces, for one episode at a time and for many at once in one process."""

import sys
from collections.abc import Callable, Collection, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array, iterate

from elba_pl.contracts.timeline import Frames
from elba_pl.env.checks import checked_choice, checked_integer
from elba_pl.env.slots import Fields, Slots
from elba_pl.storage.errors import ElbaError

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


_MOST_ENVS = 65_536


class NativeVectorEnv(VectorEnv):
    """Plays the episodes that `SyncVectorEnv` would, and loads the games and the models once.

    The step after an episode's last starts another, and ignores its action.

    Args:
        make_slots: Makes the environment's own part.
        num_envs: How many episodes run side by side.
        render_mode: `rgb_array`, for `render` to return a large frame of each.
        max_episode_steps: Truncates episodes, as Gymnasium's `TimeLimit` does.
        options: For `make_slots`.

    Attributes:
        instance_ids: The instances that episodes are drawn from.
    """

    def __init__(
        self,
        make_slots: Callable[..., Slots[Any]],
        num_envs: int,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        limit = sys.maxsize if max_episode_steps in (None, -1) else max_episode_steps
        self._most_steps = checked_integer("max_episode_steps", limit, 1, sys.maxsize)
        self._slots = slots = make_slots(**options)
        self.num_envs = checked_integer("num_envs", num_envs, 1, _MOST_ENVS)
        self.metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.render_mode = checked_choice("render_mode", render_mode, RENDER_MODES)
        self.single_observation_space = slots.observation_space
        self.single_action_space = slots.action_space
        self.observation_space = batch_space(slots.observation_space, self.num_envs)
        self.action_space = batch_space(slots.action_space, self.num_envs)
        self.instance_ids = slots.pool.ids
        self._rngs = [seeding.np_random()[0] for _ in range(self.num_envs)]
        self._observations: dict[int, Any] = {}
        self._steps: dict[int, int] = {}
        self._ended: set[int] = set()

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Fields | None = None
    ) -> tuple[Any, Fields]:
        """Start an episode in each slot, or in those of `options["reset_mask"]`.

        Args:
            seed: One for each slot, or one to which each slot adds its number.
            options: `instance_id` names the instance to start, in place of a random one.
        """
        options = options or {}
        if not isinstance(seed, Sequence):
            super().reset(seed=seed)
            seed = [None if seed is None else seed + slot for slot in range(self.num_envs)]
        mask = options.get("reset_mask", [True] * self.num_envs)
        if len(seed) != self.num_envs or len(mask) != self.num_envs:
            raise ElbaError(f"A list of seeds, or a reset_mask, needs {self.num_envs} entries.")
        if not (self._observations or all(mask)):
            raise gymnasium.error.ResetNeeded("The first reset() takes no reset_mask.")
        slots = [slot for slot in range(self.num_envs) if mask[slot]]
        for slot in (slot for slot in slots if seed[slot] is not None):
            self._rngs[slot] = seeding.np_random(seed[slot])[0]
        infos = self._start(slots, options.get("instance_id"))
        return self._batch_observations(), infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Fields]:
        """Take an action in each slot. If one is refused, no slot moves."""
        if not self._observations:
            raise gymnasium.error.ResetNeeded("No episode is running. Call reset().")
        read = {
            slot: self._slots.read_action(action)
            for slot, action in enumerate(self._unbatch(actions))
            if slot not in self._ended
        }
        infos = self._start(sorted(self._ended)) if self._ended else {}
        rewards = np.zeros(self.num_envs)
        terminated, truncated = np.zeros((2, self.num_envs), bool)
        for slot, action in read.items():
            after = self._slots.step(slot, action)
            self._observations[slot], rewards[slot], terminated[slot], truncated[slot], info = after
            infos = self._add_info(infos, info, slot)
            self._steps[slot] += 1
            truncated[slot] |= self._steps[slot] >= self._most_steps
            if terminated[slot] or truncated[slot]:
                self._ended.add(slot)
        return self._batch_observations(), rewards, terminated, truncated, infos

    def render(self) -> Any:
        return tuple(map(self._slots.render, range(self.num_envs))) if self.render_mode else None

    def _start(self, slots: Collection[int], instance_id: str | None = None) -> Fields:
        drawn = {slot: self._slots.pool.draw(self._rngs[slot], instance_id) for slot in slots}
        infos: Fields = {}
        for slot, (observation, info) in self._slots.start(drawn).items():
            self._observations[slot], self._steps[slot] = observation, 0
            infos = self._add_info(infos, info, slot)
        self._ended -= drawn.keys()
        return infos

    def _unbatch(self, actions: Any) -> list[Any]:
        """As in a single environment, a dict may leave out the keys that its actions do not use."""
        space = self.action_space
        try:
            if isinstance(space, gymnasium.spaces.Dict):
                columns = {key: actions[key] for key in space.spaces if key in actions}
                rows = zip(*columns.values(), strict=True)
                each = [dict(zip(columns, row, strict=True)) for row in rows]
            else:
                each = [] if isinstance(actions, str) else list(iterate(space, actions))
        except (TypeError, ValueError, IndexError):
            each = []
        if len(each) != self.num_envs:
            raise ElbaError(
                f"These are not {self.num_envs} actions. Give them as action_space.sample() does."
            )
        return each

    def _batch_observations(self) -> Any:
        space = self.single_observation_space
        rows = [self._observations[slot] for slot in range(self.num_envs)]
        batch: Any = create_empty_array(space, self.num_envs, np.empty)
        return concatenate(space, rows, batch)
