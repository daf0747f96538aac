"""The Questioner of Algorithm 1: what may be asked now, which of it is, and what came of it."""

import math
import random
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from elba_pl.agent.confusion import Confusion
from elba_pl.agent.outside import OutsideEvaluator
from elba_pl.contracts.agent import Consultation, Fault, Inquiry, Move, Trace
from elba_pl.contracts.questioner import TypedPlanner
from elba_pl.contracts.questions import Answer, Candidate, Question, open_questions
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.questions import MISSING, WHAT_NEXT, kind_of
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.evaluator.network import Pair, PairScorer
from elba_pl.paper_agent.executor import EpisodeState
from elba_pl.paper_agent.proposer import Proposer, Topic
from elba_pl.rollout.questions import QuestionLog
from elba_pl.storage.hashing import keyed_random
from elba_pl.storage.memo import Memo
from elba_pl.teach.actions import MOTIONS


class Ranker:
    def __init__(self, scorer: PairScorer, memo: Memo[bytes], is_learning: bool = False) -> None:
        """The same texts recur at every step and in many episodes, so `memo` keeps embeddings.

        While the scorer `is_learning`, the memo is short-lived, so the scorer keeps what it can.
        """
        self._scorer = scorer
        self._memo, self._is_learning = memo, is_learning

    def embed(self, candidates: Sequence[Candidate]) -> NDArray[np.floating]:
        """Return the candidates' embeddings end to end, (candidates × width,)."""
        pairs = [(c.question.text, c.answer.text if c.answer else None) for c in candidates]
        return np.frombuffer(b"".join(self._memo.map(self._embed, pairs)), self._number)

    @torch.no_grad()
    def scores(self, hidden: Tensor, rivals: Sequence[Sequence[Candidate]]) -> list[list[float]]:
        """Score each episode's candidates against its hidden state (Eq. 11).

        Args:
            hidden: The Actioner's hidden states, (episodes, width).
            rivals: The candidates of each episode.
        """
        states = self._on_host(self._scorer.embed_states(hidden))
        pairs = self.embed([candidate for each in rivals for candidate in each])
        counts = [len(each) for each in rivals]
        flat = (pairs.reshape(-1, states.shape[1]) * states.repeat(counts, 0)).sum(1)
        return [row.tolist() for row in np.split(flat, np.cumsum(counts)[:-1])]

    def draw(self, scores: Sequence[float], top_k: int, rng: random.Random) -> int:
        """Return the index of one of the k best, by softmax at the Evaluator's temperature."""
        # In list order, so that rounding that swaps two ranks does not change the draw.
        best = sorted(sorted(range(len(scores)), key=lambda index: -scores[index])[:top_k])
        temperature, top = self._temperature, max(scores)
        return rng.choices(best, [math.exp((scores[i] - top) / temperature) for i in best])[0]

    @cached_property
    def _temperature(self) -> float:
        return self._scorer.temperature.item()

    @property
    def _number(self) -> type[np.floating]:
        return np.float64 if self._scorer.log_scale.dtype == torch.float64 else np.float32

    def _on_host(self, rows: Tensor) -> NDArray[np.floating]:
        return rows.to("cpu", self._scorer.log_scale.dtype).numpy()

    @torch.no_grad()
    def _embed(self, pairs: list[Pair]) -> list[bytes]:
        rows = self._on_host(self._scorer.embed_pairs(pairs, remember=self._is_learning))
        return [row.tobytes() for row in rows]


_ABOUT_GOAL = 3  # of a budget, the questions that are kept for an answerer that knows the goal
_MOST_ABOUT_GOAL = 10  # so that an episode without a budget ends


def _says_something(answer: Answer | None) -> bool:
    return bool(answer and answer.text and answer.understood)


