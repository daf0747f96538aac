"""The Questioner of Algorithm 1: what may be asked now, and which of it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from torch import Tensor

from elba_pl.agent.asking.proposer import Proposer, Search
from elba_pl.agent.asking.ranker import Ranker
from elba_pl.agent.confusion import Confusion
from elba_pl.agent.executors.et import Episode
from elba_pl.agent.executors.stream_episode import Errand
from elba_pl.contracts.agent import Consultation, Trace
from elba_pl.contracts.plans import ALL_DONE, subgoal_texts
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import PLAN_QUESTION, Candidate, Question
from elba_pl.contracts.timeline import Briefing
from elba_pl.storage.draws import keyed_random


@dataclass(frozen=True)
class Manners:
    """Our steps beyond the paper, which the defaults leave out. `elba eval` describes each."""

    ask_first: bool = False
    budget: int | None = None
    gap: int = 1
    wait: int = 0
    track: bool = False
    repeat: bool = True
    keep_all: bool = False
    random_choice: bool = False
    plan_doubt: float | None = None  # None if the answerer does not know the goal
    silence_means_missing: bool = False  # true of the scene, but not of a person who skips


@dataclass
class Conversation:
    """The questions of one episode."""

    episode: Episode | Errand
    log: list[Consultation] = field(default_factory=list)
    views: list[int] = field(default_factory=list)  # at each consultation
    consulted: int = 0
    trace: Trace = field(default_factory=dict)
    plan: Plan | None = None  # the Planner's, once questions have been made from it

    def note(self, confusion: Confusion) -> None:
        for figure, value in confusion.items():
            self.trace.setdefault(figure, []).append(round(value, 3))

    def open(self, consultation: Consultation) -> None:
        self.log.append(consultation)
        self.views.append(self.episode.view_id)

    def has_settled(self, question: Question) -> bool:
        """Whether it was asked, and its answer cannot have changed since."""
        return any(
            (chosen := past.chosen)
            and chosen.question == question
            and (
                chosen.answer is None
                or question.kind not in ("location", "direction")
                or view == self.episode.view_id
            )
            for past, view in zip(self.log, self.views, strict=True)
        )

    @property
    def instructions(self) -> list[str]:
        """The replies to questions about the plan; empty strings where none came."""
        pairs = (c.chosen for c in self.log if c.chosen and c.chosen.question == PLAN_QUESTION)
        return [pair.answer.text if pair.answer else "" for pair in pairs]


@dataclass(frozen=True)
class Questioner:
    proposer: Proposer
    ranker: Ranker
    top_k: int
    seed: int
    manners: Manners = Manners()

    def prepare(self, briefings: Sequence[Briefing]) -> None:
        """Work ahead for queued episodes: the text models are far faster on a batch."""
        if not self.manners.track:
            proposals = self.proposer.candidates(briefings)
            self.ranker.embed([c for each in proposals for c in each if c.answer is not None])

    def may_ask(self, talk: Conversation) -> bool:
        budget, episode = self.manners.budget, talk.episode
        left = float("inf") if budget is None else budget - talk.consulted
        if self.doubts_plan(talk):
            return left > 0
        if isinstance(episode, Errand) and episode.tracker.current is None:
            return False
        is_too_soon = talk.log and episode.step - talk.log[-1].step < self.manners.gap
        return not is_too_soon and left > self._awaits_instruction(talk)

    def has_waited(self, talk: Conversation) -> bool:
        """Whether confusion counts yet. Most searches begin confused, and soon end unaided."""
        return talk.episode.search_steps >= self.manners.wait

    def doubts_plan(self, talk: Conversation) -> bool:
        """Whether the plan is likely wrong, or has ended without the Commander saying so."""
        errand, threshold = talk.episode, self.manners.plan_doubt
        if threshold is None or not isinstance(errand, Errand) or not all(talk.instructions):
            return False
        if errand.tracker.current is None:
            return errand.is_unconfirmed
        return not talk.instructions and errand.doubt > threshold

    def means_missing(self, question: Question) -> bool:
        """Whether no answer to it shows that the room lacks its object."""
        return self.manners.silence_means_missing and question.kind in ("location", "direction")

    def candidates(self, talks: Sequence[Conversation]) -> list[list[Candidate]]:
        if self.manners.track:
            proposals = self._about_current(talks)
        else:
            made = self.proposer.propose([talk.episode.briefing for talk in talks])
            for talk, proposal in zip(talks, made, strict=True):
                talk.plan = proposal.plan
            proposals = [proposal.candidates for proposal in made]
        return [
            [Candidate(PLAN_QUESTION)]
            if self.doubts_plan(talk)
            else [c for c in each if self.manners.repeat or not talk.has_settled(c.question)]
            for talk, each in zip(talks, proposals, strict=True)
        ]

    def scores(self, hidden: Tensor, rivals: Sequence[Sequence[Candidate]]) -> list[list[float]]:
        if self.manners.random_choice:
            return [[0.0] * len(each) for each in rivals]
        if self.manners.ask_first:  # not even the Planner's own answers count
            rivals = [[Candidate(c.question) for c in each] for each in rivals]
        return self.ranker.scores(hidden, rivals)

    def draw(self, talk: Conversation, scores: Sequence[float]) -> int:
        rng = keyed_random(self.seed, talk.episode.briefing.episode_id, talk.episode.step, "pair")
        top_k = len(scores) if self.manners.random_choice else self.top_k
        return self.ranker.draw(scores, top_k, rng)

    def _awaits_instruction(self, talk: Conversation) -> bool:
        """Whether the budget's last question is kept for the rest of the plan."""
        told = talk.instructions
        is_open = not told or bool(told[-1]) and not told[-1].endswith(ALL_DONE)
        return self.manners.plan_doubt is not None and is_open

    def _about_current(self, talks: Sequence[Conversation]) -> list[list[Candidate]]:
        searches = {}
        for row, errand in enumerate(talk.episode for talk in talks):
            assert isinstance(errand, Errand), "only an agent with a plan can track it"
            if (tracker := errand.tracker).sought is not None:
                subgoal = subgoal_texts(tracker.remaining[:1], tracker.held)
                searches[row] = Search(errand.briefing, tracker.sought, subgoal)
        found = dict(zip(searches, self.proposer.about(list(searches.values())), strict=True))
        return [found.get(row, []) for row in range(len(talks))]
