"""A conversation with the paper's agent, which hears a person only when it asks."""

from queue import SimpleQueue
from threading import Thread

import torch

from elba_pl.apps.chat.live_episode import LiveEpisode
from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.scene import Scene
from elba_pl.language.questions import KINDS
from elba_pl.rollout.engine import Engine
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.lexicon import words


class Person:
    """Holds the engine's thread until the page has replied."""

    knows_goal = True

    def __init__(self, outbox: SimpleQueue[object]) -> None:
        self._outbox = outbox
        self.replies: SimpleQueue[str | None] = SimpleQueue()  # None is a skip

    def answer(self, question: Question, scene: Scene) -> Answer | None:
        self._outbox.put(question)
        text = self.replies.get()
        return Answer(text, "person") if text else None


class PlanChat(LiveEpisode):
    """Runs an `Engine` of one slot, and pauses it whenever the agent asks the person."""

    def begin(self) -> None:
        self._outbox: SimpleQueue[object] = SimpleQueue()
        self._person, built = Person(self._outbox), self.built
        self._engine = Engine(built.agent, self._person, [self._episode], 1, built.on_queued)

    def step(self) -> None:
        if self.question is None and self.record is None:
            # A daemon, so that an unanswered question does not keep the program from ending.
            Thread(target=self._tick, daemon=True).start()
            self._wait()

    def reply(self, text: str | None) -> None:
        self._close_question(text)
        self._person.replies.put(text)
        self._wait()

    def say(self, text: str) -> None:
        if self.question is None:
            raise ElbaError("The paper's agent hears only answers. Wait until it asks.")
        self.reply(text)

    def leave(self) -> None:
        self._episode.is_left = True
        while self.question:  # one step can have several
            self.reply(None)
        if self.record is None:  # not by another tick, in which it might ask what nobody sees
            self._finish_now()

    def _tick(self) -> None:
        try:
            with torch.no_grad():
                self._outbox.put(self._engine.tick())
        except BaseException as error:  # for the thread that waits to raise
            self._outbox.put(error)

    def _wait(self) -> None:
        news = self._outbox.get()
        self.question = news if isinstance(news, Question) else None
        if self.question:
            self.note("question", _with_subject(self.question))
        if isinstance(news, BaseException):
            raise news
        if isinstance(news, list) and news:
            self._finish(news[0])


def _with_subject(question: Question) -> str:
    """Return its text, after the name of what it is about if the text leaves that out."""
    if question.object and KINDS[question.kind].hides_object:
        return f"I am looking for the {words(question.object)}. {question.text}"
    return question.text
