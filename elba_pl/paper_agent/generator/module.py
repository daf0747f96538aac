"""The QA Generator's examples, which are the Drivers' own questions, and its LightningModule."""

from collections import Counter
from functools import cached_property
from typing import Any, NamedTuple

from elba_pl.contracts.timeline import Utterance
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.exchanges import Exchange
from elba_pl.learning.data import CorpusData
from elba_pl.learning.module import as_config
from elba_pl.learning.t5 import T5Module
from elba_pl.paper_agent.generator.network import CandidateExtractor, T5QuestionGenerator
from elba_pl.paper_agent.module_configs import GeneratorConfig
from elba_pl.teach.lexicon import words


class QuestionExample(NamedTuple):
    dialogue: tuple[Utterance, ...]
    answer: str
    question: str


class GeneratorData(CorpusData[QuestionExample]):
    @cached_property
    def extractor(self) -> CandidateExtractor:
        return CandidateExtractor()

    def examples_in(self, corpus: Corpus, split: str) -> list[QuestionExample]:
        examples = []
        repeats: Counter[str] = Counter()
        for exchange in corpus.exchanges(split):
            question = " ".join(exchange.question.lower().split()).rstrip("?.! ") + "?"
            for answer in self._answers(exchange):
                repeats[question] += 1
                if repeats[question] <= self.config.max_repeats:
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
        super().__init__(as_config(config, GeneratorConfig))
        self.network = T5QuestionGenerator(self.config.model)

    def texts(self, batch: list[QuestionExample]) -> tuple[list[str], list[str]]:
        sources = [self.network.source(each.dialogue, each.answer) for each in batch]
        return sources, [each.question for each in batch]
