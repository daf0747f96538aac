"""Every kind of question: when it is proposed, and how it is worded.

To add a kind, subclass `Kind`, list an instance in `KINDS`, and teach an answerer to answer it. The
agent, its training data, the reports, the viewer and the chat all consult that table.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from elba_pl.contracts.questions import Answer, Bearing, Candidate, Question
from elba_pl.teach.lexicon import OBJECT_CLASSES, preposition, words


class Phrase(NamedTuple):
    """A sub-goal or a noun of a plan."""

    text: str
    object: str | None  # the object class that it is about


class Kind:
    """A kind of question. By default it is never proposed, and only the Actioner hears its answer.

    Attributes:
        name: The `kind` of its questions, which records store.
        wording: Its text, where `{object}` stands for the object's name, and `{phrase}` for what
            is asked of the goal. None if a model words it.
        for_each_object: Whether it is proposed for every object that a plan names.
        is_about_goal: Whether it asks what is wanted, so that only the Commander can answer.
        is_closed: Whether a yes, a no, a choice or a number answers it.
        goes_stale: Whether its answer can change once the agent has moved.
        silence_means_absent: Whether the scene leaves it unanswered only if the object is absent.
        column: The column that counts it in the report of questions by type.
        hides_object: Whether the viewer must say which object it is about, as its text does not.
        hint: What the chat tells the person who is to answer it.
    """

    name: str
    wording: str | None = None
    for_each_object = False
    is_about_goal = False
    is_closed = False
    goes_stale = False
    silence_means_absent = False
    column: str
    hides_object = False
    hint = "Answer in your own words."

    def question(self, object_class: str | None = None, phrase: str = "") -> Question:
        """Word a question of this kind, about an object class or about none."""
        assert self.wording is not None, f"{self.name} questions have no template"
        text = self.wording.format(object=words(object_class or ""), phrase=phrase)
        return Question(self.name, text, object_class)

    def for_plan(self, subgoals: Sequence[Phrase]) -> list[Candidate]:
        """Propose questions about a plan as a whole, with their answers if the plan holds them."""
        return []


_ARROW = "The arrow on the map is the way it faces."


class _Location(Kind):
    name, column = "location", "Location"
    wording = "Where is the {object}?"
    for_each_object = goes_stale = silence_means_absent = True
    hint = f"It knows sides and furniture: “to your left, on the counter”. {_ARROW}"

    def answer(self, object_class: str, bearing: Bearing, container: str | None) -> str:
        sides = {"front": "in front of you", "behind": "behind you"}
        place = f" {preposition(container)} the {words(container)}" if container else ""
        return f"The {words(object_class)} is {sides.get(bearing, f'to your {bearing}')}{place}."

    def held_answer(self, object_class: str) -> str:
        return f"The {words(object_class)} is in your hand."


class _Appearance(Kind):
    name, column = "appearance", "Appearance"
    wording = "What does the {object} look like?"
    for_each_object = True

    def answer(self, object_class: str, colour: str, materials: Sequence[str]) -> str:
        made_of = f" and made of {' and '.join(materials).lower()}" if materials else ""
        return f"The {words(object_class)} is {colour}{made_of}."


class _Direction(Kind):
    name, column = "direction", "Direction"
    wording = "Which direction should I turn to?"
    goes_stale = silence_means_absent = hides_object = True
    hint = f"For example “turn left”, “turn around” or “go straight”. {_ARROW}"

    def for_plan(self, subgoals: Sequence[Phrase]) -> list[Candidate]:
        # Its wording names no object, so it can only mean the one that comes first.
        return [Candidate(self.question(first.object)) for first in subgoals[:1] if first.object]

    def answer(self, bearing: Bearing) -> str:
        if bearing == "front":
            return "You don't need to move."
        return f"You should turn {'around' if bearing == 'behind' else bearing}."


class _SubGoal(Kind):
    """The plan itself answers these, so they consult nobody."""

    column = "Sub-goal"

    def __init__(self, which: str, index: int) -> None:
        self.name, self.wording = f"{which}_subgoal", f"What is the {which} sub-goal?"
        self._index = index

    def for_plan(self, subgoals: Sequence[Phrase]) -> list[Candidate]:
        if len(subgoals) <= self._index:
            return []
        subgoal = subgoals[self._index]
        return [Candidate(self.question(subgoal.object), Answer(subgoal.text, "planner", 0))]


class _OfGoal(Kind):
    """Not the paper's. Only an answerer that knows the goal is asked these."""

    column = "Goal"
    is_about_goal = True

    def __init__(self, name: str, wording: str, hint: str, is_closed: bool = False) -> None:
        self.name, self.wording, self.hint, self.is_closed = name, wording, hint, is_closed


class _Generated(Kind):
    """The QA Generator words these, each for a phrase of the plan as its answer (Eq. 10)."""

    name, column = "generated", "Generated"

    def pair(self, text: str, answer: Phrase) -> Candidate:
        return Candidate(
            Question(self.name, text, answer.object), Answer(answer.text, "planner", 0)
        )


LOCATION, APPEARANCE, DIRECTION = _Location(), _Appearance(), _Direction()
CURRENT_SUBGOAL, NEXT_SUBGOAL = _SubGoal("current", 0), _SubGoal("next", 1)
GENERATED = _Generated()
WHAT_NEXT = _OfGoal("plan", "What should I do next?", "Say what to do, or “that's all”.")
CONFIRM = _OfGoal("confirm", "Should I {phrase}?", "Say yes or no, or what to do instead.", True)
CHOOSE = _OfGoal("choose", "Should I {phrase}?", "Name one, or say “neither”.", True)
HOW_MANY = _OfGoal("how_many", "How many {phrase}?", "Give a number, or say “none”.", True)
ABOUT = _OfGoal("about", "What should I do with the {object}?", "Say what to do, or “nothing”.")
MISSING = _OfGoal("missing", "Is anything missing?", "Say what is left to do, or “that's all”.")

# The first five are the paper's Table 1. Seeded draws depend on the order, so add at the end.
KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        LOCATION,
        APPEARANCE,
        DIRECTION,
        CURRENT_SUBGOAL,
        NEXT_SUBGOAL,
        WHAT_NEXT,
        GENERATED,
        CONFIRM,
        CHOOSE,
        HOW_MANY,
        ABOUT,
        MISSING,
    )
}


def kind_of(question: Question) -> Kind:
    """Return a question's entry in the table of kinds."""
    return KINDS[question.kind]


def plan_candidates(objects: Iterable[str], subgoals: Sequence[Phrase]) -> list[Candidate]:
    """Return the template questions about a whole plan.

    Args:
        objects: The object classes that the plan names, each once.
        subgoals: Its sub-goals, each with the class that it acts on.
    """
    kinds = KINDS.values()
    about_objects = [k.question(name) for name in objects for k in kinds if k.for_each_object]
    return [*map(Candidate, about_objects), *(c for k in kinds for c in k.for_plan(subgoals))]


_TEMPLATE_WORDS = """where is the what does look like which direction should i turn to current next
sub - goal in on front of you behind your left right hand and made don ' t need move around find
pickup place open close toggle off slice pour into object ? . ; : black white gray red orange brown
yellow green blue purple pink metal wood plastic glass ceramic stone fabric rubber food paper wax
soap sponge organic leather""".split()

# Every word that a template or a sub-goal can hold, for the models' vocabularies.
LEXICON_WORDS = tuple(
    dict.fromkeys([*_TEMPLATE_WORDS, *(w for name in OBJECT_CLASSES for w in words(name).split())])
)
