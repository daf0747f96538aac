"""The parts that decide what to ask. Each can be a class of the user's."""

from collections.abc import Sequence
from typing import Protocol

from elba_pl.contracts.timeline import Briefing

Plan = tuple[str, ...]  # sub-goals in words: ("find mug", "pickup mug")


class Planner(Protocol):
    def plan(self, briefings: Sequence[Briefing]) -> list[Plan]:
        """The future sub-goals of each episode (Eq. 9)."""
        ...


class QuestionGenerator(Protocol):
    def generate(self, requests: Sequence[tuple[Briefing, str]]) -> list[str]:
        """For each briefing and answer, a question that the answer fits (Eq. 10)."""
        ...
