"""The QA Generator's examples, which are the Drivers' own questions, and its LightningModule."""

from collections import Counter
from typing import Any, NamedTuple

from elba_pl.contracts.timeline import Utterance
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.exchanges import Exchange
from elba_pl.learning.data import ExampleData
from elba_pl.learning.module import as_config
from elba_pl.learning.t5 import T5Module
from elba_pl.paper_agent.generator.config import GeneratorConfig
from elba_pl.paper_agent.generator.network import CandidateExtractor, T5QuestionGenerator
from elba_pl.teach.lexicon import words


class QuestionExample(NamedTuple):
    dialogue: tuple[Utterance, ...]
    answer: str
    question: str


class GeneratorData(ExampleData[QuestionExample]):
    def __init__(self, corpus: Corpus, config: GeneratorConfig) -> None:
        super().__init__(config.schedule)
        self.corpus = corpus
        self.max_repeats = config.max_repeats
        self.extractor = CandidateExtractor()

    def examples(self, split: str) -> list[QuestionExample]:
        examples = []
        repeats: Counter[str] = Counter()
        for exchange in self.corpus.exchanges(split):
            question = " ".join(exchange.question.lower().split()).rstrip("?.! ") + "?"
            for answer in self._answers(exchange):
                repeats[question] += 1
                if repeats[question] <= self.max_repeats:
                    examples.append(QuestionExample(exchange.dialogue, answer, question))
        return examples

    def length(self, example: QuestionExample) -> int:
        return len(example.answer)

    def _answers(self, exchange: Exchange) -> list[str]:
        """The reply, and shorter answers of the forms that a plan supplies: noun and sub-goal."""
        asked = self.extractor.objects(exchange.question)
        nouns = asked[:1] or self.extractor.objects(exchange.answer)[:1]
        answers = [exchange.answer, *map(words, nouns)]
        goal = exchange.next_subgoal
        if goal and set(asked) & set(self.extractor.objects(goal)):
            answers.append(goal)
        return list(dict.fromkeys(answers))


class GeneratorModule(T5Module):
    network: T5QuestionGenerator

    def __init__(self, config: GeneratorConfig | dict[str, Any]) -> None:
        config = as_config(config, GeneratorConfig)
        super().__init__(config.schedule, config=config)
        self.network = T5QuestionGenerator(config.model)

    def texts(self, batch: list[QuestionExample]) -> tuple[list[str], list[str]]:
        sources = [self.network.source(each.dialogue, each.answer) for each in batch]
        return sources, [each.question for each in batch]
