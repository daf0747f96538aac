"""The rollout: an `EpisodeBatch` of episodes side by side, and the engine that keeps it full."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, islice, repeat
from typing import Generic, TypeVar

from elba_pl.contracts.agent import Fault, Inquiry, Move, RolloutAgent, Wait
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.contracts.scene import Answerer
from elba_pl.contracts.timeline import Briefing
from elba_pl.rollout.episode import BaseEpisode, Episode
from elba_pl.storage.stopwatch import phase

EpisodeT = TypeVar("EpisodeT", bound=BaseEpisode)
T = TypeVar("T")


class EpisodeBatch(Generic[EpisodeT]):
    """The world's side of a rollout: one running episode in each slot, and no agent.

    A slot is any integer that the caller chooses. One step is `observe`, then `answer` as often
    as the agent asks, then `step`.

    Attributes:
        episodes: The running episodes by slot, oldest first.
    """

    def __init__(self) -> None:
        self.episodes: dict[int, EpisodeT] = {}

    def reset(self, episodes: Mapping[int, EpisodeT]) -> dict[int, Briefing]:
        """Put new episodes in these slots, and return what the agent may know of their past."""
        self.episodes |= episodes
        return {slot: episode.briefing for slot, episode in episodes.items()}

    def observe(self, known: Mapping[int, Observation] | None = None) -> dict[int, Observation]:
        """Return the present view of every running episode. Those `known` are not drawn again."""
        views = known or {}
        return self._each(
            self.episodes, lambda slot: views.get(slot) or self.episodes[slot].observe()
        )

    def answer(
        self, inquiries: Mapping[int, Inquiry], answerer: Answerer
    ) -> dict[int, list[Answer | None]]:
        """Return an answer, or None, for each question of each inquiry. It takes no step."""
        if getattr(answerer, "is_remote", False) and len(inquiries) > 1:  # it waits on a server
            with ThreadPoolExecutor(len(inquiries)) as threads:
                answers = threads.map(self._answer, inquiries, inquiries.values(), repeat(answerer))
                return dict(zip(inquiries, answers, strict=True))
        return {slot: self._answer(slot, inquiry, answerer) for slot, inquiry in inquiries.items()}

    def step(self, moves: Mapping[int, Move | Fault]) -> list[int]:
        """Take one action in each of these slots. The others wait.

        Returns:
            The slots whose episodes are over. They stay until `remove`, so that their last state
            can be observed and judged.
        """
        self._each(moves, lambda slot: self.episodes[slot].take(moves[slot]))
        return [slot for slot, episode in self.episodes.items() if episode.ending]

    def remove(self, slot: int) -> EpisodeT:
        """Free a slot, and return its episode."""
        return self.episodes.pop(slot)

    def _each(self, slots: Iterable[int], work: Callable[[int], T]) -> dict[int, T]:
        """Work in the slots' simulators, one after another."""
        return {slot: work(slot) for slot in slots}

    def _answer(self, slot: int, inquiry: Inquiry, answerer: Answerer) -> list[Answer | None]:
        return self.episodes[slot].answer(inquiry, answerer)


MAX_INQUIRIES = 1000  # in one step; they take no action, so no other limit would end them


def decide(
    agent: RolloutAgent,
    observations: Mapping[int, Observation],
    answer: Callable[[Mapping[int, Inquiry]], Mapping[int, Sequence[Answer | None]]],
) -> dict[int, Move | Fault]:
    """Return the agent's move in each slot, answering its inquiries until it has one.

    A slot that still asks after `MAX_INQUIRIES` gets a `Fault`. One that waits is left out.

    Args:
        agent: It has begun an episode in each slot.
        observations: The present view, by slot.
        answer: From inquiries by slot, to an answer or None for each of their questions.
    """
    decisions = agent.act(observations)
    assert decisions.keys() == observations.keys(), "the agent must decide for every slot"
    moves: dict[int, Move | Fault] = {}
    for answered in count():
        inquiries = {}
        for slot, decision in decisions.items():
            if isinstance(decision, Wait):
                continue
            if not isinstance(decision, Inquiry):
                moves[slot] = decision
            elif answered < MAX_INQUIRIES:
                inquiries[slot] = decision
            else:
                moves[slot] = Fault(f"It made {MAX_INQUIRIES} inquiries in one step, and no move.")
        if not inquiries:
            break
        decisions = agent.resume(answer(inquiries))
    return moves


class Engine:
    """Plays a queue of episodes, a few at a time. A finished episode's slot is refilled at once.

    Args:
        agent: Plays all the slots.
        answerer: Answers the agent's questions.
        episodes: Drawn from lazily, `slots` at a time.
        slots: How many episodes run side by side.
        on_queued: Hears of each group that is drawn, before any of it begins.

    Attributes:
        is_done: Whether the last tick found nothing left to play.
    """

    def __init__(
        self,
        agent: RolloutAgent,
        answerer: Answerer,
        episodes: Iterable[Episode],
        slots: int,
        on_queued: Callable[[Sequence[Briefing]], None] | None = None,
    ) -> None:
        self._agent = agent
        self._answerer = answerer
        self._episodes = iter(episodes)
        self._slots = slots
        self._on_queued = on_queued
        self._queue: deque[Episode] = deque()
        self._batch: EpisodeBatch[Episode] = EpisodeBatch()
        self._waiting_views: dict[int, Observation] = {}  # of the slots that took no step
        self.is_done = False

    def run(self) -> list[EpisodeRecord]:
        """Play every episode, and return the records in the order in which they ended."""
        records = []
        while not self.is_done:
            records += self.tick()
        return records

    def tick(self) -> list[EpisodeRecord]:
        """Fill the free slots, take one action in each, and return the episodes that ended."""
        with phase("agent"):
            self._refill()
        self.is_done = not self._batch.episodes
        return self._step()

    def abandon(self) -> None:
        """Free the agent's slots after an exception. It may be in no state to be told."""
        for slot in self._batch.episodes:
            with suppress(Exception):
                self._agent.end(slot)

    def _refill(self) -> None:
        free = [slot for slot in range(self._slots) if slot not in self._batch.episodes]
        if len(self._queue) < len(free):
            group = list(islice(self._episodes, self._slots))
            self._queue += group
            self._announce(group)
        self._begin({slot: self._queue.popleft() for slot in free[: len(self._queue)]})

    def _announce(self, episodes: Iterable[Episode]) -> None:
        briefings = [episode.briefing for episode in episodes]
        if briefings and self._on_queued:
            self._on_queued(briefings)

    def _begin(self, episodes: Mapping[int, Episode]) -> None:
        for slot in episodes:
            self._waiting_views.pop(slot, None)
        if episodes:
            self._agent.begin(self._batch.reset(episodes))

    def _step(self) -> list[EpisodeRecord]:
        with phase("simulator"):
            observations = self._batch.observe(self._waiting_views)
            with phase("agent"):
                moves = decide(self._agent, observations, self._answer) if observations else {}
            self._waiting_views = {s: view for s, view in observations.items() if s not in moves}
            return [self._finish(slot) for slot in self._batch.step(moves)]

    def _answer(self, inquiries: Mapping[int, Inquiry]) -> dict[int, list[Answer | None]]:
        with phase("answers"):
            return self._batch.answer(inquiries, self._answerer)

    def _finish(self, slot: int) -> EpisodeRecord:
        return self._batch.remove(slot).conclude(self._agent, slot)
