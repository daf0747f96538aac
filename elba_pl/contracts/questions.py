"""Questions, answers, and the wording of the paper's templates (Table 1)."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from elba_pl.teach.lexicon import OBJECT_CLASSES, preposition, words

QuestionKind = Literal[
    "location", "appearance", "direction", "current_subgoal", "next_subgoal", "generated", "plan"
]
AnswerSource = Literal["scene", "planner", "commander", "person"]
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


def open_questions(candidates: Sequence[Candidate]) -> tuple[Question, ...]:
    return tuple(candidate.question for candidate in candidates if candidate.answer is None)


def with_answers(
    candidates: Sequence[Candidate], answers: Sequence[Answer | None]
) -> list[Candidate]:
    """Fill in the answers to `open_questions`, and drop the candidates that got none."""
    replies = iter(answers)
    filled = (Candidate(c.question, c.answer or next(replies)) for c in candidates)
    return [candidate for candidate in filled if candidate.answer is not None]


def location_question(object_class: str) -> Question:
    return Question("location", f"Where is the {words(object_class)}?", object_class)


def appearance_question(object_class: str) -> Question:
    return Question("appearance", f"What does the {words(object_class)} look like?", object_class)


def direction_question(object_class: str) -> Question:
    return Question("direction", "Which direction should I turn to?", object_class)


def subgoal_question(which: Literal["current", "next"], object_class: str | None) -> Question:
    kind: QuestionKind = "current_subgoal" if which == "current" else "next_subgoal"
    return Question(kind, f"What is the {which} sub-goal?", object_class)


def scene_questions(object_class: str) -> list[Question]:
    asks = (location_question, direction_question, appearance_question)
    return [ask(object_class) for ask in asks]


PLAN_QUESTION = Question("plan", "What should I do next?", None)  # not one of the paper's


def location_answer(object_class: str, bearing: Bearing, container: str | None) -> str:
    side = {"front": "in front of you", "behind": "behind you"}.get(bearing, f"to your {bearing}")
    place = f" {preposition(container)} the {words(container)}" if container else ""
    return f"The {words(object_class)} is {side}{place}."


def held_answer(object_class: str) -> str:
    return f"The {words(object_class)} is in your hand."


def appearance_answer(object_class: str, colour: str, materials: Sequence[str]) -> str:
    made_of = f" and made of {' and '.join(materials).lower()}" if materials else ""
    return f"The {words(object_class)} is {colour}{made_of}."


def direction_answer(bearing: Bearing) -> str:
    if bearing == "front":
        return "You don't need to move."
    return f"You should turn {'around' if bearing == 'behind' else bearing}."


_TEMPLATE_WORDS = """where is the what does look like which direction should i turn to current next
sub - goal in on front of you behind your left right hand and made don ' t need move around find
pickup place open close toggle off slice pour into object ? . ; : black white gray red orange brown
yellow green blue purple pink metal wood plastic glass ceramic stone fabric rubber food paper wax
soap sponge organic leather""".split()

# Every word that a template or a sub-goal can hold, for the models' vocabularies.
LEXICON_WORDS = tuple(
    dict.fromkeys([*_TEMPLATE_WORDS, *(w for name in OBJECT_CLASSES for w in words(name).split())])
)
