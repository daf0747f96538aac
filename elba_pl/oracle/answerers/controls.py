"""Answerers that spoil or reword another's answers, to show what a gain comes from."""

from collections.abc import Sequence

from msgspec.structs import replace

from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.scene import Answerer, Scene, knows_goal, sees_goal
from elba_pl.language.paraphrases import reworded
from elba_pl.oracle.answerers.config import Tampering
from elba_pl.storage.hashing import keyed_random


class TamperedAnswerer:
    def __init__(
        self, honest: Answerer, how: Tampering, others: Sequence[Scene], seed: int
    ) -> None:
        """`foreign` answers from one of `others`, the rooms of other episodes."""
        self.knows_goal, self.sees_goal = knows_goal(honest), sees_goal(honest)
        self._honest, self._how, self._others, self._seed = honest, how, others, seed

    def answer(self, question: Question, scene: Scene) -> Answer | None:
        if self._how == "blank":  # even where there is no answer, as that too tells something
            return Answer("", "scene")
        rng = keyed_random(self._seed, question.text, repr(scene.pose), self._how)
        if self._how == "foreign":
            rooms = rng.sample(self._others, len(self._others))
            return next(filter(None, (self._honest.answer(question, r) for r in rooms)), None)
        answer = self._honest.answer(question, scene)
        return answer and replace(answer, text=reworded(answer.text, rng, unseen=True))
