"""Questions and answers."""

import math
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import force_setattr

QuestionKind = str  # a key of `language.questions.KINDS`, such as "location"
AnswerSource = str  # who answered: "scene", "planner", "commander", "person", or a user's name
Bearing = Literal["front", "right", "behind", "left"]
# The cost of a yes, a no, a number, a choice or a place; and of each condition that is told.
FACT_COST, CONDITION_COST = 1, 4
_WORDS_A_FACT, _WORDS_A_CONDITION = 3, 8


class Question(Struct, frozen=True):
    kind: QuestionKind
    text: str
    object: str | None  # the object class that it is about


class Answer(Struct, frozen=True):
    """What was said, and what it costs.

    Attributes:
        cost: What it reveals. If it is left out, as for the free text of a person or a language
            model, the length decides: 1 for up to three words, else 4 for every eight words begun.
        understood: False if the question was not understood, or was refused. That reveals nothing.
    """

    text: str
    source: AnswerSource
    cost: int = -1
    understood: bool = True

    def __post_init__(self) -> None:
        if self.cost < 0:
            words = len(str(self.text).split())
            told = CONDITION_COST * math.ceil(words / _WORDS_A_CONDITION)
            cost = FACT_COST if words <= _WORDS_A_FACT else told
            force_setattr(self, "cost", cost if self.understood else 0)


class Candidate(Struct, frozen=True):
    """A question that could be asked. Its answer is None until someone has given one."""

    question: Question
    answer: Answer | None = None


class Place(Struct, frozen=True):
    """Where an object is, as seen from where the agent stood when it asked."""

    object: str
    side: Bearing | None
    holder: str | None  # the class of what it is in or on


def open_questions(candidates: Sequence[Candidate]) -> tuple[Question, ...]:
    """Return the questions of those candidates that have no answer yet."""
    return tuple(candidate.question for candidate in candidates if candidate.answer is None)


def with_answers(
    candidates: Sequence[Candidate], answers: Sequence[Answer | None]
) -> list[Candidate]:
    """Fill in the answers to `open_questions`, and drop the candidates that got none."""
    replies = iter(answers)
    filled = (Candidate(c.question, c.answer or next(replies)) for c in candidates)
    return [candidate for candidate in filled if candidate.answer is not None]
