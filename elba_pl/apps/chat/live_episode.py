"""One episode with a person as its Commander, advanced a step at a time."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import torch
from msgspec import structs

from elba_pl.assembly.built import BuiltAgent
from elba_pl.contracts.agent import Fault, Inquiry, Move, Wait
from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.records import Ending, EpisodeRecord
from elba_pl.contracts.scene import Scene
from elba_pl.corpus.corpus import Corpus
from elba_pl.language.checklist import Checklist
from elba_pl.language.questions import kind_of
from elba_pl.report.viewer.film import Album, FilmedDriver
from elba_pl.report.viewer.story import goal_of, setting_of
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.source import open_episodes
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.errors import ElbaError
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
