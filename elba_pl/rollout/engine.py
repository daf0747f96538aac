"""The rollout engine: a queue of episodes, a number of slots, and one step at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from elba_pl.contracts.agent import Fault, Inquiry, Move, RolloutAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.contracts.scene import Answerer
from elba_pl.contracts.timeline import Briefing
from elba_pl.rollout.episode import Episode
from elba_pl.storage.stopwatch import phase

T = TypeVar("T")


class Engine:
    def __init__(
        self,
        agent: RolloutAgent,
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
        with phase("agent"):
            self._refill()
        self.is_done = not self._active
        return self._step()

    def abandon(self) -> None:
        """Free the agent's slots after an exception. It may be in no state to be told."""
        for slot in self._active:
            with suppress(Exception):
                self._agent.end(slot)

    def _step(self) -> list[EpisodeRecord]:
        with phase("simulator"):
            observations = self._each(self._active, lambda slot: self._active[slot].observe())
            with phase("agent"):
                moves = self._decide(observations) if observations else {}
            self._each(moves, lambda slot: self._active[slot].take(moves[slot]))
            return [self._finish(slot) for slot in list(self._active) if self._active[slot].ending]

    def _decide(self, observations: dict[int, Observation]) -> dict[int, Move | Fault]:
        decisions = self._agent.act(observations)
        assert decisions.keys() == observations.keys(), "the agent must decide for every slot"
        moves: dict[int, Move | Fault] = {}
        while decisions:
            answers = {}
            with phase("answers"):
                for slot, decision in decisions.items():
                    if isinstance(decision, Inquiry):
                        answers[slot] = self._answer(slot, decision)
                    else:
                        assert isinstance(decision, Move | Fault), f"{decision!r} is no Decision"
                        moves[slot] = decision
            decisions = self._agent.resume(answers) if answers else {}
        return moves

    def _refill(self) -> None:
        free = [slot for slot in range(self._slots) if slot not in self._active]
        if len(self._queue) < len(free) and (group := list(islice(self._episodes, self._slots))):
            self._queue += group
            if self._on_queued:
                self._on_queued([episode.briefing for episode in group])
        self._begin({slot: self._queue.popleft() for slot in free[: len(self._queue)]})

    def _begin(self, started: dict[int, Episode]) -> None:
        if started:
            self._active |= started
            self._agent.begin({slot: episode.briefing for slot, episode in started.items()})

    def _each(self, slots: Iterable[int], work: Callable[[int], T]) -> dict[int, T]:
        """Work in the slots' simulators."""
        return {slot: work(slot) for slot in slots}

    def _answer(self, slot: int, inquiry: Inquiry) -> list[Answer | None]:
        return self._active[slot].answer(inquiry, self._answerer)

    def _finish(self, slot: int) -> EpisodeRecord:
        trace = self._agent.trace(slot)
        plan = self._agent.first_plan(slot)
        return self._active.pop(slot).record(self._agent.end(slot), trace, plan)
