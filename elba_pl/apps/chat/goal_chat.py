"""A conversation with the goal agent, to which a person can speak at any step."""

from functools import partial

import torch

from elba_pl.apps.chat.live_episode import LiveEpisode, Turn
from elba_pl.apps.chat.responder import Responder
from elba_pl.apps.chat.wording import action_text, noun, subgoal_text
from elba_pl.contracts.agent import Fault, Inquiry, Move, Wait
from elba_pl.contracts.goals import Goal
from elba_pl.contracts.questions import Question
from elba_pl.goal_agent.asker import Conversation, GoalAskingAgent
from elba_pl.language.questions import LOCATION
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
        super().begin()
        assert isinstance(self.built.agent, GoalAskingAgent)
        self._own: Conversation = self.built.agent.episodes[0]
        self._follower, self._listener = self._own.follower, self._own.listener
        self._responder = Responder(self._listener, self._follower, partial(self.note, "reply"))
        self._own.observe(self._episode.observe())
        if self.checklist is None:  # it is to do as it is told, and not what it guesses
            self._listener.revise(self._listener.understanding.ended())
            self._listener.pursued = Goal()
            self._responder.hear(self.instance.dialog_history[0][1], None, self._listener.apply)
            self._own.first_goal = self._follower.goal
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
    def say(self, text: str) -> None:
        if self.record:
            raise ElbaError("That conversation is over. Begin a new one.")
        if self.question:
            self.reply(text)
            return
        self.note("message", text)
        self._responder.hear(text, None, self._listener.apply)
        self._review()

    def _take_turn(self) -> Turn:
        decision = Move(Action.STOP) if self.is_waiting else self._own.decide(self._may_ask)
        if isinstance(decision, Inquiry):
            if answer := (yield decision.questions[0]):
                asked, _ = self._own.asked[-1]
                self._responder.hear(answer.text, asked, partial(self._own.listen, answer))
                self._review()
            else:
                self._own.listen(None)
        elif decision == Move(Action.STOP) and not self.is_waiting:
            self.note("reply", "I can do no more. Tell me what is missing, or say “that is all”.")
            self.is_waiting = True
        else:
            self._take(decision)

    def _worded(self, question: Question) -> str:
        name = question.object or ""
        if question.kind == LOCATION.name and self._follower.memory.objects.of(name):
            return f"I am looking for another {noun(name)}. {question.text}"
        return question.text

    def _take(self, decision: Move | Fault | Wait) -> None:
        memory = self._follower.memory
        held, self.is_waiting = memory.held, False
        super()._take(decision)
        if self.record:
            return
        self._own.observe(self._episode.observe())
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
