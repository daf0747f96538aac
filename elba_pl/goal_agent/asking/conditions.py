"""Conditions as the common terms of goals, questions and answers, and the questions on them."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from elba_pl.contracts.coverage import brings_about, is_consistent, working_rank
from elba_pl.contracts.goals import ALL, Condition, Goal, GoalEntry, SentenceReading, Target
from elba_pl.contracts.questions import Question
from elba_pl.goal_agent.planning.planner import targets_of
from elba_pl.language import goal_questions
from elba_pl.language.questions import CHOOSE, CONFIRM, HOW_MANY, Kind
from elba_pl.teach.lexicon import CLASS_INDEX, uncut_type
from elba_pl.teach.objects import PIECE_OF

Conditions = tuple[Condition, ...]
IsMet = Callable[[Condition], bool]

_UNUSUAL = 0.02  # the odds that a word means another type than usual, as "pot" a pan


@lru_cache(maxsize=16384)
def conditions_in(goal: Goal) -> Conditions:
    """Return what a goal wants, in working order. A task's numbers count one serving."""
    if not (goal.task or goal.targets):
        return tuple(sorted(goal.conditions, key=working_rank))
    return tuple(dict.fromkeys(c for target in targets_of(goal) for c in target.conditions()))


def instructed_targets(
    reading: SentenceReading, chance: Callable[[Target], float] = lambda target: 0.0
) -> list[Target]:
    """Return what an instruction wants.

    Args:
        reading: The instruction.
        chance: How likely a target was beforehand. It settles words such as "table".
    """
    meanings = {each[0]: each for each in reading.vague}

    def likeliest(entry: GoalEntry) -> Target:
        scores = {}
        places = meanings.get(entry.place or "", (entry.place,))
        for name, place in product(meanings.get(entry.object, (entry.object,)), places):
            target = _target(entry, name, place)
            rare = sum(each in CLASS_INDEX for each in {name, place} - {entry.object, entry.place})
            scores[target] = (chance(target) + _UNUSUAL) * _UNUSUAL**rare
        return max(scores, key=scores.__getitem__)

    return list(map(likeliest, reading.goal))


def _target(entry: GoalEntry, name: str, place: str | None) -> Target:
    """What is sliced and then cooked or placed is the slices."""
    number = ALL if entry.count == "all" else entry.count
    rest = tuple(state for state in entry.states if state != "sliced")
    is_toast = name == "Bread" and "cooked" in rest
    if name in PIECE_OF and (is_toast or ("sliced" in entry.states and (rest or place))):
        return Target(PIECE_OF[name], rest, place, number)
    return Target(name, entry.states, place, number)


def is_same(wanted: Condition, told: Condition, is_counted: bool = True) -> bool:
    """Return whether an instruction can stand for a wanted condition.

    The reader does not tell "pick it up" from "keep hold of it", so either may be `taken`.
    """
    if wanted.object != told.object or wanted.place != told.place:
        return False
    is_alike = wanted.state == told.state or (wanted.state, told.state) == ("held", "taken")
    return is_alike and (not is_counted or wanted.number == told.number)


def spoils(done: Condition, wanted: Condition) -> bool:
    """Return whether a change that cannot be undone puts an open condition out of reach."""
    if done.object != wanted.object or done.state == wanted.state:
        return False
    return done.state == "sliced" or (done.state, wanted.state) == ("cooked", "boiled")


def is_about(condition: Condition, name: str) -> bool:
    """Return whether a condition is on an object or on its slices."""
    return uncut_type(condition.object) == name


def joined(first: Sequence[Condition], rest: Iterable[Condition]) -> Conditions:
    """Return `first`, and those of `rest` that neither repeat nor contradict it."""
    kept = list(first)
    for each in rest:
        rivals = [c for c in first if c.object == each.object or c.state == each.state == "held"]
        if not any(brings_about(c, each) or not is_consistent((c, each)) for c in rivals):
            kept = [c for c in kept if not brings_about(each, c)] + [each]
    return tuple(sorted(kept))


class Option(NamedTuple):
    """A question before it is worded.

    Attributes:
        kind: Its entry in the table of kinds.
        object: The class that it is about, which "it" in the answer would mean.
        conditions: What it asks to confirm, to choose among or to count.
        text: A policy's own wording, in place of the kind's.
    """

    kind: Kind
    object: str | None = None
    conditions: Conditions = ()
    text: str | None = None

    @classmethod
    def on(cls, kind: Kind, conditions: Conditions) -> "Option":
        """Return a question of this kind on some conditions."""
        names = {uncut_type(each.object) for each in conditions}
        return cls(kind, names.pop() if len(names) == 1 else None, conditions)

    def question(self) -> Question:
        """Return it in English."""
        if self.text:
            return Question(self.kind.name, self.text, self.object)
        if self.kind is HOW_MANY:
            return self.kind.question(self.object, goal_questions.counting(self.conditions[0]))
        if self.kind in (CONFIRM, CHOOSE):
            return self.kind.question(self.object, goal_questions.alternatives(self.conditions))
        return self.kind.question(self.object)
