"""The progress Planner's networks, and the drawing of plans from them."""

from collections.abc import Sequence
from itertools import chain, groupby
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from elba_pl.contracts.plans import NEEDS_HAND, Interaction, done_in
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.class_features import (
    FEATURES,
    STATE_FEATURES,
    Timeline,
    class_features_of,
    enter_interactions,
    held_classes,
    is_whole_game,
    timeline_of,
)
from elba_pl.learning.batches import chunks
from elba_pl.learning.lines import LineEncoder
from elba_pl.paper_agent.module_configs import ProgressConfig
from elba_pl.paper_agent.planner.effects import Forecast, SamplingPlanner, Steps
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.actions import INTERACTIONS, Action
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES

END = len(INTERACTIONS)  # as a verb
_KINDS = (*INTERACTIONS, "Commander", "Driver", "EDH", "TfD")


class Events(NamedTuple):
    """Timelines end to end, each opened by an event that names its benchmark."""

    kinds: Tensor
    targets: Tensor
    features: Tensor  # of each class, after each event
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
        kinds, targets, features = (each.to(device) for each in self[:3])
        return Events(kinds, targets, features, self.lines, self.lengths)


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
        tokens = self.token(events.kinds, events.targets, events.features, self.ears(events.lines))
        states, _ = self.memory(pad_sequence(tokens.split(events.lengths), batch_first=True))
        lengths = torch.tensor(events.lengths, device=tokens.device)
        hidden = states[torch.arange(states.shape[1], device=tokens.device) < lengths[:, None]]
        return hidden, self.outlook(hidden, tokens)

    def token(
        self, kinds: Tensor, targets: Tensor, features: Tensor, words: Tensor | float
    ) -> Tensor:
        state = self.state(
            self.dropout(features[..., :STATE_FEATURES].flatten(1).to(self.state.weight))
        )
        return self.dropout(self.norm(self.kinds(kinds) + self.targets(targets) + state + words))

    def outlook(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        return self.mix(torch.cat([self.dropout(hidden), tokens], -1))

    def verb_logits(self, outlook: Tensor) -> Tensor:
        return self.verb_head(outlook.relu())

    def object_logits(self, outlook: Tensor, verbs: Tensor, features: Tensor) -> Tensor:
        """A score for each class by name, plus one for its row of the features."""
        scores = self.object_head((outlook + self.verbs(verbs)).relu())
        by_name, weights = scores[:, :-FEATURES], scores[:, -FEATURES:]
        return by_name + (features.to(weights) @ weights[..., None])[..., 0]


class Forecasters(nn.ModuleList):
    """Trained side by side from different starts. Together they are better calibrated."""

    def __init__(self, config: ProgressConfig) -> None:
        super().__init__(Forecaster(config) for _ in range(config.members))

    @property
    def members(self) -> list[Forecaster]:
        return cast(list[Forecaster], list(self))


_LONGEST, _LONGEST_GAME = 14, 60  # interactions
_BATCH = 16  # episodes
_PICKUP = INTERACTIONS.index(Action.PICKUP)
_WITH_HAND = [INTERACTIONS.index(a) for a in NEEDS_HAND]


class _Request(NamedTuple):
    """All that a forecast depends on."""

    timeline: Timeline
    missing: list[str]
    is_whole: bool
    past: Steps

    @classmethod
    def of(cls, briefing: Briefing) -> "_Request":
        past = done_in(briefing)
        return cls(timeline_of(briefing), sorted(briefing.missing), is_whole_game(briefing), past)


class ProgressPlanner(SamplingPlanner[Forecasters]):
    """Draws its `samples` from each member."""

    def forecasts(self, briefings: Sequence[Briefing]) -> list[Forecast]:
        return self._memo.map(self._in_batches, list(map(_Request.of, briefings)), repr)

    def _in_batches(self, requests: list[_Request]) -> list[Forecast]:
        """A batch is of one benchmark, since that sets how long its plans may be."""
        runs = (list(run) for _, run in groupby(requests, lambda request: request.is_whole))
        return [f for run in runs for batch in chunks(run, _BATCH) for f in self._forecast(batch)]

    def _forecast(self, requests: list[_Request]) -> list[Forecast]:
        events = Events.of([r.timeline for r in requests], [r.is_whole for r in requests])
        rngs = [
            np.random.default_rng(keyed_random(self._seed, repr(r)).getrandbits(64))
            for r in requests
        ]
        drawn = [self._draw(member, requests, events, rngs) for member in self._network.members]
        rows = zip(requests, *drawn, strict=True)
        return [Forecast.of(list(chain(*plans)), request.past) for request, *plans in rows]

    @torch.no_grad()
    def _draw(
        self,
        member: Forecaster,
        requests: list[_Request],
        events: Events,
        rngs: list[np.random.Generator],
    ) -> list[list[list[Interaction]]]:
        """A member's plans for each request. `going` are the rows of those not yet ended."""
        device, count = member.state.weight.device, max(1, self._samples)

        def pick(logits: Tensor) -> Tensor:
            if not self._samples:
                return logits.argmax(-1)
            rows = torch.bincount(going // count, minlength=len(requests)).tolist()
            noise = [c.gumbel(size=(n, logits.shape[1])) for c, n in zip(rngs, rows, strict=True)]
            return (logits.float() + torch.from_numpy(np.concatenate(noise))).argmax(-1)

        last = (torch.tensor(events.lengths).cumsum(0) - 1).repeat_interleave(count)
        hidden, outlook = (rows[last] for rows in member(events.to(device)))
        features, going = events.features[last].numpy(), torch.arange(len(last))
        is_banned = torch.tensor(
            [[name in ("None", *r.missing) for name in OBJECT_CLASSES] for r in requests]
        )
        plans: list[list[Interaction]] = [[] for _ in last]
        for step in range(_LONGEST_GAME if requests[0].is_whole else _LONGEST):
            logits = member.verb_logits(outlook).cpu()
            is_holding = torch.from_numpy(held_classes(features) > 0)
            logits[is_holding, _PICKUP] = -torch.inf
            logits[(~is_holding).nonzero(), _WITH_HAND] = -torch.inf
            if step == 0:  # after an utterance there is work to do
                logits[events.kinds[last] >= END, END] = -torch.inf
            verbs = pick(logits)
            goes_on = verbs != END
            if not goes_on.any():
                break
            going, verbs, features = going[goes_on], verbs[goes_on], features[goes_on.numpy()]
            hidden, outlook = hidden[goes_on], outlook[goes_on]
            logits = member.object_logits(outlook, verbs.to(device), torch.from_numpy(features))
            targets = pick(logits.cpu().masked_fill(is_banned[going // count], -torch.inf))
            for row, verb, target in torch.stack([going, verbs, targets], 1).tolist():
                plans[row].append(Interaction(INTERACTIONS[verb], OBJECT_CLASSES[target]))
            enter_interactions(features, verbs.numpy(), targets.numpy())
            tokens = member.token(
                verbs.to(device), targets.to(device), torch.from_numpy(features), 0
            )
            hidden = member.memory(tokens[:, None], hidden[None].contiguous())[0][:, 0]
            outlook = member.outlook(hidden, tokens)
        return chunks(plans, count)
