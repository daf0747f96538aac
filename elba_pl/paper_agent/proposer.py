"""What could be asked about a plan: the templates, and the QA Generator's questions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from elba_pl.contracts.plans import Interaction, held_after, held_in
from elba_pl.contracts.questioner import Plan, QuestionGenerator, TypedPlan
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import subgoal_text
from elba_pl.language.questions import GENERATED, Phrase, plan_candidates
from elba_pl.paper_agent.generator.fit import answer_fits
from elba_pl.paper_agent.generator.network import CandidateExtractor
from elba_pl.paper_agent.tracker import Tracker, sought_in
from elba_pl.storage.memo import Memo

_REMEMBERED = 4096  # topics; more than a batch has, and the networks have memos of their own


class Topic(NamedTuple):
    """What questions are made from."""

    briefing: Briefing  # as the episode began
    plan: Plan  # the sub-goals that are asked about
    tracked: tuple[Phrase, ...] | None = None  # the current and the next, if they are known

    @classmethod
    def now(cls, briefing: Briefing, tracker: Tracker, track: bool) -> "Topic":
        if track:
            return cls._current(briefing, tracker.remaining, tracker.held)
        return cls(briefing, tracker.plans[0][1])

    @classmethod
    def along(cls, briefing: Briefing, plan: TypedPlan, track: bool) -> Iterator["Topic"]:
        """Yield the topics of an episode that goes as it was first planned."""
        if not track:
            yield cls(briefing, plan.words)
        for done in range(len(plan.interactions) if track else 0):
            held = held_after(plan.interactions[:done], held_in(briefing))
            yield cls._current(briefing, plan.interactions[done:], held)

    @classmethod
    def _current(cls, briefing: Briefing, rest: Sequence[Interaction], held: str | None) -> "Topic":
        current = Phrase(subgoal_text(rest, held), sought_in(rest))
        if not rest:
            return cls(briefing, (), (current,))
        following = Phrase(subgoal_text(rest, held, 1), sought_in(rest[1:]))
        return cls(briefing, (current.text,), (current, following))


class Proposer:
    """Makes candidate questions. Kept pairs do not reach the Generator, so a topic is worked once.

    Args:
        extractor: Finds the objects and the candidate answers in a plan.
        generator: Words a question for each such answer. None if only templates are asked.
        has_templates: False for the Generator's questions alone.
        drops_misfits: Whether to drop generated questions that their answer does not fit.
        remembers: False works every topic anew, as a baseline for speed.
    """

    def __init__(
        self,
        extractor: CandidateExtractor,
        generator: QuestionGenerator | None,
        has_templates: bool = True,
        drops_misfits: bool = False,
        remembers: bool = True,
    ) -> None:
        self._extractor, self._generator = extractor, generator
        self._has_templates, self._drops_misfits = has_templates, drops_misfits
        self._memo: Memo[list[Candidate]] = Memo("candidates", capacity=_REMEMBERED * remembers)

    def candidates(self, topics: Sequence[Topic]) -> list[list[Candidate]]:
        """Return each topic's candidates. Those that the plan answers have their answers."""
        return self._memo.map(self._work_out, topics, lambda t: (t.briefing.dialogue, *t[1:]))

    def _work_out(self, topics: list[Topic]) -> list[list[Candidate]]:
        proposals = [self._templates(topic) if self._has_templates else [] for topic in topics]
        if self._generator is None:
            return proposals
        wanted = [(i, a) for i, t in enumerate(topics) for a in self._extractor.answers(t.plan)]
        texts = self._generator.generate([(topics[i].briefing, a.text) for i, a in wanted])
        for (index, answer), text in zip(wanted, texts, strict=True):
            if not self._drops_misfits or answer_fits(text, answer.text):
                proposals[index].append(GENERATED.pair(text, answer))
        return proposals

    def _templates(self, topic: Topic) -> list[Candidate]:
        if topic.tracked is None:
            return self._extractor.templates(topic.plan)
        return plan_candidates(filter(None, [topic.tracked[0].object]), topic.tracked)
