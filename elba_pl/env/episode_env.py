"""What the environments share: the instances that they draw from, and one episode at a time."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args
from weakref import WeakValueDictionary

import gymnasium
import msgspec
import numpy as np

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.contracts.timeline import Frames
from elba_pl.env.checks import checked_choice, checked_weight
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.rules import Rules
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.sim.driver import Driver
from elba_pl.storage.cache import cache_root
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.instance import Benchmark, Instance


class Start(NamedTuple):
    """An instance to play, with the seed of its answerer's mistakes and of its roughness."""

    instance: Instance
    seed: int


class _Split:
    def __init__(self, data: Path | None, split: str, benchmark: Benchmark) -> None:
        self.corpus = open_corpus(DataConfig(data))
        found = self.corpus.instances(split, benchmark).instances
        self.instances = {instance.instance_id: instance for instance in found}


# TEACh's training split takes seconds to read, so environments that are open together share it.
_open_splits: WeakValueDictionary[tuple[object, ...], _Split] = WeakValueDictionary()


class InstancePool:
    """The instances of a split, or some of them.

    Args:
        data: The dataset folder. Default: the synthetic sample.
        split: The split whose instances are played.
        benchmark: `edh`, `tfd` or `live`, in any case.
        instance_ids: Only these. Default: all.
    """

    def __init__(
        self,
        data: str | Path | None,
        split: str,
        benchmark: str,
        instance_ids: Iterable[str] | None = None,
    ) -> None:
        self.benchmark: Benchmark = checked_choice("benchmark", benchmark, get_args(Benchmark))
        self.data = None if data is None else Path(data).absolute()
        self.split = split
        key = self.data, split, self.benchmark, cache_root()
        self._split = _open_splits.get(key) or _Split(self.data, split, self.benchmark)
        _open_splits[key] = self._split
        self.corpus, self.instances = self._split.corpus, self._split.instances
        if instance_ids is not None:
            self.instances = {name: self._named(name) for name in instance_ids}
        if not self.instances:
            raise ElbaError("instance_ids is empty. Name some instances, or leave it out.")
        self.ids = tuple(self.instances)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes

    def _named(self, name: str) -> Instance:
        if name not in self.instances:
            raise ElbaError(f"{self.split} has no instance {name!r}. Choose from instance_ids.")
        return self.instances[name]

    def draw(self, rng: np.random.Generator, name: str | None = None) -> Start:
        """Return the instance that is named, or else a random one. Either way `rng` moves on."""
        drawn = self.ids[rng.integers(len(self.ids))]
        seed = int(rng.spawn(1)[0].integers(2**31))
        return Start(self._named(drawn if name is None else name), seed)


Fields = dict[str, Any]
Transition = tuple[Any, float, bool, bool, Fields]  # what Gymnasium's `step` returns

_RENDER_SIZE = 448


class EpisodeEnv(gymnasium.Env[Any, Any], ABC):
    """Plays one episode at a time, and keeps the last one until `reset`.

    Args:
        pool: The instances to play.
        rules: The limits, and what an episode shows.
        render_mode: `rgb_array`, for `render` to return a large frame.
        progress_reward: What `_reward_for_progress` pays for the whole goal.

    Attributes:
        instance_ids: The instances that `reset` draws from.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}

    def __init__(
        self,
        pool: InstancePool,
        rules: Rules,
        render_mode: str | None,
        progress_reward: float = 0.0,
    ) -> None:
        self.render_mode = checked_choice("render_mode", render_mode, ("rgb_array", None))
        self.instance_ids = pool.ids
        self._pool, self._rules = pool, rules
        self._progress_reward = checked_weight("progress_reward", progress_reward)
        self._has_begun = False

    @abstractmethod
    def _begin(self, start: Start) -> tuple[Any, Fields]:
        """Return the observation and the info of the episode that has just been opened."""

    @abstractmethod
    def _act(self, action: Any) -> Transition:
        """Take a user's action in the running episode, or refuse it and change nothing."""

    def reset(
        self, *, seed: int | None = None, options: Fields | None = None
    ) -> tuple[Any, Fields]:
        """Start `options["instance_id"]`, or an instance drawn at random."""
        super().reset(seed=seed)
        return self._open(self._pool.draw(self.np_random, (options or {}).get("instance_id")))

    def step(self, action: Any) -> Transition:
        """Take an action, and return what Gymnasium expects. The last `info` has the record."""
        if not self._has_begun or self._episode.ending:
            raise gymnasium.error.ResetNeeded("No episode is running. Call reset().")
        return self._act(action)

    def render(self) -> Frames | None:
        """Return a large frame of the present view; None before the first episode."""
        is_shown = self.render_mode and self._has_begun
        return self._twin.render(_RENDER_SIZE).frame if is_shown else None

    def _open(self, start: Start) -> tuple[Any, Fields]:
        """Open an episode from the stored start. Its briefing has no frames."""
        game, twin = self._pool.corpus.start(self._pool.split, start.instance)
        rules = replace(self._rules, seed=start.seed)
        self._episode = Episode(start.instance, game, Driver(twin), rules, is_replayed=True)
        self._twin, self._share_met, self._has_begun = twin, 0.0, True
        return self._begin(start)

    def _reward_for_progress(self) -> float:
        """Return the reward for the conditions met, less those undone, since the last call."""
        if not self._progress_reward:
            return 0.0
        before, self._share_met = self._share_met, self._episode.share_met()
        return self._progress_reward * (self._share_met - before)

    def _ended(self, observation: Any, reward: float, record: EpisodeRecord) -> Transition:
        """Return an episode's last transition, with 1 added to `reward` for success."""
        has_stopped = record.ended_by == "stop"
        info = {"instance_id": record.instance_id, "record": msgspec.to_builtins(record)}
        return observation, reward + record.success, has_stopped, not has_stopped, info

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        if self._has_begun:
            memo[id(self._twin)] = self._twin.fork()
        other = copy.copy(self)
        vars(other).update(copy.deepcopy(vars(self), memo))
        return other
