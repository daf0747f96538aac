"""What could be asked in an episode: plan, then candidates."""

from collections.abc import Sequence

from elba_pl.contracts.questioner import Planner, QuestionGenerator
from elba_pl.contracts.questions import Answer, Candidate, Question
from elba_pl.contracts.timeline import Briefing
from elba_pl.qa_generator.candidates import CandidateExtractor


class Proposer:
    """Kept pairs do not reach the Planner or the Generator, so each briefing is worked once."""

    def __init__(
        self,
        planner: Planner,
        extractor: CandidateExtractor,
        generator: QuestionGenerator | None,
        use_templates: bool,
    ) -> None:
        self._planner = planner
        self._extractor = extractor
        self._generator = generator
        self._use_templates = use_templates
        self._known: dict[object, list[Candidate]] = {}

    def candidates(self, briefings: Sequence[Briefing]) -> list[list[Candidate]]:
        keys = [(b.episode_id, b.dialogue, b.actions) for b in briefings]
        new = {key: b for key, b in zip(keys, briefings, strict=True) if key not in self._known}
        if new:
            self._known.update(zip(new, self._propose(list(new.values())), strict=True))
        return [self._known[key] for key in keys]

    def _propose(self, briefings: list[Briefing]) -> list[list[Candidate]]:
        plans = self._planner.plan(briefings)
        proposals = [self._extractor.templates(p) if self._use_templates else [] for p in plans]
        if self._generator is not None:
            wanted = [(i, a) for i, plan in enumerate(plans) for a in self._extractor.answers(plan)]
            texts = self._generator.generate([(briefings[i], answer.text) for i, answer in wanted])
            for (index, answer), text in zip(wanted, texts, strict=True):
                question = Question("generated", text, answer.object)
                proposals[index].append(Candidate(question, Answer(answer.text, "planner")))
        return proposals
