"""One episode's questions: what the budget allows, and what the answers cost."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from elba_pl.contracts.agent import Consultation, Inquiry
from elba_pl.contracts.questions import FACT_COST, Answer, Candidate, Question
from elba_pl.storage.errors import warn_once

MOST_NOT_UNDERSTOOD = 10  # in an episode. They are free, so no budget or price would end them.
Ask = Callable[[Sequence[Question]], list[Answer | None]]


class QuestionLog:
    """Keeps one episode to its budget, and notes each question and answer.

    Args:
        budget: Most questions that are consulted.

    Attributes:
        consulted: The questions that the answerer understood.
        not_understood: The others. After `MOST_NOT_UNDERSTOOD`, nothing more is answered.
        previewed: Answers that only ranked candidates. They spend no budget.
        cost: Of all that was revealed, previews included.
    """

    def __init__(self, budget: int | None) -> None:
        self.consulted = self.not_understood = self.previewed = self.cost = 0
        self._budget = budget
        self._asked: list[tuple[int, Candidate]] = []  # each with its step

    @property
    def pairs(self) -> list[Candidate]:
        """The questions put so far, with their answers. Previews are not among them."""
        return [pair for _, pair in self._asked]

    @property
    def words_heard(self) -> int:
        return sum(len(pair.answer.text.split()) for pair in self.pairs if pair.answer)

    @property
    def limit_reached(self) -> str | None:
        """Why no further question is answered, if none is."""
        if self.not_understood >= MOST_NOT_UNDERSTOOD:
            return f"{MOST_NOT_UNDERSTOOD} questions that were not understood"
        is_spent = self.consulted == self._budget
        return f"its --budget of {self._budget} questions" if is_spent else None

    @property
    def left(self) -> float:
        """How many more may be consulted. It is infinite if nothing limits them."""
        budget = math.inf if self._budget is None else self._budget
        return 0 if self.limit_reached else budget - self.consulted

    def note(self, step: int, pair: Candidate) -> None:
        """Count a question that was put. One that was not understood spends no budget."""
        if pair.answer is None or pair.answer.understood:
            self.consulted += 1
        else:
            self.not_understood += 1
        self._asked.append((step, pair))

    def put(self, inquiry: Inquiry, step: int, ask: Ask) -> list[Answer | None]:
        """Return what `ask` answers to the questions within the limits, and None to the rest."""
        if inquiry.preview:
            self.previewed += len(inquiry.questions)
            return self._charged(inquiry.questions, ask)
        return [self._put(question, step, ask) for question in inquiry.questions]

    def completed(self, reported: Sequence[Consultation]) -> list[Consultation]:
        """Return the agent's consultations, and one for each question that they leave out."""
        unmatched = Counter(each.chosen for each in reported)
        left_out = []
        for step, pair in self._asked:
            unmatched[pair] -= 1
            if unmatched[pair] < 0:
                left_out.append(Consultation(step, {}, [pair], chosen=pair))
        return sorted([*reported, *left_out], key=lambda each: each.step)

    def _put(self, question: Question, step: int, ask: Ask) -> Answer | None:
        if limit := self.limit_reached:
            warn_once(f"The agent asked beyond {limit} an episode. The rest get no answer.")
            return None
        (answer,) = self._charged([question], ask)
        self.note(step, Candidate(question, answer))
        return answer

    def _charged(self, questions: Sequence[Question], ask: Ask) -> list[Answer | None]:
        """Silence costs as much as "no", since it can mean that the room has no such object."""
        answers = ask(questions)
        self.cost += sum(FACT_COST if a is None else a.cost * a.understood for a in answers)
        return answers
