"""One episode with a person as its Commander, advanced a step at a time."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import torch
from msgspec import structs

from elba_pl.apps.chat.responder import Responder
from elba_pl.apps.chat.wording import action_text, noun, subgoal_text
from elba_pl.assembly.models import BuiltAgent
from elba_pl.contracts.agent import Fault, Inquiry, Move, Wait
from elba_pl.contracts.goals import Goal
from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.records import Ending, EpisodeRecord
from elba_pl.contracts.scene import Scene
from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.asker import Conversation, GoalAskingAgent
from elba_pl.language.checklist import Checklist
from elba_pl.language.questions import LOCATION, kind_of
from elba_pl.report.viewer.film import Album, FilmedDriver
from elba_pl.report.viewer.story import goal_of, setting_of
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.source import open_episodes
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import INTERACTIONS, Action
from elba_pl.teach.game import read_game
from elba_pl.teach.instance import Instance
from elba_pl.teach.lexicon import words
from elba_pl.teach.progress import Score

FRAME_SIZE = 448
_UNJUDGED = {
    field.name: field.type(0) for field in structs.fields(Score) if field.name != "traj_len"
}


# The person's lines are `message` and `answer`, which is empty for a skip. `action` is an
# interaction that worked.
LineKind = Literal["message", "answer", "question", "reply", "action"]
Turn = Generator[Question, Answer | None, None]  # of the agent's, which pauses at each question


class Line(NamedTuple):
    step: int
    kind: LineKind
    text: str


@dataclass
class Person:
    """The answerer that says what was typed. None is a skip."""

    text: str | None

    knows_goal = True

    def answer(self, question: Question, scene: Scene) -> Answer | None:
        return Answer(self.text, "person") if self.text else None


class _LeavableEpisode(Episode):
    """One that the person can end."""

    is_left = False

    @property
    def ending(self) -> Ending | None:
        return "person" if self.is_left else super().ending

    def take(self, move: Move | Fault) -> None:
        if not self.is_left:
            super().take(move)


class LiveEpisode:
    """A conversation's room, log and record, with an agent that hears a person only when it asks.

    Each call returns when the agent has moved, or has asked. Not for two threads at once.

    Args:
        config: The split and the limits.
        corpus: Holds the instance's game.
        built: The agent, for this episode alone.
        instance: A task, or a typed instruction in a game's room.
        is_typed: Whether it is a typed instruction, which has no goal to be judged by.

    Attributes:
        listens: Whether the agent takes messages that it has not asked for.
        is_waiting: Whether it has nothing to do until it is told more.
    """

    listens = False
    is_waiting = False

    def __init__(
        self,
        config: EvalConfig,
        corpus: Corpus,
        built: BuiltAgent,
        instance: Instance,
        is_typed: bool,
    ) -> None:
        game = read_game(corpus.folder.game_file(config.split, instance.game_id))
        self.instance = instance
        self.twin = corpus.twin_at(config.split, instance)
        self.checklist = None if is_typed else Checklist(goal_of(instance, game))
        self.setting = setting_of(instance, game, self.checklist, self.twin)
        self.album = Album(FRAME_SIZE)
        self.driver = FilmedDriver(self.twin, self.checklist, self.album)
        self.question: Question | None = None  # the one that awaits a reply
        self.log: list[Line] = []
        self.record: EpisodeRecord | None = None
        rules = replace(built.rules(config), budget=None)  # the agent keeps to its own
        # The history's frames, as a rollout gets them; our own twin starts after the history.
        frames = next(open_episodes(corpus, config.split, [instance], rules)).briefing.frames
        self._episode = _LeavableEpisode(
            instance, game, self.driver, rules, frames, is_replayed=True
        )
        self.built, self._may_ask = built, config.asks

    @property
    def doing(self) -> str | None:
        """The sub-goal that the agent is working on, if it tells."""
        return None

    @property
    def understood(self) -> list[str] | None:
        """Each thing that the agent takes to be wanted now, if it tells."""
        return None

    @torch.no_grad()
    def begin(self) -> None:
        """Get ready for the first step."""
        self.built.agent.begin({0: self._episode.briefing})

    def step(self) -> None:
        """Let the agent act or ask, unless a question is open or the episode is over."""
        if not (self.question or self.record):
            self._turn = self._take_turn()
            self._go_on(None)

    def reply(self, text: str | None) -> None:
        """Answer the open question, or skip it with None."""
        if self.question is None:
            raise ElbaError("The agent has no question open. Reload the page.")
        self.note("answer", text or "")
        inquiry, self.question = Inquiry((self.question,), preview=False), None
        self._go_on(self._episode.answer(inquiry, Person(text))[0])

    def say(self, text: str) -> None:
        """Give the agent a message. If a question is open, it is the answer."""
        if self.question is None:
            raise ElbaError("The paper's agent hears only answers. Wait until it asks.")
        self.reply(text)

    def leave(self) -> None:
        """End it where it stands. An open question counts as skipped."""
        self._episode.is_left = True
        while self.question:  # one step can have several
            self.reply(None)
        if self.record is None:
            self._finish()

    def note(self, kind: LineKind, text: str) -> None:
        """Add a line to the log."""
        self.log.append(Line(len(self.driver.steps), kind, text))

    def _take_turn(self) -> Turn:
        decision = self.built.agent.act({0: self._episode.observe()})[0]
        while isinstance(decision, Inquiry):
            answers = []
            for question in decision.questions:
                answers.append((yield question))
            decision = self.built.agent.resume({0: answers})[0]
        self._take(decision)

    @torch.no_grad()
    def _go_on(self, answer: Answer | None) -> None:
        """Play the turn up to its next question, or to its end."""
        with suppress(StopIteration):
            self.question = self._turn.send(answer)
            self.note("question", self._worded(self.question))

    def _worded(self, question: Question) -> str:
        """Return its text, after the name of what it is about if the text leaves that out."""
        if question.object and kind_of(question).hides_object:
            return f"I am looking for the {words(question.object)}. {question.text}"
        return question.text

    def _take(self, decision: Move | Fault | Wait) -> None:
        if not isinstance(decision, Wait):
            self._episode.take(decision)
        if self._episode.ending:
            self._finish()

    def _finish(self) -> None:
        record = self._episode.conclude(self.built.agent, 0)
        self.record = record if self.checklist else _without_goal(record)


def _without_goal(record: EpisodeRecord) -> EpisodeRecord:
    """The episode judged the task of the game that lent its room, which nobody asked for."""
    return structs.replace(
        record,
        **_UNJUDGED,
        final_conditions_total=0,
        final_conditions_open=0,
        questions_ill_timed=None,
        task_type="Typed instruction",
        has_goal=False,
        goal=None,
        unmet=[],
        cause=None,
    )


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