@dataclass
class AskingHistory:
    """One episode's confusion and questions so far."""

    episode: EpisodeState
    questions: QuestionLog  # those put to the answerer, counted as the rollout does
    consultations: list[Consultation] = field(default_factory=list)
    trace: Trace = field(default_factory=dict)
    confusion: Confusion = field(default_factory=dict)  # at the present step
    intended: Move | Fault | None = None  # what the Actioner would do there, unasked
    told: list[tuple[int, bool]] = field(default_factory=list)  # see `Questioner.about_goal`
    last_asked: tuple[int, int] | None = None  # for the Actioner: the step and the tracker's turn
    _settled: set[Hashable] = field(default_factory=set)

    @property
    def latest(self) -> Consultation:
        return self.consultations[-1]

    @property
    def is_new_subgoal(self) -> bool:
        """Whether nothing has been asked about the current sub-goal."""
        return self.last_asked is None or self.last_asked[1] != self.episode.tracker.turn

    def note(self, confusion: Confusion, intended: Move | Fault) -> None:
        """Begin a step."""
        self.confusion, self.intended = confusion, intended
        for figure, value in confusion.items():
            self.trace.setdefault(figure, []).append(round(value, 3))

    def open(self, candidates: list[Candidate]) -> Consultation:
        """Begin a consultation at the present step."""
        self.consultations.append(Consultation(self.episode.step, self.confusion, candidates))
        return self.latest

    def put(self, chosen: Candidate | None) -> Inquiry:
        """Return the inquiry for the open consultation's choice, which is empty if none is due."""
        self.latest.chosen = chosen
        if chosen:
            self._settled.add(self._key(chosen.question))
        return Inquiry(open_questions([chosen] if chosen else []), preview=False)

    def has_settled(self, question: Question) -> bool:
        """Return whether it was asked, and its answer cannot have changed since."""
        return self._key(question) in self._settled

    def _key(self, question: Question) -> Hashable:
        view = self.episode.view.view_id if kind_of(question).goes_stale else None
        return question, self.episode.tracker.turn, view


