"""What could be asked in an episode: plan, then candidates."""

from collections.abc import Sequence

from elba_pl.contracts.questioner import Plan, Planner, QuestionGenerator
from elba_pl.contracts.questions import Answer, Candidate, Question, scene_questions
from elba_pl.contracts.timeline import Briefing
from elba_pl.qa_generator.candidates import CandidateExtractor
from elba_pl.qa_generator.fit import answer_fits


class RememberingGenerator:
    """Lets the rows of a table, and the sub-goals of a plan, share generated questions."""

    def __init__(self, generator: QuestionGenerator) -> None:
        self._generator = generator
        self._known: dict[object, str] = {}

    def generate(self, requests: Sequence[tuple[Briefing, str]]) -> list[str]:
        keys = [(briefing.dialogue, answer) for briefing, answer in requests]
        new = {
            key: each for key, each in zip(keys, requests, strict=True) if key not in self._known
        }
        self._known.update(zip(new, self._generator.generate(list(new.values())), strict=True))
        return [self._known[key] for key in keys]


class Proposer:
    """Kept pairs do not reach the Planner or the Generator, so each briefing is worked once."""

    def __init__(
        self,
        planner: Planner,
        extractor: CandidateExtractor,
        generator: QuestionGenerator | None,
        use_templates: bool,
        drops_misfits: bool = False,
    ) -> None:
        self._planner = planner
        self._extractor = extractor
        self._generator = generator
        self._use_templates = use_templates
        self._drops_misfits = drops_misfits
        self._known: dict[object, list[Candidate]] = {}

    def candidates(self, briefings: Sequence[Briefing]) -> list[list[Candidate]]:
        """The paper's: questions about the whole plan."""
        keys = [(b.episode_id, b.dialogue, b.actions) for b in briefings]
        new = {key: b for key, b in zip(keys, briefings, strict=True) if key not in self._known}
        if new:
            pasts = list(new.values())
            plans = self._planner.plan(pasts)
            for key, plan, generated in zip(new, plans, self._generated(pasts, plans), strict=True):
                templates = self._extractor.templates(plan) if self._use_templates else []
                self._known[key] = templates + generated
        return [self._known[key] for key in keys]

    def about(self, briefing: Briefing, sought: str, subgoal: Plan) -> list[Candidate]:
        """Questions about one sub-goal, and the object that is being looked for."""
        if (key := (briefing.episode_id, briefing.dialogue, subgoal)) not in self._known:
            (self._known[key],) = self._generated([briefing], [subgoal])
        templates = scene_questions(sought) if self._use_templates else []
        return [*map(Candidate, templates), *self._known[key]]

    def _generated(self, briefings: list[Briefing], plans: list[Plan]) -> list[list[Candidate]]:
        proposals: list[list[Candidate]] = [[] for _ in plans]
        if self._generator is not None:
            wanted = [(i, a) for i, plan in enumerate(plans) for a in self._extractor.answers(plan)]
            texts = self._generator.generate([(briefings[i], answer.text) for i, answer in wanted])
            for (index, answer), text in zip(wanted, texts, strict=True):
                if not self._drops_misfits or answer_fits(text, answer.text):
                    question = Question("generated", text, answer.object)
                    proposals[index].append(Candidate(question, Answer(answer.text, "planner")))
        return proposals
