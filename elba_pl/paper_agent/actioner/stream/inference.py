"""The stream Actioner as a bundle stores it, and a step at a time. It is no longer trained."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pack_sequence

from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import Interaction, past_of
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import instruction
from elba_pl.learning.belief import Belief
from elba_pl.learning.config import Schedule
from elba_pl.learning.module import LearnedModule, as_config
from elba_pl.paper_agent.actioner.stream.features import StepFeatures
from elba_pl.paper_agent.actioner.stream.network import StreamConfig, StreamNetwork


class StreamState(NamedTuple):
    hidden: Tensor
    step: Tensor  # the last step's token
    features: StepFeatures


class StreamActioner:
    def __init__(self, network: StreamNetwork) -> None:
        self.network = network
        self.config = network.config

    def start(self, briefings: Sequence[Briefing]) -> list[StreamState]:
        blank = self.network.outlines.weight.new_zeros(self.config.width)
        pasts = [past_of(briefing)[-self.config.history_lines :] for briefing in briefings]
        lines = [
            [f"did {instruction([e])}" if isinstance(e, Interaction) else e.text for e in past]
            for past in pasts
        ]
        states = [StreamState(blank, blank, StepFeatures())] * len(briefings)
        return self.try_utterances(states, [each or [""] for each in lines])

    @torch.no_grad()
    def advance(
        self,
        states: Sequence[StreamState],
        features: Sequence[StepFeatures],
        views: Sequence[Observation],
    ) -> list[StreamState]:
        device = self.network.offsets.device
        pixels = np.stack([np.dstack([view.frame, np.asarray(view.masks)]) for view in views])
        numbers = torch.tensor(features, device=device)
        steps = self.network.see(torch.from_numpy(pixels).to(device), numbers)
        hidden, _ = self.network.memory(steps[:, None], self._hidden(states)[None])
        return list(map(StreamState, hidden[:, 0], steps, features))

    @torch.no_grad()
    def try_utterances(
        self, states: Sequence[StreamState], utterances: Sequence[Sequence[str]]
    ) -> list[StreamState]:
        said = [
            (line, s.features)
            for s, lines in zip(states, utterances, strict=True)
            for line in lines
        ]
        tokens = self.network.hear(*zip(*said, strict=True))
        packed = pack_sequence(tokens.split(list(map(len, utterances))), False)
        _, hidden = self.network.memory(packed, self._hidden(states)[None])
        return [
            state._replace(hidden=after) for state, after in zip(states, hidden[0], strict=True)
        ]

    def belief(self, states: Sequence[StreamState]) -> Belief:
        steps = torch.stack([state.step for state in states]).to(self.network.outlines.weight)
        return Belief(self._hidden(states), steps, self.network.heads)

    def _hidden(self, states: Sequence[StreamState]) -> Tensor:
        return torch.stack([s.hidden.to(self.network.outlines.weight) for s in states])


class StreamModule(LearnedModule):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(Schedule(), config=config)
        network = self.network = StreamNetwork(as_config(config["stream"], StreamConfig))
        self.actioner = StreamActioner(network)
