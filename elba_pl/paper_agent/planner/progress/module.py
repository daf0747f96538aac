"""The progress Planner's examples, which are whole games, and its LightningModule."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from elba_pl.contracts.plans import DOOR_ACTIONS, Interaction
from elba_pl.contracts.timeline import briefing_after
from elba_pl.corpus.corpus import Corpus
from elba_pl.language.class_features import Timeline, timeline_of
from elba_pl.learning.batches import IGNORED, spread
from elba_pl.learning.data import TRAIN_SPLIT, CorpusData
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.paper_agent.module_configs import PlannerConfig
from elba_pl.paper_agent.planner.progress.network import END, Events, Forecasters
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.lexicon import CLASS_INDEX

_AS_TFD = 4  # one game in so many is also shown with all its dialogue first


class GameExample(NamedTuple):
    timeline: Timeline
    is_whole: bool


class GameBatch(NamedTuple):
    events: Events
    labels: Tensor  # (events, 2): the verb and the class that come next


class GameData(CorpusData[GameExample]):
    is_heavy = True

    def examples_in(self, corpus: Corpus, split: str) -> Iterator[GameExample]:
        for game_id, instances in groupby(corpus.edh_instances(split), lambda i: i.game_id):
            events = max((each.interactions for each in instances), key=len)
            yield GameExample(timeline_of(briefing_after(game_id, events)), False)

    def examples(self, split: str) -> list[GameExample]:
        games = super().examples(split)
        again = spread(games, len(games) // _AS_TFD) if split == TRAIN_SPLIT else []
        said_first = (sorted(g.timeline, key=lambda e: isinstance(e, Interaction)) for g in again)
        return games + [GameExample(timeline, True) for timeline in said_first]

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
        done = {index: event for index, event in run if isinstance(event, Interaction)}
        if any(action not in DOOR_ACTIONS for action, _ in done.values()):
            for index, (action, target) in done.items():
                labels[index] = INTERACTIONS.index(action), CLASS_INDEX[target]
            labels[max(done) + 1] = END, IGNORED
    return labels


class ProgressModule(LearnedModule):
    network: Forecasters

    def __init__(self, config: PlannerConfig | dict[str, Any]) -> None:
        super().__init__(as_config(config, PlannerConfig))
        self.network = Forecasters(self.config.progress)

    def forward(self, batch: GameBatch) -> Tensor:
        """(members, choices): the log-likelihood of each next interaction or end."""
        chosen = batch.labels[:, 0] != IGNORED
        (verbs, objects), features = batch.labels[chosen].T, batch.events.features[chosen]
        losses, loss = [], nn.CrossEntropyLoss(reduction="none")
        for member in self.network.members:
            outlook = member(batch.events)[1][chosen]
            on_verbs = loss(member.verb_logits(outlook), verbs)
            losses.append(on_verbs + loss(member.object_logits(outlook, verbs, features), objects))
        return -torch.stack(losses)

    def loss(self, batch: GameBatch) -> Tensor:
        likelihoods = self(batch)
        count = likelihoods.numel()
        return self.weighted(-likelihoods.sum() / max(1, count), count)

    def measure(self, batch: GameBatch) -> Figures:
        joint = self(batch).exp().mean(0).log()
        return {"loss": (-joint.sum() / max(1, len(joint)), len(joint))}
