"""The agent's interface. An agent serves many episodes at once, one in each slot."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from elba_pl.contracts.goals import Goal
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import Answer, Candidate, Question
from elba_pl.contracts.timeline import Briefing, Frames
from elba_pl.teach.actions import Action


@dataclass(frozen=True)
class Move:
    """An action. An interaction names an object class for the pointer to find, or a point."""

    action: Action | str  # any other name is a failed action, as in TEACh
    object_class: str | None = None
    point: tuple[float, float] | None = None  # (x, y), fractions from the left and the top


@dataclass(frozen=True)
class Inquiry:
    """Questions for the answerer. Those beyond the budget get no answer.

    Previewed answers serve only to rank candidates. They spend no budget of the built-in
    agent's, but a price is paid for them.
    """

    questions: tuple[Question, ...]
    preview: bool


@dataclass(frozen=True)
class Fault:
    """The agent broke down. As in TEACh, the step counts and the episode ends with `error` 1."""

    reason: str


@dataclass(frozen=True)
class Crash(Fault):
    """A user's part inside the agent raised an exception. The episode ends as `crashed`."""


@dataclass(frozen=True)
class Wait:
    """No move yet. The slot takes no step, and is shown the same view at the next tick."""


Decision = Move | Inquiry | Fault | Wait
Trace = dict[str, list[float]]  # for each figure of confusion, its value before each action


class Consultation(Struct):
    """One attempt to ask: every rival, the pair drawn, and what it did to the confusion."""

    step: int
    confusion_before: dict[str, float]
    candidates: list[Candidate]
    scores: list[float] = []
    chosen: Candidate | None = None  # None if there was no candidate
    confusion_after: dict[str, float] | None = None  # None if no answer came
    kept: bool = False


GivenUp = tuple[str, Literal["not_found", "interaction_failed"]]  # an object type, and why


class Account(NamedTuple):
    """An agent's side of an episode, from which the cause of a failure is worked out.

    Attributes:
        goal: All that it set out to do; None for an agent that keeps no goal.
        plans: Each plan's sub-goals in words, with the step at which it was made.
        given_up: The objects that it gave up on, in order.
    """

    goal: Goal | None
    plans: list[tuple[int, Plan]]
    given_up: list[GivenUp]


class Agent(Protocol):
    """A user's agent. It plays many episodes at once, one in each slot.

    It may also have `trace(slot) -> Trace`, `first_plan(slot) -> Plan | None` and
    `account(slot) -> Account | None`. They are called just before `end`, and what they return goes
    into the episode's record. With `perceives = True`, `act` is given `Observation`s, which have
    the goal agent's percept.
    """

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        """Start an episode in each of these slots."""
        ...

    def act(self, frames: Mapping[int, Frames]) -> Mapping[int, Decision]:
        """Decide for each slot, given its current view: RGB, (size, size, 3)."""
        ...

    def resume(self, answers: Mapping[int, Sequence[Answer | None]]) -> Mapping[int, Decision]:
        """Go on after an Inquiry, with an answer or None for each of its questions."""
        ...

    def end(self, slot: int) -> list[Consultation]:
        """Free a slot and hand over its consultations. The engine adds those that it omits."""
        ...


class SilentAgent:
    """The half of an agent for which one without questions or plans needs no code."""

    def resume(self, answers: Mapping[int, Sequence[Answer | None]]) -> Mapping[int, Decision]:
        raise AssertionError("an agent that never asks was given answers")

    def trace(self, slot: int) -> Trace:
        """Return the episode's confusion at each step, for its record."""
        return {}

    def first_plan(self, slot: int) -> Plan | None:
        """Return the plan that the episode began with, for its record."""
        return None

    def account(self, slot: int) -> Account | None:
        """Return what it set out to do and what it gave up, for the episode's record."""
        return None

    def end(self, slot: int) -> list[Consultation]:
        return []


class RolloutAgent(SilentAgent, ABC):
    """What a rollout steps: an `Agent` that is given whole `Observation`s.

    The project's own agents are written to it. A user's is wrapped in an `OutsideAgent`.
    """

    @abstractmethod
    def begin(self, briefings: Mapping[int, Briefing]) -> None: ...

    @abstractmethod
    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]: ...
