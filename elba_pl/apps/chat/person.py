"""A person as the answerer."""

from queue import SimpleQueue

from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.scene import Scene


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
