"""The world's own account of an episode's questions, which no agent can understate."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from elba_pl.contracts.agent import Consultation, Inquiry
from elba_pl.contracts.questions import Answer, Candidate, Question

log = logging.getLogger(__name__)


class QuestionLog:
    """Keeps one episode to its budget, and notes each question and answer.

    Args:
        budget: Most questions that reach the answerer. Previews are counted apart.
    """

    def __init__(self, budget: int | None) -> None:
        self.consulted = self.previewed = 0
        self._budget = budget
        self._asked: list[tuple[int, Candidate]] = []  # each with its step

    @property
    def pairs(self) -> list[Candidate]:
        """The questions put so far, with their answers. Previews are not among them."""
        return [pair for _, pair in self._asked]

    @property
    def words_heard(self) -> int:
        return sum(len(pair.answer.text.split()) for pair in self.pairs if pair.answer)

    def put(
        self, inquiry: Inquiry, step: int, ask: Callable[[Sequence[Question]], list[Answer | None]]
    ) -> list[Answer | None]:
        """Return what `ask` answers to the questions within the budget, and None to the rest."""
        questions = inquiry.questions
        if inquiry.preview:
            self.previewed += len(questions)
            return ask(questions)
        allowed = questions if self._budget is None else questions[: self._budget - self.consulted]
        if refused := len(questions) - len(allowed):
            _warn_once_of(self._budget)
        self.consulted += len(allowed)
        answers = ask(allowed)
        self._asked += [(step, Candidate(*pair)) for pair in zip(allowed, answers, strict=True)]
        return answers + [None] * refused

    def completed(self, reported: Sequence[Consultation]) -> list[Consultation]:
        """Return the agent's consultations, and one for each question that they leave out."""
        unmatched = Counter(each.chosen for each in reported)
        left_out = []
        for step, pair in self._asked:
            unmatched[pair] -= 1
            if unmatched[pair] < 0:
                left_out.append(Consultation(step, {}, [pair], chosen=pair))
        return sorted([*reported, *left_out], key=lambda each: each.step)


@cache
def _warn_once_of(budget: int) -> None:
    log.warning(
        "The agent asked beyond its --budget of %d questions an episode. The rest get no answer.",
        budget,
    )
