"""A conversation with the goal agent, to which a person can speak at any step."""

from functools import partial
from queue import SimpleQueue

import torch

from elba_pl.apps.chat.live_episode import LiveEpisode
from elba_pl.apps.chat.plan_chat import Person
from elba_pl.apps.chat.responder import Responder
from elba_pl.apps.chat.wording import action_text, noun, subgoal_text
from elba_pl.contracts.agent import Fault, Inquiry, Move, Wait
from elba_pl.contracts.goals import Goal
from elba_pl.contracts.questions import Question
from elba_pl.goal_agent.asker import GoalAskingAgent
from elba_pl.language.questions import LOCATION
from elba_pl.rollout.batch import EpisodeBatch
from elba_pl.rollout.episode import Episode
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import INTERACTIONS, Action


class GoalChat(LiveEpisode):
    """Keeps the agent between observing and moving, where it can take in a message.

    When it has nothing left to do it waits. A step taken while it waits is Stop.
    """

    listens = True

    @torch.no_grad()
    def begin(self) -> None:
        """Show the agent the room, and give it the typed instruction if there is one."""
        assert isinstance(self.built.agent, GoalAskingAgent)
        self._agent = self.built.agent
        self._batch: EpisodeBatch[Episode] = EpisodeBatch()
        self._agent.begin(self._batch.reset({0: self._episode}))
        own, self._conversation = self._agent.executor.episodes[0], self._agent.conversations[0]
        self._follower, self._listener = own.follower, self._conversation.listener
        self._responder = Responder(self._listener, own.follower, partial(self.note, "reply"))
        self._agent.observe(self._batch.observe())
        if self.checklist is None:  # it is to do as it is told, and not what it guesses
            self._listener.revise(self._listener.understanding.ended())
            self._listener.pursued = Goal()
            self._responder.hear(self.instance.dialog_history[0][1], None, self._listener.apply)
            own.first_goal = own.follower.goal
            self._review()

    @property
    def doing(self) -> str | None:
        subgoal = self._follower.subgoal
        is_busy = not (self.record or self.is_waiting or self.question)
        return subgoal_text(subgoal) if subgoal and is_busy else None

    @property
    def understood(self) -> list[str] | None:
        return None if self.record else self._responder.intentions

    @torch.no_grad()
    def step(self) -> None:
        if self.question or self.record:
            return
        if self.is_waiting:
            self._take(Move(Action.STOP))
            return
        decision = self._agent.decide(0, self._may_ask)
        if isinstance(decision, Inquiry):
            (self.question,) = decision.questions
            self.note("question", self._worded(self.question))
        elif decision == Move(Action.STOP):
            self.note("reply", "I can do no more. Tell me what is missing, or say “that is all”.")
            self.is_waiting = True
        elif not isinstance(decision, Wait):
            self._take(decision)

    @torch.no_grad()
    def reply(self, text: str | None) -> None:
        question, person = self._close_question(text), Person(SimpleQueue())
        person.replies.put(text)
        (answer,) = self._episode.answer(Inquiry((question,), preview=False), person)
        self.question = None
        if text is None:
            self._agent.listen(0, None)
            return
        asked = self._conversation.asked[-1]
        self._responder.hear(text, asked, partial(self._agent.listen, 0, answer))
        self._review()

    @torch.no_grad()
    def say(self, text: str) -> None:
        if self.record:
            raise ElbaError("That conversation is over. Begin a new one.")
        if self.question:
            self.reply(text)
            return
        self.note("message", text)
        self._responder.hear(text, None, self._listener.apply)
        self._review()

    def leave(self) -> None:
        self._episode.is_left = True
        if self.question:
            self.reply(None)
        if self.record is None:
            self._finish_now()

    def _worded(self, question: Question) -> str:
        name = question.object or ""
        if question.kind == LOCATION.name and self._follower.memory.objects.of(name):
            return f"I am looking for another {noun(name)}. {question.text}"
        return question.text

    def _take(self, move: Move | Fault) -> None:
        memory = self._follower.memory
        held = memory.held
        if self._batch.step({0: move}):
            self.is_waiting = False
            self._finish_now()
            return
        self._agent.observe(self._batch.observe())
        step = self.driver.steps[-1]
        if step.worked and step.action in INTERACTIONS:
            item = held or memory.held
            text = action_text(step.action, step.target or "", item.kind if item else None)
            self.note("action", text)
        self._review()

    def _review(self) -> None:
        """Wait if the person's instructions are over. A task ends once they say that it is done."""
        self.is_waiting = self._responder.review()
        if self.is_waiting and self._responder.is_dismissed and self.checklist:
            self._take(Move(Action.STOP))
