"""Plans from the tracking T5: draw many, and keep the one that most of them would accept."""

from collections.abc import Sequence

import torch
from torch import Tensor

from elba_pl.contracts.plans import Interaction, held_in
from elba_pl.contracts.timeline import Briefing
from elba_pl.learning.batches import map_by_length
from elba_pl.learning.t5_decoding import decode
from elba_pl.paper_agent.planner.effects import Forecast, SamplingPlanner
from elba_pl.paper_agent.planner.t5.sampling import draws_for
from elba_pl.paper_agent.planner.tracking.network import (
    END,
    FIRST_CLASS,
    FIRST_VERB,
    Source,
    TrackingT5,
)
from elba_pl.storage.memo import Memo
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES

_ROWS = 512  # samples decoded at once

_Request = tuple[Source, tuple[str, ...], str | None]  # with the missing classes, and the held one


class TrackingPlanner(SamplingPlanner):
    def __init__(
        self, network: TrackingT5, samples: int, memo: Memo[Forecast] | None = None, seed: int = 0
    ) -> None:
        """With 0 `samples`, it decodes greedily."""
        self._network = network
        self._samples, self._seed = samples, seed
        self._memo = memo or Memo("plans")

    def forecasts(self, briefings: Sequence[Briefing]) -> list[Forecast]:
        requests = [
            (self._network.source(each), tuple(sorted(each.missing)), held_in(each))
            for each in briefings
        ]
        return self._memo.map(self._forecasts, requests)

    def _forecasts(self, requests: list[_Request]) -> list[Forecast]:
        size = max(1, _ROWS // max(1, self._samples))
        drawn = map_by_length(self._draw, requests, lambda request: len(request[0]), size)
        return [Forecast.of(plans, held) for plans, (*_, held) in zip(drawn, requests, strict=True)]

    @torch.no_grad()
    def _draw(self, requests: list[_Request]) -> list[list[list[Interaction]]]:
        t5, length = self._network.t5, self._network.config.output_tokens
        count = max(1, self._samples)
        draws = torch.cat([draws_for(repr(r), count, length, self._seed) for r in requests])
        # A verb or the end at even steps, and at odd ones a class that the room may have.
        allowed = torch.zeros(2, len(requests), t5.lm_head.out_features, dtype=torch.bool)
        allowed[0, :, END : FIRST_VERB + len(INTERACTIONS)] = True
        allowed[1, :, FIRST_CLASS + 1 :] = True
        for row, (_, missing, _) in enumerate(requests):
            allowed[1, row, [FIRST_CLASS + CLASS_INDEX[name] for name in missing]] = False
        draws, allowed = draws.to(t5.device), allowed.to(t5.device)

        def draw(hidden: Tensor, rows: Tensor, step: int) -> Tensor:
            logits = t5.lm_head(hidden).float()
            logits = logits.masked_fill(~allowed[step % 2, rows // count], -torch.inf)
            if not self._samples:
                return logits.argmax(-1)
            shares = logits.softmax(-1).cumsum(-1)
            return (shares < draws[rows, step, None] * shares[:, -1:]).sum(-1)

        inputs = self._network.inputs([source for source, _, _ in requests])
        tokens = decode(t5, inputs, count, length, draw)
        return [list(map(_read, samples)) for samples in tokens.tolist()]


def _read(tokens: list[int]) -> list[Interaction]:
    return [
        Interaction(INTERACTIONS[verb - FIRST_VERB], OBJECT_CLASSES[name - FIRST_CLASS])
        for verb, name in zip(tokens[::2], tokens[1::2], strict=False)
        if verb >= FIRST_VERB and name > FIRST_CLASS
    ]
