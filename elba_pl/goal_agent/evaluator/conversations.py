"""Conversations with the goal Commander in which no room is simulated: every plan works."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from elba_pl.contracts.coverage import brings_about, covers
from elba_pl.contracts.goals import Condition, Goal, Target
from elba_pl.contracts.readings import Reader, SentenceReading
from elba_pl.goal_agent.asking.answers import understood
from elba_pl.goal_agent.asking.chooser import Chooser
from elba_pl.goal_agent.asking.conditions import (
    Conditions,
    conditions_in,
    joined,
    spoils,
)
from elba_pl.goal_agent.asking.listener import read_message
from elba_pl.goal_agent.asking.options import Option
from elba_pl.goal_agent.asking.prospects import LOST, Prospects
from elba_pl.goal_agent.asking.understanding import Understanding
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.goal.mistakes import wrong_reply
from elba_pl.oracle.answerers.goal.parsing import parse_question
from elba_pl.oracle.answerers.goal.queries import Need, Reply
from elba_pl.oracle.answerers.goal.truth import needs_of, subject_of, true_reply
from elba_pl.oracle.answerers.goal.wording import reply_text
from elba_pl.storage.draws import keyed_random

_parse = lru_cache(maxsize=16384)(parse_question)


class RememberingReader(Reader):
    """Reads each sentence once. The Commander has few, and they recur."""

    def __init__(self, reader: Reader) -> None:
        self._read = lru_cache(maxsize=65536)(lambda text, topic: reader.read([text], [topic])[0])

    def read(
        self, texts: Sequence[str], topics: Sequence[str | None] = ()
    ) -> list[SentenceReading]:
        return list(map(self._read, texts, topics or [None] * len(texts)))


@dataclass(frozen=True)
class Rehearsal:
    """One moment of a conversation. Asking and acting return the next.

    Args:
        goal: The true one.
        understanding: The agent's.
        reader: Reads the Commander's answers.
        commander: Which questions it takes, its wording, and how often it is wrong.
        questions: How many may still be asked.
        done: What the agent has brought about.
        is_spoilt: Whether it has put the goal out of reach.
        asked: Its questions so far.
        words: Of their answers.
    """

    goal: Goal
    understanding: Understanding
    reader: Reader
    commander: AnswererConfig
    questions: int
    done: Conditions = ()
    is_spoilt: bool = False
    asked: tuple[Option, ...] = ()
    words: int = 0

    def is_met(self, condition: Condition) -> bool:
        return any(brings_about(each, condition) for each in self.done)

    @cached_property
    def _work(self) -> list[Condition]:
        return [c for c in conditions_in(self.understanding.goal()) if not self.is_met(c)]

    @property
    def is_idle(self) -> bool:
        return not self._work

    @cached_property
    def prospects(self) -> Prospects:
        posterior, is_closed = self.understanding.posterior, self.commander.questions == "closed"
        return Prospects(posterior, self.is_met, self.questions, self.is_idle, is_closed)

    @property
    def missing(self) -> int:
        """How many answers it would take to name all that is still open."""
        return LOST if self.is_spoilt else len(self._unmet)

    @cached_property
    def _unmet(self) -> list[Need]:
        if self.goal.task and covers(self.understanding.goal(), self.goal) and self.is_idle:
            return []
        return [need for need in needs_of(self.goal) if not self._has_met(subject_of(need))]

    def _has_met(self, need: Need) -> bool:
        parts = need._replace(holds=()).conditions() if isinstance(need, Target) else [need]
        return all(map(self.is_met, parts))

    def acted(self) -> "Rehearsal":
        """Return the moment after the agent has done all that it takes to be wanted."""
        after = replace(self, done=joined(conditions_in(self.understanding.goal()), self.done))
        left = [] if self.goal.task else [c for c in self.goal.conditions if not after.is_met(c)]
        is_spoilt = any(spoils(each, wanted) for each in self._work for wanted in left)
        return replace(after, is_spoilt=True) if is_spoilt else after

    def after(self, option: Option) -> "Rehearsal":
        """Return the moment after a question and its answer."""
        text, rng = option.question().text, self._rng("answer")
        query = _parse(text)
        reply = true_reply(query, self.goal, self._unmet) if query else Reply("unclear")
        if query and rng.random() < self.commander.wrong_answers:
            reply = wrong_reply(query, reply, self.goal, rng)
        answer = reply_text(query, reply, rng, self.commander.wording)
        readings = read_message(self.reader, answer, option.object)
        return replace(
            self,
            understanding=understood(self.understanding, readings, option, self.is_met),
            questions=self.questions - 1,
            asked=(*self.asked, option),
            words=self.words + len(answer.split()),
        )

    @property
    def may_ask(self) -> bool:
        return self.questions > 0 and self.understanding.is_guessing

    @property
    def settled(self) -> list[Option]:
        """The questions that are not to be asked again."""
        return [each for each in self.asked if each.kind.is_closed or not self.done]

    def played(self, chooser: Chooser, threshold: float) -> Iterator["Rehearsal"]:
        """Yield this moment and each later one, for an agent that asks above this entropy."""
        yield self
        if self.may_ask and self.understanding.posterior.entropy > threshold:
            ranking = chooser.rank(self.prospects, self.settled, self._rng("choice"))
            if ranking.is_worthwhile:
                yield from self.after(ranking.best).played(chooser, threshold)
                return
        if self.understanding.sure and (self.is_idle or not self.may_ask):
            bolder = replace(self, understanding=replace(self.understanding, sure=0.0))
            yield from bolder.played(chooser, threshold)
        elif not self.is_idle and (acted := self.acted()).done != self.done:
            yield from acted.played(chooser, threshold) if acted.is_idle else [acted]

    def _rng(self, purpose: str) -> random.Random:
        name = self.understanding.posterior.briefing.episode_id
        return keyed_random(name, len(self.asked), purpose)
