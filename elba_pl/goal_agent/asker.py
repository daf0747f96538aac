"""The goal agent that asks.

At each step it may ask any number of questions, one after another, before it moves. It asks about
the goal only an answerer that knows the goal, and where an object is when a search drags on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from elba_pl.agent.confusion import Confusion
from elba_pl.agent.timing import AskingPolicy
from elba_pl.contracts.agent import Account, Consultation, Crash, Decision, Inquiry, Trace
from elba_pl.contracts.goals import Reader, SentenceReading
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import Answer, Candidate
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.asking.chooser import Chooser, Ranking
from elba_pl.goal_agent.asking.conditions import Option
from elba_pl.goal_agent.asking.listener import Listener
from elba_pl.goal_agent.asking.posterior import (
    GoalConfusion,
    PluggedConfusion,
    Posterior,
    ToldConfusion,
)
from elba_pl.goal_agent.asking.prospects import Prospects
from elba_pl.goal_agent.asking.stakes import Stakes
from elba_pl.goal_agent.asking.understanding import Understanding
from elba_pl.goal_agent.executor import GoalExecutor
from elba_pl.language.questions import LOCATION, MISSING, WHAT_NEXT
from elba_pl.rollout.questions import MOST_NOT_UNDERSTOOD
from elba_pl.storage.errors import PartError
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.lexicon import CLASS_INDEX

_FORESIGHT = 5  # without a budget, the questions that it reckons with
_MOST_UNCLEAR = 3  # answers in a row that told nothing, after which it stops asking about the goal
_MOST_ANSWERS = 20  # about the goal, so that an episode without a budget ends


@dataclass(frozen=True)
class AskingRules:
    """What may be asked, and of whom.

    Args:
        budget: Most questions an episode.
        gap: Fewest steps from one question about the room to the next.
        wait: Steps of a search, after which it counts as dragging on.
        error_rate: The share of answers that are taken to be wrong.
        seed: Of a random choice.
        stakes: What answers cost, and whether only closed questions get one.
        knows_goal: Whether the answerer knows the goal.
        sees_room: Whether the answerer is silent only about what the room lacks.
        asks_again: Whether the timing is consulted again after an answer, in the same step.
        sure: While it may still ask, it acts only on what is at least this likely.
        hedges: Whether it acts on the plan with the best net success, and not on its best guess.
        is_timed: Whether a clock decides when it asks, so that it cannot count on asking later.
    """

    budget: int | None
    gap: int
    wait: int
    error_rate: float
    seed: int
    stakes: Stakes
    knows_goal: bool
    sees_room: bool
    asks_again: bool
    sure: float = 0.0
    hedges: bool = False
    is_timed: bool = False


@dataclass
class Conversation:
    """One episode's questions and answers so far."""

    listener: Listener
    consultations: list[Consultation] = field(default_factory=list)
    asked: list[Option] = field(default_factory=list)  # at each consultation
    trace: Trace = field(default_factory=dict)
    confusion: tuple[Posterior, Confusion] | None = None  # the latest, and what it is of
    weighed: tuple[Posterior, bool] | None = None  # the last moment with no question worth it
    not_understood: int = 0  # of its questions; they spend no budget
    was_told_twice: bool = False  # so it cannot do that, and would pay to hear it again


