"""From a plan to candidate answers, and answer-aware question generation (Eq. 10)."""

from collections.abc import Sequence

import spacy
from spacy.matcher import PhraseMatcher
from spacy.util import filter_spans

from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.language.questions import Phrase, plan_candidates
from elba_pl.learning.t5 import TextToText
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.lexicon import OBJECT_CLASSES, words


class T5QuestionGenerator(TextToText):
    """Uses the prompt of the SQuAD question-generation T5, which starts its output `question:`."""

    def source(self, dialogue: Sequence[Utterance], answer: str) -> str:
        return f"answer: {answer} context: {self.recent(dialogue)}"

    def generate(self, requests: Sequence[tuple[Briefing, str]]) -> list[str]:
        sources = [self.source(briefing.dialogue, answer) for briefing, answer in requests]
        return [text.removeprefix("question:").strip() for text in self.complete(sources)]


_ARTICLES = frozenset({"a", "an", "the"})


class CandidateExtractor:
    """Finds nouns by matching the object lexicon, or with a named spaCy pipeline's tagger.

    The lexicon is the default because taggers take "pickup", "slice" and "place" for nouns.
    """

    def __init__(self, pipeline: str | None = None) -> None:
        try:
            self._nlp = spacy.load(pipeline) if pipeline else spacy.blank("en")
        except OSError as error:
            raise ElbaError(
                f"spaCy has no pipeline {pipeline!r}. Run `python -m spacy download {pipeline}`, "
                "or leave --spacy-pipeline out."
            ) from error
        self._tags_nouns = bool(pipeline)
        self._matcher = PhraseMatcher(self._nlp.vocab, attr="LOWER")
        for name in OBJECT_CLASSES[1:]:
            spellings = {words(name), name.lower()}
            self._matcher.add(name, [self._nlp.make_doc(spelling) for spelling in spellings])

    def objects(self, text: str) -> list[str]:
        """The object classes that a text names, in order. The longest name wins."""
        spans = filter_spans(self._matcher(self._nlp.make_doc(text), as_spans=True))
        return [span.label_ for span in spans]

    def answers(self, plan: Plan) -> list[Phrase]:
        """Each sub-goal's nouns and then the sub-goal itself, without repeats."""
        phrases = []
        for goal in plan:
            if self._tags_nouns:
                nouns = [token.lower_ for token in self._nlp(goal) if token.pos_ == "NOUN"]
            else:
                nouns = [words(name) for name in self.objects(goal)]
            bare = " ".join(word for word in goal.lower().split() if word not in _ARTICLES)
            phrases += [Phrase(text, self._target(text)) for text in (*nouns, bare)]
        return list(dict.fromkeys(phrases))

    def templates(self, plan: Plan) -> list[Candidate]:
        """Table 1's questions. The plan answers those on sub-goals; the rest need the room."""
        objects = dict.fromkeys(name for goal in plan for name in self.objects(goal))
        return plan_candidates(objects, [Phrase(goal, self._target(goal)) for goal in plan])

    def _target(self, text: str) -> str | None:
        """The last object named: in "place mug on desk", the one to act on."""
        return next(reversed(self.objects(text)), None)
