"""The Questioner of Algorithm 1: what may be asked now, which of it is, and what came of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from torch import Tensor

from elba_pl.agent.asking.config import QuestionerConfig
from elba_pl.agent.confusion import Confusion
from elba_pl.contracts.agent import Consultation, Trace
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import Absence, Candidate, Question, Reading
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import ends_task
from elba_pl.language.questions import doubt_questions, kind_of, read_answer
from elba_pl.paper_agent.executor import EpisodeState
from elba_pl.paper_agent.proposer import Proposer
from elba_pl.paper_agent.ranker import Ranker
from elba_pl.storage.draws import keyed_random


@dataclass
class AskingHistory:
    """One episode's confusion and questions so far."""

    episode: EpisodeState
    consultations: list[Consultation] = field(default_factory=list)
    views: list[int] = field(default_factory=list)  # at each consultation
    consulted: int = 0  # questions put to the answerer
    trace: Trace = field(default_factory=dict)
    plan: Plan | None = None  # the Planner's, once questions have been made from it

    def note(self, confusion: Confusion) -> None:
        """Add the present step's confusion to the trace."""
        for figure, value in confusion.items():
            self.trace.setdefault(figure, []).append(round(value, 3))

    def open(self, confusion: Confusion, candidates: list[Candidate]) -> None:
        """Begin a consultation at the present step."""
        self.consultations.append(Consultation(self.episode.step, confusion, candidates))
        self.views.append(self.episode.view_id)

    def has_settled(self, question: Question) -> bool:
        """Return whether it was asked, and its answer cannot have changed since."""
        for past, view in zip(self.consultations, self.views, strict=True):
            if past.chosen and past.chosen.question == question:
                is_stale = kind_of(question).goes_stale and view != self.episode.view_id
                if past.chosen.answer is None or not is_stale:
                    return True
        return False

    @property
    def latest(self) -> Consultation:
        return self.consultations[-1]

    @property
    def instructions(self) -> list[str]:
        """The replies to questions about what to do; empty strings where none came."""
        pairs = (each.chosen for each in self.consultations if each.chosen)
        return [p.answer.text if p.answer else "" for p in pairs if kind_of(p.question).instructs]


@dataclass(frozen=True)
class Questioner:
    """Keeps to the budget, proposes candidates, draws one, and reads its answer.

    Args:
        proposer: Makes the candidates.
        ranker: Scores them with the QA Evaluator.
        config: The rules of asking.
        seed: Seed of the draw among the best candidates.
        answerer_knows_goal: Whether it is of any use to ask what to do.
        answerer_sees_room: Whether the answerer is silent only about what the room lacks. That is
            true of the scene, but not of a person who skips a question.
    """

    proposer: Proposer
    ranker: Ranker
    config: QuestionerConfig
    seed: int
    answerer_knows_goal: bool
    answerer_sees_room: bool

    def prepare(self, briefings: Sequence[Briefing]) -> None:
        """Work ahead for queued episodes: the text models are far faster on a batch."""
        if not self.config.track:
            proposals = self.proposer.candidates(briefings)
            self.ranker.embed([c for each in proposals for c in each if c.answer is not None])

    def may_ask(self, history: AskingHistory) -> bool:
        """Return whether the budget, and the gap between questions, allow one at this step."""
        budget, episode = self.config.budget, history.episode
        budget_left = math.inf if budget is None else budget - history.consulted
        if self.doubts_plan(history):
            return budget_left > 0
        if episode.is_out_of_plan:
            return False
        if history.consultations and episode.step - history.latest.step < self.config.gap:
            return False
        reserved = 1 if self._awaits_instruction(history) else 0
        return budget_left > reserved

    def has_waited(self, history: AskingHistory) -> bool:
        """Return whether confusion counts yet. Most searches begin confused, and end unaided."""
        return history.episode.search_steps >= self.config.wait

    def doubts_plan(self, history: AskingHistory) -> bool:
        """Return whether the plan is likely wrong, or ended without the Commander saying so."""
        episode = history.episode
        if not self.answerer_knows_goal or episode.doubt is None:
            return False
        told = history.instructions
        if not all(told):  # one who did not answer is not asked again
            return False
        if episode.is_out_of_plan:
            return not episode.is_end_confirmed
        return not told and episode.doubt > self.config.plan_doubt

    def candidates(self, histories: Sequence[AskingHistory]) -> list[list[Candidate]]:
        """Return what each of these episodes could ask now."""
        propose = self._about_searches if self.config.track else self._about_plans
        return [
            list(map(Candidate, doubt_questions()))
            if self.doubts_plan(history)
            else [c for c in each if self.config.repeat or not history.has_settled(c.question)]
            for history, each in zip(histories, propose(histories), strict=True)
        ]

    def scores(self, hidden: Tensor, rivals: Sequence[Sequence[Candidate]]) -> list[list[float]]:
        """Score each episode's candidates.

        Args:
            hidden: The Actioner's hidden states, (episodes, width).
            rivals: The candidates of each episode.
        """
        if self.config.choice == "random":
            return [[0.0] * len(each) for each in rivals]
        if self.config.ask_first:  # not even the Planner's own answers count
            rivals = [[Candidate(c.question) for c in each] for each in rivals]
        return self.ranker.scores(hidden, rivals)

    def draw(self, history: AskingHistory, scores: Sequence[float]) -> int:
        """Return the index of the candidate to ask."""
        episode = history.episode
        rng = keyed_random(self.seed, episode.briefing.episode_id, episode.step, "pair")
        top_k = len(scores) if self.config.choice == "random" else self.config.top_k
        return self.ranker.draw(scores, top_k, rng)

    def read(self, consultation: Consultation) -> Reading | None:
        """Return what a finished consultation means for the executor, if anything."""
        if consultation.chosen is None:
            return None
        question, answer = consultation.chosen.question, consultation.chosen.answer
        if answer is not None:
            return read_answer(question, answer.text) if consultation.kept else None
        is_telling = self.config.track and self.answerer_sees_room
        if is_telling and kind_of(question).silence_means_absent and question.object:
            return Absence(question.object)
        return None

    def _awaits_instruction(self, history: AskingHistory) -> bool:
        """Return whether the budget's last question is kept for the rest of the plan."""
        if not self.answerer_knows_goal:
            return False
        told = history.instructions
        return not told or (bool(told[-1]) and not ends_task(told[-1]))

    def _about_plans(self, histories: Sequence[AskingHistory]) -> list[list[Candidate]]:
        proposals = self.proposer.propose([history.episode.briefing for history in histories])
        for history, proposal in zip(histories, proposals, strict=True):
            history.plan = proposal.plan
        return [proposal.candidates for proposal in proposals]

    def _about_searches(self, histories: Sequence[AskingHistory]) -> list[list[Candidate]]:
        searches = [history.episode.search for history in histories]
        found = iter(self.proposer.about([search for search in searches if search]))
        return [next(found) if search else [] for search in searches]
