"""Episodes side by side, stepped together. Evaluation and training share it."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import Generic, TypeVar

from elba_pl.contracts.agent import Fault, Inquiry, Move
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer
from elba_pl.contracts.scene import Answerer
from elba_pl.contracts.timeline import Briefing
from elba_pl.rollout.episode import BaseEpisode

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
