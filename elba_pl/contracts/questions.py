"""Questions, answers, and readings: what an answer means, in a form that the agent can act on."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from elba_pl.contracts.plans import Interaction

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


class Instruction(Struct, frozen=True):
    """What to do next."""

    text: str
    interactions: tuple[Interaction, ...]  # those that the text spells out
    is_last: bool  # whether it says that they complete the task


class Absence(Struct, frozen=True):
    """The room has no object of this class."""

    object: str


Reading = Place | Instruction | Absence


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
