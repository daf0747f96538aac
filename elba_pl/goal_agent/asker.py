"""The goal agent that asks.

At each step it may ask any number of questions, one after another, before it moves. It asks about
the goal only an answerer that knows the goal, and where an object is when a search drags on.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from elba_pl.agent.confusion import Confusion
from elba_pl.agent.timing import AskingPolicy
from elba_pl.contracts.agent import Account, Consultation, Crash, Decision, Inquiry, Trace
from elba_pl.contracts.goals import GoalBelief, GoalPlanner, Reader, SentenceReading
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer, Candidate
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.asking.answers import Understanding
from elba_pl.goal_agent.asking.chooser import Chooser, Prospects, Ranking
from elba_pl.goal_agent.asking.conditions import Option
from elba_pl.goal_agent.asking.listener import Listener
from elba_pl.goal_agent.asking.posterior import GoalConfusion, PluggedConfusion, Posterior
from elba_pl.goal_agent.asking.stakes import Stakes
from elba_pl.goal_agent.config import GoalConfig
from elba_pl.goal_agent.executor import GoalEpisode, GoalExecutor
from elba_pl.language.questions import LOCATION, MISSING, WHAT_NEXT
from elba_pl.rollout.questions import QuestionLog
from elba_pl.storage.errors import PartError
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.lexicon import CLASS_INDEX

_FORESIGHT = 5  # without a budget, the questions that it reckons with
_MOST_UNCLEAR = 3  # answers in a row that told nothing, after which it stops asking about the goal
_MOST_ANSWERS = 20  # about the goal, so that an episode without a budget ends
_LONG_SEARCH = 1 / 3  # of `search_steps`, after which it may well fail
_ANSWER_ERROR, _PRICED_ERROR = 0.05, 0.01
_UNFORESEEN = 0.03  # of the episodes in which the agent met its belief's goal, those that fail


class AskingParts(NamedTuple):
    """What all the episodes ask with."""

    planner: GoalPlanner
    reader: Reader
    confusion: GoalConfusion | PluggedConfusion
    policy: AskingPolicy  # every answer is weighed, so its rule for keeping is not used
    chooser: Chooser
    knows_goal: bool  # whether the answerer does


class Conversation(GoalEpisode):
    """An episode with questions between its observing and its moving.

    Attributes:
        listener: Takes in the answers, and also messages that come unasked.
        asked: Each question so far, with its consultation.
        trace: The confusion before each action.
    """

    def __init__(
        self, config: GoalConfig, parts: AskingParts, briefing: Briefing, belief: GoalBelief
    ) -> None:
        super().__init__(config, briefing, belief)
        self._config, self._parts, self._gap = config, parts, config.gap
        self._questions = QuestionLog(config.budget)  # so it counts as the rollout does
        # A question that could be about the goal is spent only on a search that may well fail.
        self._wait = max(config.wait, round(config.search_steps * _LONG_SEARCH) * parts.knows_goal)
        # If a clock decides when it asks, it cannot count on asking later.
        self._is_timed = config.ask not in ("entropy", "gradient")
        # The ceiling is confused only when it is wrong, and then knows that something is missing.
        unforeseen = 1.0 if config.told_if_wrong else _UNFORESEEN if config.price else 0.0
        self._stakes = Stakes(config.price or 0.0, config.questions == "closed", unforeseen)
        self.asked: list[tuple[Option, Consultation]] = []
        self.trace: Trace = {}
        self._measured: tuple[Posterior, Confusion] | None = None  # the latest, and what it is of
        self._weighed: tuple[Posterior, bool] | None = None  # when no question was last worth it
        self._unread = 0  # answers in a row that it could not follow
        self._was_told_twice = False  # so it cannot do that, and would pay to hear it again

        hedge = self._stakes if config.price and parts.knows_goal and config.hedge else None
        error_rate = config.answer_error or (_PRICED_ERROR if config.price else _ANSWER_ERROR)
        posterior = Posterior(parts.planner, briefing, belief, error_rate, hedge=hedge)
        self.listener = Listener(parts.reader, self.follower, Understanding(posterior))
        if config.sure or hedge:
            self.listener.revise(Understanding(posterior, sure=config.sure))

    def observe(self, view: Observation) -> None:
        super().observe(view)
        for figure, value in self._confusion().items():
            self.trace.setdefault(figure, []).append(round(value, 3))

    def decide(self, may_ask: bool = True) -> Decision:
        """Ask or move, after `observe` or `listen`. A clock allows one question a step."""
        has_asked = bool(self.asked) and self.asked[-1][1].step == self._step
        is_over = has_asked and self._is_timed and self._config.ask != "always"
        try:
            ranking = self._ranking() if may_ask and self._left and not is_over else None
            if ranking and ranking.options:
                return self._ask(ranking)
        except PartError as error:
            return Crash(str(error))
        # It acts on its whole guess once it cannot ask, or has no sure work and no question.
        if self.listener.understanding.sure and not (self._left and self.follower.peek()):
            self.listener.revise(replace(self.listener.understanding, sure=0.0))
        return super().decide()

    def listen(self, answer: Answer | None, readings: Sequence[SentenceReading] = ()) -> None:
        """Take in the answer to the open question, or None if there was none.

        Args:
            answer: It is recorded as it was given.
            readings: What it means, if the caller has read it already.
        """
        listener, (asked, consultation) = self.listener, self.asked[-1]
        consultation.chosen = Candidate(asked.question(), answer)
        self._questions.note(self._step, consultation.chosen)
        if answer is None:
            is_absent = asked.kind.silence_means_absent and self._config.answerer == "scene"
            if is_absent and asked.object:
                listener.note_absence(asked.object)
            return
        before = listener.understanding
        readings = readings or listener.read(answer.text, asked)
        listener.apply(readings, asked)
        self._unread = (self._unread + 1) * all(e.unread and not e.goal for e in readings)
        if asked.kind in (WHAT_NEXT, MISSING) and any(each.goal for each in readings):
            old, new = ({*e.posterior.told, *e.targets} for e in (before, listener.understanding))
            self._was_told_twice |= new <= old
        consultation.confusion_after = self._confusion()
        consultation.kept = listener.understanding is not before or any(r.place for r in readings)

    def account(self) -> Account:
        """Its goal is the last one that it worked on."""
        return super().account()._replace(goal=self.listener.pursued)

    @property
    def _step(self) -> int:
        return self.follower.memory.steps

    @property
    def _posterior(self) -> Posterior:
        return self.listener.understanding.posterior

    @property
    def _left(self) -> int:
        """The questions that it may still ask."""
        return _FORESIGHT if math.isinf(left := self._questions.left) else int(left)

    def _confusion(self) -> Confusion:
        if self._measured is None or self._measured[0] is not self._posterior:
            self._measured = self._posterior, self._parts.confusion.measure(self._posterior)
        return self._measured[1]

    def _ask(self, ranking: Ranking) -> Inquiry:
        candidates = [Candidate(each.question()) for each in ranking.options]
        chosen, scores = Candidate(ranking.best.question()), [round(s, 4) for s in ranking.scores]
        consultation = Consultation(self._step, self._confusion(), candidates, scores, chosen)
        self.asked.append((ranking.best, consultation))
        return Inquiry((chosen.question,), preview=False)

    def _ranking(self) -> Ranking | None:
        """Return the candidates, if the timing wants a question now."""
        measure, last = self._parts.confusion, self._weighed
        is_idle, search = self.follower.peek() is None, self._search_question()
        is_lost = search is not None and self.follower.skills.search_steps >= self._wait
        # Being told where a thing is saves steps, which have no price, and hardly ever a success.
        is_lost &= not (self._stakes.price and self._parts.knows_goal)
        if is_lost and isinstance(measure, PluggedConfusion):  # it times every question
            is_lost = measure.is_high(self._confusion())
        may_doubt, ranking = self._may_ask_about_goal(), None
        is_new = not (last and last[0] is self._posterior and last[1] == is_idle)
        if may_doubt and is_new and not self._is_timed and measure.is_high(self._confusion()):
            ranking = self._about_goal(is_idle)
            self._weighed = None if ranking.is_worthwhile else (self._posterior, is_idle)
        is_unsure, name = bool(ranking and ranking.is_worthwhile), self.briefing.episode_id
        if not self._parts.policy.should_ask(name, self._step, is_unsure or is_lost):
            return None
        if search and not is_unsure and (is_lost or not may_doubt):
            return Ranking([search], [1.0])
        return ranking or (self._about_goal(is_idle) if may_doubt else None)

    def _may_ask_about_goal(self) -> bool:
        told = [past.kept for option, past in self.asked if option.kind.is_about_goal]
        is_futile = len(told) >= _MOST_UNCLEAR and not any(told[-_MOST_UNCLEAR:])
        is_futile |= self._unread >= _MOST_UNCLEAR
        is_futile |= bool(self._stakes.price and self._was_told_twice)
        is_open = self.listener.understanding.is_guessing and len(told) < _MOST_ANSWERS
        return self._parts.knows_goal and is_open and not is_futile

    def _about_goal(self, is_idle: bool) -> Ranking:
        step, stakes = self._step, self._stakes
        left = 1 if self._is_timed and stakes.price else self._left
        prospects = Prospects(self._posterior, self.listener.progress(), left, is_idle, stakes)
        settled = [
            option
            for option, past in self.asked
            if option.kind.is_closed
            or (past.step == step and past.kept and not is_idle)
            or (past.chosen and past.chosen.answer is None)  # skipped
        ]
        rng = keyed_random(self._config.seed, self.briefing.episode_id, len(settled), step, "goal")
        asked = sum(option.kind.is_about_goal for option, _ in self.asked)
        return self._parts.chooser.rank(prospects, settled, asked, rng)

    def _search_question(self) -> Option | None:
        """Return the question about what it is looking for, unless this search has had it."""
        skills = self.follower.skills
        if skills.sought not in CLASS_INDEX or self._stakes.is_closed:
            return None
        option, began = Option(LOCATION, skills.sought), self._step - skills.search_steps
        for asked, past in self.asked:
            is_recent = asked.kind is LOCATION and self._step - past.step < self._gap
            if is_recent or (asked == option and past.step >= began):
                return None
        return option


ConversationT = TypeVar("ConversationT", bound=Conversation)


class GoalAskingAgent(GoalExecutor[ConversationT]):
    """An `Agent` that holds a conversation in each slot."""

    def resume(self, answers: Mapping[int, Sequence[Answer | None]]) -> Mapping[int, Decision]:
        for slot, (answer,) in answers.items():
            self.episodes[slot].listen(answer)
        return {slot: self.episodes[slot].decide() for slot in answers}

    def trace(self, slot: int) -> Trace:
        return self.episodes[slot].trace if slot in self.episodes else {}

    def end(self, slot: int) -> list[Consultation]:
        episode = self.episodes.pop(slot, None)
        return [consultation for _, consultation in episode.asked] if episode else []
