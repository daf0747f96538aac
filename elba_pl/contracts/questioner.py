"""The parts that plan and word questions. A user's class can be a Planner or a Generator."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from elba_pl.contracts.plans import Interaction
from elba_pl.contracts.timeline import Briefing

Plan = tuple[str, ...]  # sub-goals in words: ("find mug", "pickup mug")


class Planner(Protocol):
    def plan(self, briefings: Sequence[Briefing]) -> list[Plan]:
        """The future sub-goals of each episode (Eq. 9)."""
        ...


class TypedPlan(NamedTuple):
    """A plan as the agent holds it."""

    interactions: tuple[Interaction, ...]  # what an executor follows
    words: Plan  # what is recorded, and what the paper's questions are made from


class TypedPlanner(ABC):
    """A `Planner` whose plans need no reading."""

    @abstractmethod
    def typed_plans(self, briefings: Sequence[Briefing]) -> list[TypedPlan]:
        """Return what is still to be done in each episode."""

    def plan(self, briefings: Sequence[Briefing]) -> list[Plan]:
        """Return the same plans in words."""
        return [plan.words for plan in self.typed_plans(briefings)]

    def doubt(self, briefing: Briefing) -> float:
        """Return how likely its plan is to be wrong, from 0 to 1; 1 if it has no measure."""
        return 1.0


class QuestionGenerator(Protocol):
    def generate(self, requests: Sequence[tuple[Briefing, str]]) -> list[str]:
        """For each briefing and answer, a question that the answer fits (Eq. 10)."""
        ...
