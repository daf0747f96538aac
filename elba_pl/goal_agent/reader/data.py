"""The reader's examples: the grammar's sentences, TEACh's Commanders' and, if given, ALFRED's."""

import logging
from math import ceil
from pathlib import Path

from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.reader import alfred
from elba_pl.goal_agent.reader.batch import SentenceBatch
from elba_pl.goal_agent.reader.commanders import commander_sentences
from elba_pl.goal_agent.reader.config import ReaderConfig
from elba_pl.goal_agent.reader.grammar.sentences import draw_sentences
from elba_pl.goal_agent.reader.labels import Sentence
from elba_pl.learning.batches import spread
from elba_pl.learning.data import TRAIN_SPLIT, VAL_SPLIT, ExampleData
from elba_pl.storage.draws import keyed_random

log = logging.getLogger(__name__)

_TASK_REPEATS = 4  # whole tasks are what people ask for; single steps are many and alike
_STEPS_A_TRIAL = 3


class ReaderData(ExampleData[Sentence]):
    def __init__(self, corpus: Corpus, config: ReaderConfig, alfred_folder: Path | None) -> None:
        super().__init__(config.schedule)
        self.corpus, self.config, self.alfred_folder = corpus, config, alfred_folder

    def examples(self, split: str) -> list[Sentence]:
        schedule = self.schedule
        needed = min(self.config.sentences, max(1, schedule.steps) * schedule.batch_size)
        count = needed if split == TRAIN_SPLIT else schedule.val_examples
        people = commander_sentences(self.corpus, split) + self._alfred(split)
        if split == TRAIN_SPLIT:  # a short training keeps the mixture
            people = spread(people, ceil(len(people) * needed / self.config.sentences))
        return draw_sentences(count, keyed_random(schedule.seed, "sentences", split)) + people

    def _alfred(self, split: str) -> list[Sentence]:
        """A part of ALFRED's `train` validates, so that only the score reads `valid_seen`."""
        folder = self.alfred_folder
        if folder is None and split == TRAIN_SPLIT:
            log.warning(
                "The reader learns without ALFRED, so it will know fewer of people's wordings. "
                "--alfred names ALFRED's json_2.1.0 folder."
            )
        if folder is None or split not in (TRAIN_SPLIT, VAL_SPLIT):
            return []
        if split == VAL_SPLIT:
            return list(alfred.task_sentences(alfred.read_trials(folder, alfred.HELD_OUT)))
        trials = alfred.read_trials(folder, "train")
        steps = spread(list(alfred.step_sentences(trials)), _STEPS_A_TRIAL * len(trials))
        return list(alfred.task_sentences(trials)) * _TASK_REPEATS + steps

    def length(self, example: Sentence) -> int:
        return len(example.tokens)

    @staticmethod
    def collate(examples: list[Sentence]) -> SentenceBatch:
        return SentenceBatch.of(examples)
