"""The reader's examples, and its LightningModule."""

import logging
from itertools import cycle, islice
from math import ceil
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.config import ReaderConfig
from elba_pl.goal_agent.reader import alfred
from elba_pl.goal_agent.reader.commanders import commander_sentences, renamed, written_sentences
from elba_pl.goal_agent.reader.grammar.sentences import draw_sentences
from elba_pl.goal_agent.reader.network import Logits, ReaderNetwork, Sentence, SentenceBatch
from elba_pl.learning.batches import IGNORED
from elba_pl.learning.data import TRAIN_SPLIT, VAL_SPLIT, ExampleData
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.storage.hashing import keyed_random

log = logging.getLogger(__name__)

_PEOPLE = 1.5  # of the other sentences in a training, for each of the grammar's
# How many copies of a sentence have other objects, for each that is as it was written.
_RENAMED_SAID, _RENAMED_WRITTEN = 3, 4
_ALFRED_REPEATS = 2  # its labels name classes, so its sentences cannot be renamed


class ReaderData(ExampleData[Sentence]):
    def __init__(self, corpus: Corpus, config: ReaderConfig, alfred_folder: Path | None) -> None:
        super().__init__(config.schedule)
        self.corpus, self.config, self.alfred_folder = corpus, config, alfred_folder

    def examples(self, split: str) -> list[Sentence]:
        schedule = self.schedule
        needed = min(self.config.sentences, max(1, schedule.steps) * schedule.batch_size)
        count = needed if split == TRAIN_SPLIT else schedule.val_examples
        said, tasks = commander_sentences(self.corpus, split), self._alfred(split)
        rng = keyed_random(schedule.seed, "sentences", split)
        drawn = draw_sentences(count, rng)
        if split != TRAIN_SPLIT:
            return drawn + said + tasks
        written, wanted = written_sentences(), ceil(count * _PEOPLE)
        copied = said * _RENAMED_SAID + written * _RENAMED_WRITTEN
        pool = [(each, False) for each in said + written + tasks * _ALFRED_REPEATS]
        pool += [(each, True) for each in copied]
        chosen = islice(cycle(rng.sample(pool, len(pool))), wanted)
        return drawn + [renamed(each, rng) if is_copy else each for each, is_copy in chosen]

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
        trials = alfred.read_trials(folder, alfred.HELD_OUT if split == VAL_SPLIT else "train")
        return list(alfred.task_sentences(trials))

    def length(self, example: Sentence) -> int:
        return len(example.tokens)

    @staticmethod
    def collate(examples: list[Sentence]) -> SentenceBatch:
        return SentenceBatch.of(examples)


class ReaderModule(LearnedModule):
    network: ReaderNetwork

    def __init__(self, config: ReaderConfig | dict[str, Any], with_alfred: bool = False) -> None:
        """`with_alfred` only records, with the weights, whether ALFRED was among the data."""
        super().__init__(as_config(config, ReaderConfig), with_alfred=with_alfred)
        self.network = ReaderNetwork(self.config.model)

    def forward(self, batch: SentenceBatch) -> Logits:
        return self.network.consensus(batch.messages, batch.marked)

    def loss(self, batch: SentenceBatch) -> Tensor:
        """Each member has its own loss, so that none leans on another."""
        members = (self.network, *self.network.others)
        losses = [_mean_loss(each(batch.messages, batch.marked), batch) for each in members]
        return self.weighted(torch.stack(losses).mean(), len(batch.facets))

    def measure(self, batch: SentenceBatch) -> Figures:
        """`exact` is the share of sentences whose known labels are all right."""
        logits, count = self(batch), len(batch.facets)

        def is_wrong(chosen: Tensor, labels: Tensor) -> Tensor:
            return ((chosen != labels) & (labels != IGNORED)).any(1)

        facets = torch.stack([each.argmax(1) for each in logits.facets], 1)
        choices = torch.stack([each.argmax(1) for each in _choices(logits)], 1)
        marks = is_wrong(choices, batch.choices) | is_wrong(_states(logits) > 0, batch.states)
        wrong = is_wrong(facets, batch.facets) | is_wrong(logits.flags > 0, batch.flags).any(1)
        wrong[batch.marked[marks, 0]] = True
        exact = 1 - wrong.float().mean()
        return {"loss": (_mean_loss(logits, batch), count), "exact": (exact, count)}


def _choices(logits: Logits) -> tuple[Tensor, ...]:
    said = logits.roles, logits.meanings, logits.places, logits.counts
    return *said, logits.usual_meanings, logits.usual_places


def _states(logits: Logits) -> Tensor:
    return torch.cat([logits.states, logits.usual_states], 1)


def _binary_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return nn.functional.binary_cross_entropy_with_logits(
        logits.float(), labels.clamp(min=0).float(), (labels != IGNORED).float(), reduction="sum"
    )


def _mean_loss(logits: Logits, batch: SentenceBatch) -> Tensor:
    """Return the negative log-likelihood of the known labels, for each sentence."""
    total = _binary_loss(_states(logits), batch.states) + _binary_loss(logits.flags, batch.flags)
    heads, labels = (*logits.facets, *_choices(logits)), (*batch.facets.T, *batch.choices.T)
    for head, label in zip(heads, labels, strict=True):
        total = total + nn.functional.cross_entropy(head.float(), label, reduction="sum")
    return total / len(batch.facets)
