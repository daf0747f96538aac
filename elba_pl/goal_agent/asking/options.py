"""A question that the agent could ask, with what it is about."""

from typing import NamedTuple

from elba_pl.contracts.questions import Question
from elba_pl.goal_agent.asking.conditions import Conditions
from elba_pl.language import goal_questions
from elba_pl.language.questions import CHOOSE, CONFIRM, HOW_MANY, Kind
from elba_pl.teach.lexicon import uncut_type


class Option(NamedTuple):
    """A question before it is worded.

    Attributes:
        kind: Its entry in the table of kinds.
        object: The class that it is about, which "it" in the answer would mean.
        conditions: What it asks to confirm, to choose among or to count.
    """

    kind: Kind
    object: str | None = None
    conditions: Conditions = ()

    @classmethod
    def on(cls, kind: Kind, conditions: Conditions) -> "Option":
        """Return a question of this kind on some conditions."""
        names = {uncut_type(each.object) for each in conditions}
        return cls(kind, names.pop() if len(names) == 1 else None, conditions)

    def question(self) -> Question:
        """Return it in English."""
        if self.kind is HOW_MANY:
            return self.kind.question(self.object, goal_questions.counting(self.conditions[0]))
        if self.kind in (CONFIRM, CHOOSE):
            return self.kind.question(self.object, goal_questions.alternatives(self.conditions))
        return self.kind.question(self.object)
