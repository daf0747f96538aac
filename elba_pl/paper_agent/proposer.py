"""What could be asked in an episode: plan, then candidates."""

from collections.abc import Sequence
from typing import NamedTuple

from elba_pl.agent.asking.config import ProposerConfig
from elba_pl.contracts.questioner import Plan, Planner, QuestionGenerator
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.questions import (
    GENERATED,
    search_questions,
)
from elba_pl.paper_agent.executor import Search
from elba_pl.paper_agent.generator.candidates import CandidateExtractor
from elba_pl.paper_agent.generator.fit import answer_fits
from elba_pl.storage.memo import Memo

_REMEMBERED = 4096  # episodes; more than a batch, and the networks have memos of their own


class Proposal(NamedTuple):
    plan: Plan
    candidates: list[Candidate]


class Proposer:
    """Makes candidate questions, from the table of kinds and with the QA Generator.

    Kept pairs do not reach the Planner or the Generator, so each briefing is worked once.

    Args:
        planner: Gives the plans that questions are about.
        extractor: Finds the objects and the candidate answers in a plan.
        generator: Words a question for each such answer. None if only templates are asked.
        config: Which candidates are wanted.
        remembers: False works every briefing anew, as a baseline for speed.
    """

    def __init__(
        self,
        planner: Planner,
        extractor: CandidateExtractor,
        generator: QuestionGenerator | None,
        config: ProposerConfig,
        remembers: bool = True,
    ) -> None:
        self._planner = planner
        self._extractor = extractor
        self._generator = generator
        self._use_templates = config.qa != "generated"
        self._drops_misfits = config.fit_filter
        capacity = _REMEMBERED * remembers
        self._proposals: Memo[Proposal] = Memo("candidates", capacity=capacity)
        self._about: Memo[list[Candidate]] = Memo("candidates", capacity=capacity)

    def candidates(self, briefings: Sequence[Briefing]) -> list[list[Candidate]]:
        """Return the candidates about each episode's whole plan."""
        return [proposal.candidates for proposal in self.propose(briefings)]

    def propose(self, briefings: Sequence[Briefing]) -> list[Proposal]:
        """Plan each episode, and make questions about the whole plan, as the paper does."""

        def work_out(new: list[Briefing]) -> list[Proposal]:
            plans = self._planner.plan(new)
            return [
                Proposal(
                    plan, (self._extractor.templates(plan) if self._use_templates else []) + own
                )
                for plan, own in zip(plans, self._generated(new, plans), strict=True)
            ]

        return self._proposals.map(
            work_out, briefings, lambda b: (b.episode_id, b.dialogue, b.actions)
        )

    def about(self, searches: Sequence[Search]) -> list[list[Candidate]]:
        """Return for each search the candidates about its object and its sub-goal."""
        generated = self._about.map(
            lambda new: self._generated([s.briefing for s in new], [s.subgoal for s in new]),
            searches,
            lambda s: (s.briefing.episode_id, s.briefing.dialogue, s.subgoal),
        )
        return [
            [*map(Candidate, search_questions(search.sought) if self._use_templates else []), *own]
            for search, own in zip(searches, generated, strict=True)
        ]

    def _generated(self, briefings: list[Briefing], plans: list[Plan]) -> list[list[Candidate]]:
        proposals: list[list[Candidate]] = [[] for _ in plans]
        if self._generator is not None:
            wanted = [(i, a) for i, plan in enumerate(plans) for a in self._extractor.answers(plan)]
            texts = self._generator.generate([(briefings[i], answer.text) for i, answer in wanted])
            for (index, answer), text in zip(wanted, texts, strict=True):
                if not self._drops_misfits or answer_fits(text, answer.text):
                    proposals[index].append(GENERATED.pair(text, answer))
        return proposals
