"""The progress Planner's examples: whole games, each of which teaches all its plans in one pass."""

from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor

from elba_pl.contracts.plans import DOOR_ACTIONS, Interaction
from elba_pl.contracts.timeline import briefing_after
from elba_pl.corpus.corpus import Corpus
from elba_pl.language.past import Timeline, timeline_of
from elba_pl.learning.batches import IGNORED, spread
from elba_pl.learning.data import TRAIN_SPLIT, ExampleData, sources_of
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.paper_agent.planner.progress.network import END, Events
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.lexicon import CLASS_INDEX

_AS_TFD = 4  # one game in so many is also shown with all its dialogue first


class GameExample(NamedTuple):
    timeline: Timeline
    is_whole: bool


class GameBatch(NamedTuple):
    events: Events
    labels: Tensor  # (events, 2): the verb and the class that come next


class GameData(ExampleData[GameExample]):
    is_heavy = True

    def __init__(self, corpora: list[Corpus], config: PlannerConfig) -> None:
        """Only the first corpus validates."""
        super().__init__(config.schedule)
        self.corpora = corpora

    def examples(self, split: str) -> list[GameExample]:
        timelines = [
            timeline_of(briefing_after(game_id, max((i.interactions for i in instances), key=len)))
            for corpus in sources_of(split, self.corpora)
            for game_id, instances in groupby(corpus.edh_instances(split), lambda i: i.game_id)
        ]
        examples = [GameExample(timeline, False) for timeline in timelines]
        for timeline in (
            spread(timelines, len(timelines) // _AS_TFD) if split == TRAIN_SPLIT else ()
        ):
            examples.append(
                GameExample(sorted(timeline, key=lambda e: isinstance(e, Interaction)), True)
            )
        return examples

    def length(self, example: GameExample) -> int:
        return len(example.timeline)

    @staticmethod
    def collate(examples: list[GameExample]) -> GameBatch:
        labels = [label for example in examples for label in _labels(example.timeline)]
        return GameBatch(Events.of(*zip(*examples, strict=True)), torch.tensor(labels))


def _labels(timeline: Timeline) -> list[tuple[int, int]]:
    """A plan is asked for only where there is something to do, so no plan is empty or a search."""
    labels = [(IGNORED, IGNORED)] * (1 + len(timeline))
    for _, run in groupby(enumerate(timeline), lambda pair: isinstance(pair[1], Interaction)):
        interactions = {index: event for index, event in run if isinstance(event, Interaction)}
        if any(interaction.action not in DOOR_ACTIONS for interaction in interactions.values()):
            for index, interaction in interactions.items():
                labels[index] = (
                    INTERACTIONS.index(interaction.action),
                    CLASS_INDEX[interaction.target],
                )
            labels[max(interactions) + 1] = END, IGNORED
    return labels
