"""One episode with a person as its Commander, advanced a step at a time."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Literal, NamedTuple

from msgspec import structs

from elba_pl.assembly.built import BuiltAgent
from elba_pl.contracts.agent import Fault, Move
from elba_pl.contracts.questions import Question
from elba_pl.contracts.records import Ending, EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.language.checklist import Checklist
from elba_pl.report.viewer.film import Album, FilmedDriver
from elba_pl.report.viewer.story import goal_of, setting_of
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.source import open_episodes
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.game import read_game
from elba_pl.teach.instance import Instance
from elba_pl.teach.progress import Score

FRAME_SIZE = 448
_UNJUDGED = {
    field.name: field.type(0) for field in structs.fields(Score) if field.name != "traj_len"
}


# The person's lines are `message` and `answer`, which is empty for a skip. `action` is an
# interaction that worked.
LineKind = Literal["message", "answer", "question", "reply", "action"]


class Line(NamedTuple):
    step: int
    kind: LineKind
    text: str


class AskedQuestion(NamedTuple):
    step: int
    question: str
    answer: str | None  # None if it was skipped


class _LeavableEpisode(Episode):
    """One that the person can end."""

    is_left = False

    @property
    def ending(self) -> Ending | None:
        return "person" if self.is_left else super().ending

    def take(self, move: Move | Fault) -> None:
        if not self.is_left:
            super().take(move)


class LiveEpisode(ABC):
    """A conversation's room, log and record.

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
        self.asked: list[AskedQuestion] = []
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

    @abstractmethod
    def begin(self) -> None:
        """Get ready for the first step."""

    @abstractmethod
    def step(self) -> None:
        """Let the agent act or ask, unless a question is open or the episode is over."""

    @abstractmethod
    def reply(self, text: str | None) -> None:
        """Answer the open question, or skip it with None."""

    @abstractmethod
    def say(self, text: str) -> None:
        """Give the agent a message. If a question is open, it is the answer."""

    @abstractmethod
    def leave(self) -> None:
        """End it where it stands. An open question counts as skipped."""

    def note(self, kind: LineKind, text: str) -> None:
        """Add a line to the log."""
        self.log.append(Line(len(self.driver.steps), kind, text))

    def _close_question(self, text: str | None) -> Question:
        if self.question is None:
            raise ElbaError("The agent has no question open. Reload the page.")
        self.asked.append(AskedQuestion(len(self.driver.steps), self.question.text, text))
        self.note("answer", text or "")
        return self.question

    def _finish_now(self) -> None:
        agent = self.built.agent
        trace, plan, account = agent.trace(0), agent.first_plan(0), agent.account(0)
        self._finish(self._episode.record(agent.end(0), trace, plan, account))

    def _finish(self, record: EpisodeRecord) -> None:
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
