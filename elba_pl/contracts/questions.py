"""Questions and answers."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

QuestionKind = str  # a key of `language.questions.KINDS`, such as "location"
AnswerSource = str  # who answered: "scene", "planner", "commander", "person", or a user's name
Bearing = Literal["front", "right", "behind", "left"]


class Question(Struct, frozen=True):
    kind: QuestionKind
    text: str
    object: str | None  # the object class that it is about


class Answer(Struct, frozen=True):
    text: str
    source: AnswerSource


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