@dataclass(frozen=True)
class Questioner:
    """Keeps to the budget, proposes candidates, draws one, and passes answers to the Planner.

    Args:
        planner: The executor's.
        proposer: Makes the candidates.
        ranker: Scores them with the QA Evaluator. None if the choice is random.
        config: The rules of asking.
        answerer_knows_goal: Whether it is of any use to ask what to do.
        answerer_sees_room: Whether the answerer is silent only about what the room lacks. That is
            true of the scene, but not of a person who skips a question.
    """

    planner: TypedPlanner
    proposer: Proposer
    ranker: Ranker | OutsideEvaluator | None
    config: PaperConfig
    answerer_knows_goal: bool
    answerer_sees_room: bool

    def prepare(self, briefings: Sequence[Briefing]) -> None:
        """Work ahead for queued episodes: the text models are far faster on a batch."""
        plans = zip(briefings, self.planner.typed_plans(briefings), strict=True)
        topics = [
            t for past, plan in plans for t in Topic.along(past, plan, bool(self.config.track))
        ]
        pairs = [c for each in self.proposer.candidates(topics) for c in each if c.answer]
        if isinstance(self.ranker, Ranker) and not self.config.ask_first:
            self.ranker.embed(pairs)

    def about_goal(self, history: AskingHistory) -> Question | None:
        """Return what to ask if the first plan is likely wrong, or a plan has run out.

        `history.told` has the step of each such question, and whether it was answered. One who did
        not answer is not asked again, and nor is one whose answer left nothing to do.
        """
        tracker, told = history.episode.tracker, history.told
        if not (self._may_ask_about_goal(history) and history.questions.left):
            return None
        if told and told[-1][0] == history.episode.step:
            return None
        if history.episode.step:
            return None if tracker.current else MISSING.question()
        is_in_doubt = (
            not tracker.current or self.planner.doubt(tracker.past) > self.config.plan_doubt
        )
        return WHAT_NEXT.question() if is_in_doubt else None

    def checks_move(self, history: AskingHistory) -> bool:
        """Return whether the Actioner is about to leave its plan, and so should ask first.

        A Stop with a sub-goal left, or an interaction other than that sub-goal, is hard to take
        back, and is often made with little confusion. A user's own measure decides alone.
        """
        move, current = history.intended, history.episode.tracker.current
        if not (self.config.track and current and isinstance(move, Move)):
            return False
        is_straying = move.action not in MOTIONS and (move.action, move.object_class) != current
        return is_straying and self.config.ask != "start" and not self.config.confusion

    def may_ask(self, history: AskingHistory) -> bool:
        """Return whether the gap between questions allows one at this step."""
        last = history.last_asked
        return last is None or history.episode.step - last[0] >= self.config.gap

    def has_waited(self, history: AskingHistory) -> bool:
        """Return whether confusion counts yet. Without a tracker, the episode is one search."""
        episode = history.episode
        return (episode.tracker.steps if self.config.track else episode.step) >= self.config.wait

    def candidates(self, histories: Sequence[AskingHistory]) -> list[list[Candidate]]:
        """Return what each of these episodes could ask now. The Planner's answers are free."""
        episodes, track = [history.episode for history in histories], bool(self.config.track)
        topics = [Topic.now(episode.briefing, episode.tracker, track) for episode in episodes]
        return [
            [
                self._tampered(candidate)
                for candidate in candidates
                if (candidate.answer or self._may_consult(history))
                and (self.config.repeat or not history.has_settled(candidate.question))
            ]
            for history, candidates in zip(histories, self.proposer.candidates(topics), strict=True)
        ]

    def scores(self, hidden: Tensor, rivals: Sequence[Sequence[Candidate]]) -> list[list[float]]:
        """Score each episode's candidates against its hidden state, (episodes, width)."""
        if self.ranker is None:
            return [[0.0] * len(each) for each in rivals]
        if self.config.ask_first:  # not even the Planner's own answers count
            rivals = [[Candidate(c.question) for c in each] for each in rivals]
        return self.ranker.scores(hidden, rivals)

    def draw(self, history: AskingHistory, scores: Sequence[float]) -> int:
        """Return the index of the candidate to ask."""
        episode = history.episode
        rng = keyed_random(self.config.seed, episode.briefing.episode_id, episode.step, "pair")
        if self.ranker is None:
            return rng.randrange(len(scores))
        if isinstance(self.ranker, OutsideEvaluator):  # its scores have no temperature to draw by
            return scores.index(max(scores))
        return self.ranker.draw(scores, self.config.top_k, rng)

    def shows_absence(self, pair: Candidate) -> bool:
        """Return whether getting no answer to this means that the room lacks its object."""
        is_telling = self.config.track and self.answerer_sees_room and not pair.answer
        return bool(is_telling and kind_of(pair.question).silence_means_absent)

    def is_worth_trying(self, pair: Candidate) -> bool:
        """Return whether the Actioner hears a pair. A blank reply is none, unless all are kept."""
        return pair.answer is not None and (
            _says_something(pair.answer) or self.config.keep == "all"
        )

    def changes_plan(self, history: AskingHistory, pair: Candidate) -> bool:
        """Take in a finished consultation, and return whether it was one for the Planner."""
        question, answer, episode = pair.question, pair.answer, history.episode
        if kind_of(question).is_about_goal:
            history.told.append((episode.step, _says_something(answer)))
            if answer and _says_something(answer):
                episode.tracker.tell(question.text, answer.text)
                history.latest.kept = True
            return True
        if self.shows_absence(pair) and question.object:
            episode.tracker.give_up(question.object)
            return True
        history.last_asked = episode.step, episode.tracker.turn
        return False

    def _may_ask_about_goal(self, history: AskingHistory) -> bool:
        told, tracker = history.told, history.episode.tracker
        is_ended = bool(told) and (not told[-1][1] or tracker.is_end_confirmed)
        is_open = len(told) < _MOST_ABOUT_GOAL and not is_ended
        return bool(self.config.track and self.answerer_knows_goal and is_open)

    def _may_consult(self, history: AskingHistory) -> bool:
        reserved = max(0, _ABOUT_GOAL - len(history.told)) * self._may_ask_about_goal(history)
        return self.config.qa != "planner" and history.questions.left > reserved

    def _tampered(self, candidate: Candidate) -> Candidate:
        """The control with blank answers must blank the Planner's too."""
        is_blanked = self.config.tamper == "blank" and candidate.answer
        return Candidate(candidate.question, Answer("", "planner")) if is_blanked else candidate
