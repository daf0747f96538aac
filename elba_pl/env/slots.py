"""What each environment implements: episodes side by side, one in each slot."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, Self, TypeVar

import msgspec
from gymnasium import Space

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.contracts.timeline import Briefing, Frames
from elba_pl.env.checks import checked_weight
from elba_pl.env.instances import InstancePool, Start
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.rules import Rules
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin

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
