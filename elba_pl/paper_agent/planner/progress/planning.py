"""Plans from the progress Planner: draw many, and keep the one that most of them would accept."""

from collections.abc import Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from elba_pl.contracts.plans import NEEDS_HAND, Interaction, held_in
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.class_features import enter_interactions, held_classes
from elba_pl.language.past import Timeline, is_whole_game, timeline_of
from elba_pl.learning.batches import chunks
from elba_pl.paper_agent.planner.effects import Forecast, SamplingPlanner
from elba_pl.paper_agent.planner.progress.network import END, Events, Forecaster, Forecasters
from elba_pl.storage.draws import keyed_random
from elba_pl.storage.memo import Memo
from elba_pl.teach.actions import INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

_LONGEST, _LONGEST_GAME = 14, 60  # interactions
_BATCH = 16  # episodes
_PICKUP = INTERACTIONS.index(Action.PICKUP)
_WITH_HAND = [INTERACTIONS.index(a) for a in NEEDS_HAND]


class _Request(NamedTuple):
    """All that a forecast depends on."""

    timeline: Timeline
    missing: list[str]
    is_whole: bool
    held: str | None

    @classmethod
    def of(cls, briefing: Briefing) -> "_Request":
        held = held_in(briefing)
        return cls(timeline_of(briefing), sorted(briefing.missing), is_whole_game(briefing), held)


class ProgressPlanner(SamplingPlanner):
    def __init__(
        self, network: Forecasters, samples: int, memo: Memo[Forecast] | None = None, seed: int = 0
    ) -> None:
        """`samples` plans are drawn from each member; with 0, each decodes greedily."""
        self._network = network
        self._samples, self._seed = samples, seed
        self._memo = memo or Memo("plans")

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
        return [Forecast.of(list(chain(*plans)), request.held) for request, *plans in rows]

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
        class_features, going = events.class_features[last].numpy(), torch.arange(len(last))
        is_banned = torch.tensor(
            [[name in ("None", *r.missing) for name in OBJECT_CLASSES] for r in requests]
        )
        plans: list[list[Interaction]] = [[] for _ in last]
        for step in range(_LONGEST_GAME if requests[0].is_whole else _LONGEST):
            logits = member.verb_logits(outlook).cpu()
            is_holding = torch.from_numpy(held_classes(class_features) > 0)
            logits[is_holding, _PICKUP] = -torch.inf
            logits[(~is_holding).nonzero(), _WITH_HAND] = -torch.inf
            if step == 0:  # after an utterance there is work to do
                logits[events.kinds[last] >= END, END] = -torch.inf
            verbs = pick(logits)
            goes_on = verbs != END
            if not goes_on.any():
                break
            going, verbs, class_features = (
                going[goes_on],
                verbs[goes_on],
                class_features[goes_on.numpy()],
            )
            hidden, outlook = hidden[goes_on], outlook[goes_on]
            logits = member.object_logits(
                outlook, verbs.to(device), torch.from_numpy(class_features)
            )
            targets = pick(logits.cpu().masked_fill(is_banned[going // count], -torch.inf))
            for row, verb, target in torch.stack([going, verbs, targets], 1).tolist():
                plans[row].append(Interaction(INTERACTIONS[verb], OBJECT_CLASSES[target]))
            enter_interactions(class_features, verbs.numpy(), targets.numpy())
            tokens = member.token(
                verbs.to(device), targets.to(device), torch.from_numpy(class_features), 0
            )
            hidden = member.memory(tokens[:, None], hidden[None].contiguous())[0][:, 0]
            outlook = member.outlook(hidden, tokens)
        return chunks(plans, count)
