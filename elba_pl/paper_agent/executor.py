"""The `Executor` interface: all that the agent that asks knows of the part that moves."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from elba_pl.agent.executors.config import ExecutorConfig
from elba_pl.contracts.agent import Decision, SilentAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questioner import Plan, TypedPlanner
from elba_pl.contracts.questions import Reading
from elba_pl.contracts.timeline import Briefing
from elba_pl.learning.belief import Actioner, Belief


class Search(NamedTuple):
    """What an executor is looking for."""

    briefing: Briefing
    sought: str  # an object class
    subgoal: Plan  # the sub-goal that needs it, in words


class Trial(NamedTuple):
    """What the Actioner would make of some episodes, had it heard a question and its answer."""

    belief: Belief  # a row for each of `actioner_states`
    actioner_states: dict[int, Any]  # by slot


@dataclass(kw_only=True)
class EpisodeState:
    """What any executor tells of one episode. The defaults are those of one without a plan."""

    briefing: Briefing
    actioner_state: Any
    step: int = 0  # actions taken so far
    view_id: int = 0  # a checksum of the present view
    first_plan: Plan | None = None
    doubt: float | None = None  # the Planner's in that plan, from 0 to 1

    @property
    def search(self) -> Search | None:
        """What it is looking for now, if it knows."""
        return None

    @property
    def search_steps(self) -> int:
        """Steps spent on the present search. Without a plan, the whole episode is one search."""
        return self.step

    @property
    def is_out_of_plan(self) -> bool:
        """Whether no sub-goal is left, so that its next move is to stop."""
        return False

    @property
    def is_end_confirmed(self) -> bool:
        """Whether it was told that its plan completes the task, and has skipped none of it."""
        return False


class Executor(SilentAgent, ABC):
    """Turns an Actioner into moves, for many episodes at once, one in each slot.

    Alone, it is the silent agent. `ELBAAgent` asks its questions between `observe` and `move`.

    Args:
        actioner: The network, of the architecture that the subclass is written for.
        make_planner: Returns the Planner. An executor that follows no plan never calls it, so
            that none need be trained or loaded.
        config: The executors' settings.
    """

    episodes: Mapping[int, EpisodeState]  # by slot

    def __init__(
        self,
        actioner: Actioner[Any],
        make_planner: Callable[[], TypedPlanner],
        config: ExecutorConfig,
    ) -> None:
        self.actioner = actioner
        self.config = config
        self.episodes = {}

    @abstractmethod
    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        """Start an episode in each of these slots."""

    @abstractmethod
    def observe(self, observations: Mapping[int, Observation]) -> None:
        """Take in each slot's present view, which also shows how its last move went."""

    @abstractmethod
    def receive(self, readings: Mapping[int, Reading]) -> None:
        """Act on what an answer meant in each of these slots, before their next move."""

    @abstractmethod
    def move(self, slots: Collection[int]) -> dict[int, Decision]:
        """Choose the next move of each of these slots, and count it as made."""

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        """Observe and move, with no question between."""
        self.observe(observations)
        return self.move(observations.keys())

    def belief(self, slots: Collection[int]) -> Belief:
        """Return the Actioner's output at the present step, with a row for each slot."""
        return self.actioner.belief([self.episodes[slot].actioner_state for slot in slots])

    def try_answers(self, pairs: Mapping[int, tuple[str, str]]) -> Trial:
        """Let the Actioner hear answers on trial. No episode changes until `keep`.

        Args:
            pairs: For each slot, the texts of a question and of its answer.
        """
        states = [self.episodes[slot].actioner_state for slot in pairs]
        tried = self.actioner.try_utterances(states, list(pairs.values()))
        return Trial(self.actioner.belief(tried), dict(zip(pairs, tried, strict=True)))

    def keep(self, trial: Trial, slots: Iterable[int]) -> None:
        """Go on in these slots as having heard the trial's answers."""
        for slot in slots:
            self.episodes[slot].actioner_state = trial.actioner_states[slot]

    def first_plan(self, slot: int) -> Plan | None:
        """Return the plan that the episode began with, if it had one."""
        return self.episodes[slot].first_plan if slot in self.episodes else None
