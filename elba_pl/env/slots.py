"""What each environment implements: episodes side by side, one in each slot."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar, get_args
from weakref import WeakValueDictionary

import msgspec
import numpy as np
from gymnasium import Space

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.contracts.timeline import Briefing, Frames
from elba_pl.env.checks import checked_choice, checked_weight
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.rules import Rules
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.storage.cache import cache_root
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.instance import Benchmark, Instance


class Start(NamedTuple):
    """An instance to play, with the seed of its answerer's mistakes."""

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
ActionT = TypeVar("ActionT")

_RENDER_SIZE = 448


class Transition(NamedTuple):
    """What Gymnasium's `step` returns."""

    observation: Any
    reward: float
    terminated: bool
    truncated: bool
    info: Fields


class Slots(ABC, Generic[ActionT]):
    """An environment's episodes. A slot keeps its last one until `start`.

    Args:
        pool: The instances to play.
        rules: The limits, and what an episode shows.
        progress_reward: What `_reward_for_progress` pays for the whole goal.
    """

    observation_space: Space[Any]
    action_space: Space[Any]

    def __init__(self, pool: InstancePool, rules: Rules, progress_reward: float = 0.0) -> None:
        self._progress_reward = checked_weight("progress_reward", progress_reward)
        self._shares_met: dict[int, float] = {}
        self.pool = pool
        self._rules = rules
        self._episodes: dict[int, Episode] = {}
        self._twins: dict[int, Twin] = {}

    @abstractmethod
    def start(self, starts: Mapping[int, Start]) -> dict[int, tuple[Any, Fields]]:
        """Start these instances, and return each slot's observation and info."""

    @abstractmethod
    def read_action(self, action: Any) -> ActionT:
        """Return what a user's action means, or refuse it. No episode is touched."""

    @abstractmethod
    def step(self, slot: int, action: ActionT) -> Transition:
        """Act in a slot, whose episode must be running."""

    def render(self, slot: int) -> Frames | None:
        """Return a large frame of a slot's present view; None before its first episode."""
        return self._twins[slot].render(_RENDER_SIZE).frame if slot in self._twins else None

    def _open(self, starts: Mapping[int, Start]) -> dict[int, Briefing]:
        """Open an episode in each slot, from the stored start. Its briefing has no frames."""
        for slot, (instance, _) in starts.items():
            game, twin = self.pool.corpus.start(self.pool.split, instance)
            episode = Episode(instance, game, Driver(twin), self._rules, is_replayed=True)
            self._episodes[slot], self._twins[slot], self._shares_met[slot] = episode, twin, 0.0
        return {slot: self._episodes[slot].briefing for slot in starts}

    def _reward_for_progress(self, slot: int) -> float:
        """Return the reward for the conditions met, less those undone, since the last call."""
        if not self._progress_reward:
            return 0.0
        before, now = self._shares_met[slot], self._episodes[slot].share_met()
        self._shares_met[slot] = now
        return self._progress_reward * (now - before)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        memo |= {id(twin): twin.fork() for twin in self._twins.values()}
        other = copy.copy(self)
        vars(other).update(copy.deepcopy(vars(self), memo))
        return other


def last_transition(observation: Any, reward: float, record: EpisodeRecord) -> Transition:
    """Return an episode's last transition, with 1 added to `reward` for success."""
    has_stopped = record.ended_by == "stop"
    info = {"instance_id": record.instance_id, "record": msgspec.to_builtins(record)}
    return Transition(observation, reward + record.success, has_stopped, not has_stopped, info)
