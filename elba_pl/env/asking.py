"""Questions in a learner's own words: who answers them, and what they add to the dialogue."""

import string
from typing import Any

from elba_pl.contracts.agent import Inquiry
from elba_pl.contracts.questions import Answer, Question
from elba_pl.env.checks import checked_integer, checked_weight
from elba_pl.env.instances import InstancePool, transcript_of
from elba_pl.env.text_space import UnicodeText
from elba_pl.evaluation.answerers import named_answerer
from elba_pl.language.questions import WHAT_NEXT
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.goal.parsing import parse_question
from elba_pl.oracle.answerers.goal.queries import Describe, WhatNext
from elba_pl.oracle.answerers.goal.tokens import MAX_CHARACTERS
from elba_pl.rollout.batch import EpisodeBatch
from elba_pl.rollout.episode import Episode
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import given

BUDGET = 3  # questions an episode, by default
MOST_QUESTIONS = 1000
LONGEST_LINE = MAX_CHARACTERS  # the dialogue shows this much of a question or an answer
_LONGEST_EXCHANGE = 2 * LONGEST_LINE + len("\nDriver: \nCommander: ")


class Asking:
    """Puts questions to an answerer, and keeps each slot's dialogue.

    Args:
        answerer: `goal`, `scene`, `commander`, a class's path, or your own class or object.
        budget: Most questions in an episode.
        question_cost: Taken from the reward for each.
        settings: The answerer's, as `elba eval` names them: `wrong_answers`, `questions` and so on.
    """

    def __init__(self, answerer: Any, budget: int, question_cost: float, **settings: Any) -> None:
        self.budget = checked_integer("budget", budget, 0, MOST_QUESTIONS)
        self.cost = checked_weight("question_cost", question_cost)
        if isinstance(answerer, str | dict):
            self._answerer = named_answerer(AnswererConfig(answerer, **settings), seed=0)
        else:
            with given(answerer) as path:
                self._answerer = named_answerer(AnswererConfig(path, **settings), seed=0)
        self.dialogues: dict[int, str] = {}
        self.left: dict[int, int] = {}

    def begin(self, slot: int, dialogue: str) -> None:
        self.dialogues[slot], self.left[slot] = dialogue, self.budget

    def ask(self, batch: EpisodeBatch[Episode], slot: int, text: str) -> str:
        """Put a question that the budget allows, and return the answer; empty if none came."""
        inquiry = Inquiry((_question(text, self.dialogues[slot]),), preview=False)
        answer: Answer | None = batch.answer({slot: inquiry}, self._answerer)[slot][0]
        said = answer.text[:LONGEST_LINE] if answer else ""
        self.left[slot] -= 1
        self.dialogues[slot] += f"\nDriver: {text[:LONGEST_LINE]}"
        self.dialogues[slot] += f"\nCommander: {said}" if said else ""
        return said


def asking_of(
    answerer: Any, budget: int, question_cost: float, settings: dict[str, Any]
) -> Asking | None:
    """Return an environment's `Asking` from its arguments; None if it has no answerer."""
    known = AnswererConfig.traits().keys() - {"tamper"}
    if unknown := sorted(settings.keys() - known):
        raise ElbaError(f"No argument is called {unknown[0]}. See docs/environments.md.")
    if answerer is not None:
        return Asking(answerer, budget, question_cost, **settings)
    if settings or question_cost or budget != BUDGET:
        raise ElbaError("Nobody answers questions here. Add answerer='goal'.")
    return None


def dialogue_space(pool: InstancePool, asking: Asking | None) -> UnicodeText:
    """Return the space of the recorded dialogues, and of all that asking can add to them."""
    dialogues = list(map(transcript_of, pool.instances.values()))
    letters = set(string.printable if asking else "").union(*dialogues)
    added = asking.budget * _LONGEST_EXCHANGE if asking else 0
    return UnicodeText(max(map(len, dialogues)) + added, "".join(sorted(letters)))


def _question(text: str, dialogue: str) -> Question:
    """Give words the kind and the object by which the scene and the commander answer."""
    query = parse_question(text, reversed(dialogue.splitlines()))
    if isinstance(query, Describe):
        return Question(query.kind, text, query.object)
    return Question(WHAT_NEXT.name if isinstance(query, WhatNext) else "free", text, None)
