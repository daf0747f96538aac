"""The rollout engine: a queue of episodes, a number of slots, and one step at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from elba_pl.contracts.agent import Agent, Inquiry, Move
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.contracts.scene import Answerer
from elba_pl.contracts.timeline import Briefing
from elba_pl.rollout.episode import Episode


class Engine:
    def __init__(
        self,
        agent: Agent,
        answerer: Answerer,
        episodes: Iterable[Episode],
        slots: int,
        on_queued: Callable[[Sequence[Briefing]], None] | None = None,
    ) -> None:
        """`episodes` is drawn from `slots` at a time; `on_queued` hears of each such group."""
        self._agent = agent
        self._answerer = answerer
        self._episodes = iter(episodes)
        self._slots = slots
        self._on_queued = on_queued
        self._queue: deque[Episode] = deque()
        self._active: dict[int, Episode] = {}
        self.is_done = False

    def tick(self) -> list[EpisodeRecord]:
        """Fill the free slots, take one action in each, and return the episodes that ended."""
        self._refill()
        if not self._active:
            self.is_done = True
            return []
        decisions = self._agent.act({slot: e.frame() for slot, e in self._active.items()})
        assert decisions.keys() == self._active.keys(), "the agent must decide for every slot"
        while decisions:
            answers = {}
            for slot, decision in decisions.items():
                if isinstance(decision, Inquiry):
                    answers[slot] = self._active[slot].answer(decision, self._answerer)
                else:
                    assert isinstance(decision, Move), f"{decision!r} is no Move and no Inquiry"
                    self._active[slot].take(decision)
            decisions = self._agent.resume(answers) if answers else {}
        ended = [slot for slot, episode in self._active.items() if episode.ending]
        return [self._active.pop(slot).record(self._agent.end(slot)) for slot in ended]

    def _refill(self) -> None:
        free = [slot for slot in range(self._slots) if slot not in self._active]
        if len(self._queue) < len(free) and (group := list(islice(self._episodes, self._slots))):
            self._queue += group
            if self._on_queued:
                self._on_queued([episode.briefing for episode in group])
        if started := {slot: self._queue.popleft() for slot in free[: len(self._queue)]}:
            self._active |= started
            self._agent.begin({slot: episode.briefing for slot, episode in started.items()})
