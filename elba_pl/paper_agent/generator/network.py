"""Answer-aware question generation (Eq. 10)."""

from collections.abc import Sequence

from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.learning.t5 import TextToText


class T5QuestionGenerator(TextToText):
    """Uses the prompt of the SQuAD question-generation T5, which starts its output `question:`."""

    def source(self, dialogue: Sequence[Utterance], answer: str) -> str:
        return f"answer: {answer} context: {self.recent(dialogue)}"

    def generate(self, requests: Sequence[tuple[Briefing, str]]) -> list[str]:
        sources = [self.source(briefing.dialogue, answer) for briefing, answer in requests]
        return [text.removeprefix("question:").strip() for text in self.complete(sources)]
