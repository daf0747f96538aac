"""The progress Planner's network: after each event, the next interaction or the plan's end."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from elba_pl.contracts.plans import Interaction
from elba_pl.language.class_features import (
    FEATURES,
    STATE_FEATURES,
    class_features_of,
)
from elba_pl.language.past import Timeline
from elba_pl.learning.lines import LineEncoder
from elba_pl.paper_agent.planner.config import ProgressConfig
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES

END = len(INTERACTIONS)  # as a verb
_KINDS = (*INTERACTIONS, "Commander", "Driver", "EDH", "TfD")


class Events(NamedTuple):
    """Timelines end to end, each opened by an event that names its benchmark."""

    kinds: Tensor
    targets: Tensor
    class_features: Tensor  # after each event
    lines: list[str]  # empty for interactions
    lengths: list[int]

    @classmethod
    def of(cls, timelines: Sequence[Timeline], are_whole: Sequence[bool]) -> "Events":
        rows = []
        for timeline, is_whole in zip(timelines, are_whole, strict=True):
            rows.append(("TfD" if is_whole else "EDH", "None", ""))
            rows += [
                (*e, "") if isinstance(e, Interaction) else (e.speaker, "None", e.text)
                for e in timeline
            ]
        return cls(
            torch.tensor([_KINDS.index(kind) for kind, _, _ in rows]),
            torch.tensor([CLASS_INDEX[target] for _, target, _ in rows]),
            torch.cat([torch.from_numpy(class_features_of(timeline)) for timeline in timelines]),
            [line for _, _, line in rows],
            [1 + len(timeline) for timeline in timelines],
        )

    def to(self, device: torch.device) -> "Events":
        kinds, targets, class_features = (
            t.to(device) for t in (self.kinds, self.targets, self.class_features)
        )
        return Events(kinds, targets, class_features, self.lines, self.lengths)


class Forecaster(nn.Module):
    def __init__(self, config: ProgressConfig) -> None:
        super().__init__()
        width, classes = config.width, len(OBJECT_CLASSES)
        self.ears = LineEncoder(config.word_buckets, width // 4, width, config.dropout / 2)
        self.kinds, self.targets = nn.Embedding(len(_KINDS), width), nn.Embedding(classes, width)
        self.state = nn.Linear(classes * STATE_FEATURES, width)
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(config.dropout)
        self.memory = nn.GRU(width, width, batch_first=True)
        self.mix = nn.Linear(2 * width, width)
        self.verb_head = nn.Linear(width, END + 1)
        self.verbs = nn.Embedding(END + 1, width)
        self.object_head = nn.Linear(width, classes + FEATURES)
        for table in (self.kinds, self.targets, self.verbs, self.ears.words):
            nn.init.normal_(table.weight, std=0.3)

    def forward(self, events: Events) -> tuple[Tensor, Tensor]:
        """For each event, the recurrent state after it and what the heads read."""
        tokens = self.token(
            events.kinds, events.targets, events.class_features, self.ears(events.lines)
        )
        states, _ = self.memory(pad_sequence(tokens.split(events.lengths), batch_first=True))
        lengths = torch.tensor(events.lengths, device=tokens.device)
        hidden = states[torch.arange(states.shape[1], device=tokens.device) < lengths[:, None]]
        return hidden, self.outlook(hidden, tokens)

    def token(
        self, kinds: Tensor, targets: Tensor, class_features: Tensor, words: Tensor | float
    ) -> Tensor:
        state = self.state(
            self.dropout(class_features[..., :STATE_FEATURES].flatten(1).to(self.state.weight))
        )
        return self.dropout(self.norm(self.kinds(kinds) + self.targets(targets) + state + words))

    def outlook(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        return self.mix(torch.cat([self.dropout(hidden), tokens], -1))

    def verb_logits(self, outlook: Tensor) -> Tensor:
        return self.verb_head(outlook.relu())

    def object_logits(self, outlook: Tensor, verbs: Tensor, class_features: Tensor) -> Tensor:
        """A score for each class by name, plus one for its line of the class_features."""
        scores = self.object_head((outlook + self.verbs(verbs)).relu())
        by_name, weights = scores[:, :-FEATURES], scores[:, -FEATURES:]
        return by_name + (class_features.to(weights) @ weights[..., None])[..., 0]


class Forecasters(nn.ModuleList):
    """Trained side by side from different starts. Together they are better calibrated."""

    def __init__(self, config: ProgressConfig) -> None:
        super().__init__(Forecaster(config) for _ in range(config.members))

    @property
    def members(self) -> list[Forecaster]:
        return cast(list[Forecaster], list(self))