class GoalAskingAgent:
    """An `Agent` that asks questions between a `GoalExecutor`'s observing and moving.

    Args:
        executor: Observes and moves.
        reader: Reads every answer.
        confusion: Measures how unsure of the goal the agent is.
        policy: Decides when to ask. Every answer is weighed, so its rule for keeping is not used.
        chooser: Decides what to ask about the goal.
        rules: The budget, and what the answerer takes.

    Attributes:
        conversations: By slot. Each one's `listener` also takes messages that come unasked.
    """

    def __init__(
        self,
        executor: GoalExecutor,
        reader: Reader,
        confusion: GoalConfusion | ToldConfusion | PluggedConfusion,
        policy: AskingPolicy,
        chooser: Chooser,
        rules: AskingRules,
    ) -> None:
        self.executor, self.chooser = executor, chooser
        self._reader, self._confusion, self._policy, self._rules = reader, confusion, policy, rules
        self.conversations: dict[int, Conversation] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        """Start an episode in each of these slots."""
        self.executor.begin(briefings)
        for slot, briefing in briefings.items():
            episode, planner = self.executor.episodes[slot], self.executor.planner
            rules = self._rules
            hedge = rules.stakes if rules.hedges else None
            posterior = Posterior(planner, briefing, episode.belief, rules.error_rate, hedge=hedge)
            listener = Listener(self._reader, episode.follower, Understanding(posterior))
            if rules.sure or hedge:
                listener.revise(Understanding(posterior, sure=rules.sure))
            self.conversations[slot] = Conversation(listener)

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        """Return an `Inquiry` for each slot that asks at this step, and a move for the others."""
        self.observe(observations)
        return {slot: self._decide(slot, may_ask=True) for slot in observations}

    def observe(self, observations: Mapping[int, Observation]) -> None:
        """Take in each slot's view. With `decide` and `listen`, a chat can come between."""
        self.executor.observe(observations)
        for slot in observations:
            for figure, value in self._measure(slot).items():
                self.conversations[slot].trace.setdefault(figure, []).append(round(value, 3))

    def decide(self, slot: int, may_ask: bool) -> Decision:
        """Ask or move, after `observe` or `listen`."""
        step = self.executor.episodes[slot].follower.memory.steps
        has_asked = any(each.step == step for each in self.conversations[slot].consultations)
        return self._decide(slot, may_ask and (self._rules.asks_again or not has_asked))

    def resume(self, answers: Mapping[int, Sequence[Answer | None]]) -> Mapping[int, Decision]:
        """Take in each answer, then ask again or move."""
        for slot, (answer,) in answers.items():
            self.listen(slot, answer)
        return {slot: self._decide(slot, self._rules.asks_again) for slot in answers}

    def trace(self, slot: int) -> Trace:
        """Return the episode's confusion before each action."""
        return self.conversations[slot].trace if slot in self.conversations else {}

    def first_plan(self, slot: int) -> Plan | None:
        """Return the plan that the episode began with, before any answer."""
        return self.executor.first_plan(slot)

    def account(self, slot: int) -> Account | None:
        """Return the executor's account, with the last goal that it worked on."""
        account = self.executor.account(slot)
        return account and account._replace(goal=self.conversations[slot].listener.pursued)

    def end(self, slot: int) -> list[Consultation]:
        """Free a slot and hand over its consultations."""
        self.executor.end(slot)
        conversation = self.conversations.pop(slot, None)
        return conversation.consultations if conversation else []

    def _measure(self, slot: int) -> Confusion:
        conversation = self.conversations[slot]
        posterior = conversation.listener.understanding.posterior
        if conversation.confusion is None or conversation.confusion[0] is not posterior:
            conversation.confusion = posterior, self._confusion.measure(posterior)
        return conversation.confusion[1]

    def _decide(self, slot: int, may_ask: bool) -> Decision:
        try:
            ranking = self._ranking(slot) if may_ask and self._left(slot) else None
            if ranking and ranking.options:
                return self._ask(slot, ranking)
        except PartError as error:
            return Crash(str(error))
        self._guess_if_need_be(slot)
        return self.executor.move([slot])[slot]

    def _ask(self, slot: int, ranking: Ranking) -> Inquiry:
        conversation, best = self.conversations[slot], ranking.best
        step = self.executor.episodes[slot].follower.memory.steps
        candidates = [Candidate(each.question()) for each in ranking.options]
        chosen, scores = Candidate(best.question()), [round(s, 4) for s in ranking.scores]
        conversation.asked.append(ranking.best)
        conversation.consultations.append(
            Consultation(step, self._measure(slot), candidates, scores, chosen)
        )
        return Inquiry((chosen.question,), preview=False)

    def _guess_if_need_be(self, slot: int) -> None:
        """Act on the whole guess, once it cannot ask or has no sure work and no question."""
        listener = self.conversations[slot].listener
        follower = self.executor.episodes[slot].follower
        if listener.understanding.sure and not (self._left(slot) and follower.peek()):
            listener.revise(replace(listener.understanding, sure=0.0))

    def _left(self, slot: int) -> int:
        budget, conversation = self._rules.budget, self.conversations[slot]
        if conversation.not_understood >= MOST_NOT_UNDERSTOOD:
            return 0
        spent = len(conversation.asked) - conversation.not_understood
        return _FORESIGHT if budget is None else budget - spent

    def _ranking(self, slot: int) -> Ranking | None:
        """Return the candidates, if the timing wants a question now."""
        conversation, episode = self.conversations[slot], self.executor.episodes[slot]
        follower, posterior = episode.follower, conversation.listener.understanding.posterior
        is_idle = follower.peek() is None
        search = self._search_question(slot)
        is_lost = search is not None and follower.skills.search_steps >= self._rules.wait
        if is_lost and isinstance(self._confusion, PluggedConfusion):  # it times every question
            is_lost = self._confusion.is_high(self._measure(slot))
        may_doubt = self._may_ask_about_goal(conversation)
        is_new = not _is_same_moment(conversation.weighed, posterior, is_idle)
        ranking = None
        is_due = may_doubt and is_new and not self._rules.is_timed
        if is_due and self._confusion.is_high(self._measure(slot)):
            ranking = self._about_goal(slot, is_idle)
            conversation.weighed = None if ranking.is_worthwhile else (posterior, is_idle)
        is_unsure = bool(ranking and ranking.is_worthwhile)
        name, step = episode.briefing.episode_id, follower.memory.steps
        if not self._policy.should_ask(name, step, is_unsure or is_lost):
            return None
        if search and not is_unsure and (is_lost or not may_doubt):
            return Ranking([search], [1.0])
        return ranking or (self._about_goal(slot, is_idle) if may_doubt else None)

    def _may_ask_about_goal(self, conversation: Conversation) -> bool:
        pairs = zip(conversation.asked, conversation.consultations, strict=True)
        told = [each.kept for option, each in pairs if option.kind.is_about_goal]
        is_futile = len(told) >= _MOST_UNCLEAR and not any(told[-_MOST_UNCLEAR:])
        is_futile |= bool(self._rules.stakes.price and conversation.was_told_twice)
        is_open = conversation.listener.understanding.is_guessing and len(told) < _MOST_ANSWERS
        return self._rules.knows_goal and is_open and not is_futile

    def _about_goal(self, slot: int, is_idle: bool) -> Ranking:
        conversation, episode = self.conversations[slot], self.executor.episodes[slot]
        listener, step = conversation.listener, episode.follower.memory.steps
        prospects = Prospects(
            listener.understanding.posterior,
            listener.progress(),
            1 if self._rules.is_timed and self._rules.stakes.price else self._left(slot),
            is_idle,
            self._rules.stakes,
        )
        settled = [
            option
            for option, past in zip(conversation.asked, conversation.consultations, strict=True)
            if option.kind.is_closed
            or (past.step == step and past.kept and not is_idle)
            or (past.chosen and past.chosen.answer is None)  # skipped
        ]
        rng = keyed_random(
            self._rules.seed, episode.briefing.episode_id, len(settled), step, "goal"
        )
        asked = sum(each.kind.is_about_goal for each in conversation.asked)
        return self.chooser.rank(prospects, settled, asked, rng)

    def _search_question(self, slot: int) -> Option | None:
        """Return the question about what it is looking for, unless this search has had it."""
        conversation, follower = self.conversations[slot], self.executor.episodes[slot].follower
        sought, step = follower.skills.sought, follower.memory.steps
        if sought not in CLASS_INDEX or self._rules.stakes.is_closed:
            return None
        option, began = Option(LOCATION, sought), step - follower.skills.search_steps
        for asked, past in zip(conversation.asked, conversation.consultations, strict=True):
            is_recent = asked.kind is LOCATION and step - past.step < self._rules.gap
            if is_recent or (asked == option and past.step >= began):
                return None
        return option

    def listen(
        self, slot: int, answer: Answer | None, readings: Sequence[SentenceReading] = ()
    ) -> None:
        """Take in the answer to the open question, or None if there was none.

        Args:
            slot: Of the episode.
            answer: It is recorded as it was given.
            readings: What it means, if the caller has read it already.
        """
        conversation = self.conversations[slot]
        listener, asked = conversation.listener, conversation.asked[-1]
        consultation = conversation.consultations[-1]
        assert consultation.chosen is not None
        consultation.chosen = Candidate(consultation.chosen.question, answer)
        if answer is None:
            if asked.kind.silence_means_absent and self._rules.sees_room and asked.object:
                listener.note_absence(asked.object)
            return
        conversation.not_understood += not answer.understood
        before = listener.understanding
        readings = readings or listener.read(answer.text, asked)
        listener.apply(readings, asked)
        if asked.kind in (WHAT_NEXT, MISSING) and any(each.goal for each in readings):
            old, new = ({*e.posterior.told, *e.targets} for e in (before, listener.understanding))
            conversation.was_told_twice |= new <= old
        consultation.confusion_after = self._measure(slot)
        consultation.kept = listener.understanding is not before or any(r.place for r in readings)


def _is_same_moment(
    last: tuple[Posterior, bool] | None, posterior: Posterior, is_idle: bool
) -> bool:
    return last is not None and last[0] is posterior and last[1] == is_idle
