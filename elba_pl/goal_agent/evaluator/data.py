"""The goal Evaluator's examples: what each of several questions did for the true goal."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from elba_pl.contracts.coverage import brings_about, covers
from elba_pl.contracts.goals import Condition, Goal, GoalPlanner, Reader, SentenceReading, Target
from elba_pl.contracts.timeline import briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.asking.answers import understood
from elba_pl.goal_agent.asking.chooser import Chooser, features, proposals
from elba_pl.goal_agent.asking.conditions import (
    Conditions,
    Option,
    conditions_in,
    joined,
    spoils,
)
from elba_pl.goal_agent.asking.listener import read_message
from elba_pl.goal_agent.asking.posterior import Posterior
from elba_pl.goal_agent.asking.prospects import LOST, Numbers, Prospects, chance_of_success
from elba_pl.goal_agent.asking.understanding import Understanding
from elba_pl.goal_agent.belief.module import is_held_out
from elba_pl.goal_agent.config import GoalAskingConfig
from elba_pl.goal_agent.evaluator.config import GoalEvaluatorConfig
from elba_pl.goal_agent.evaluator.module import Trials
from elba_pl.learning.batches import spread
from elba_pl.learning.data import TRAIN_SPLIT, ExampleData
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.goal.answerer import wrong_reply
from elba_pl.oracle.answerers.goal.parsing import parse_question
from elba_pl.oracle.answerers.goal.queries import Need, Reply
from elba_pl.oracle.answerers.goal.truth import needs_of, subject_of, true_reply
from elba_pl.oracle.answerers.goal.wording import reply_text
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.instance import Instance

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


_BUDGETS = (1, 2, 3, 3, 3, 5)
_CLOSED_SHARE = 0.3
_LIVE_ONE_IN = 8  # conversations; the rest are about EDH instances


class Moment(NamedTuple):
    features: Numbers  # (candidates, FEATURES)
    gains: Numbers  # (candidates,)


class GoalGainData(ExampleData[Moment]):
    """Conversations are on the training games that the belief over conditions did not learn from.

    Args:
        corpus: The games.
        config: The Evaluator's settings.
        planner: The belief.
        reader: Reads the Commander's answers, which are in its usual wording.
    """

    def __init__(
        self, corpus: Corpus, config: GoalEvaluatorConfig, planner: GoalPlanner, reader: Reader
    ) -> None:
        super().__init__(config.schedule)
        self._corpus, self._config = corpus, config
        self._planner, self._reader = planner, RememberingReader(reader)

    def examples(self, split: str) -> list[Moment]:
        is_training = split == TRAIN_SPLIT
        count = self._config.conversations if is_training else self.schedule.val_examples // 3 + 1
        chosen: list[Instance] = []
        for benchmark, share in (("edh", count), ("live", count // _LIVE_ONE_IN + 1)):
            found = self._corpus.instances(split, benchmark, None).instances  # type: ignore[arg-type]
            chosen += spread([e for e in found if not is_training or is_held_out(e.game_id)], share)
        bar = tqdm(chosen, f"Conversations on {split}", leave=False, disable=None)
        return [moment for instance in bar for moment in self._moments(split, instance)]

    @staticmethod
    def collate(examples: list[Moment]) -> Trials:
        return Trials(*(torch.from_numpy(np.stack(each)) for each in zip(*examples, strict=True)))

    def _moments(self, split: str, instance: Instance) -> Iterator[Moment]:
        """Follow the computed gain, and at each moment also try its runner-up and random others."""
        rng, asking = keyed_random(self.schedule.seed, instance.instance_id), GoalAskingConfig()
        briefing = briefing_of(instance)
        (belief,) = self._planner.beliefs([briefing])
        is_closed = rng.random() < _CLOSED_SHARE
        start = Rehearsal(
            self._corpus.goal(split, instance),
            Understanding(Posterior(self._planner, briefing, belief, asking.answer_error)),
            self._reader,
            AnswererConfig(answerer="goal", questions="closed" if is_closed else "open"),
            rng.choice(_BUDGETS),
        )
        for now in start.played(Chooser("gain", asking), asking.goal_entropy):
            if not now.may_ask:
                return
            options = [each for each in proposals(now.prospects) if each not in now.settled]
            if not options:
                continue
            rows = features(now.prospects, options, list(map(now.prospects.outlook, options)))
            best, *rest = np.argsort(-rows[:, 0], kind="stable").tolist()
            order = [best, *rest[:1], *rng.sample(rest[1:], len(rest[1:]))]
            tried = list(islice(cycle(order), self._config.tried))
            waiting = _success(now, 0 if now.is_idle else now.questions - is_closed)
            after = {i: _success(now.after(options[i]), now.questions - 1) for i in set(tried)}
            yield Moment(rows[tried], np.array([after[i] - waiting for i in tried], np.float32))


def _success(moment: Rehearsal, questions: int) -> float:
    """Return the chance of meeting the true goal by acting now, and then asking so many more."""
    is_closed = moment.commander.questions == "closed"
    left = questions if moment.understanding.is_guessing else 0
    return float(chance_of_success(np.array(moment.acted().missing), left, is_closed))
