"""The stream Actioner, a step at a time. Every call costs only the tokens that it adds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pack_sequence

from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import Interaction, past_of
from elba_pl.contracts.timeline import Briefing, Frames
from elba_pl.language.plans import instruction
from elba_pl.learning.belief import Belief
from elba_pl.paper_agent.actioner.stream.features import ACTION_INDEX, StepFeatures
from elba_pl.paper_agent.actioner.stream.network import StreamNetwork
from elba_pl.teach.actions import Action


class StreamState(NamedTuple):
    hidden: Tensor
    step: Tensor  # the last step's token
    features: StepFeatures


def opening_lines(briefing: Briefing, count: int) -> list[str]:
    recent = past_of(briefing)[-count:]
    return [f"did {instruction([e])}" if isinstance(e, Interaction) else e.text for e in recent]


def packed_view(observation: Observation, blind: bool = False) -> Frames:
    """Return the network's input: (size, size, 4), the frame's RGB and then the masks.

    Args:
        observation: It must have masks.
        blind: Return zeros, for the control that sees nothing.
    """
    frame, masks = observation.frame, observation.masks
    assert masks is not None, "the stream Actioner must be granted masks"
    view = np.zeros((*masks.shape, 4), np.uint8)
    if not blind:
        for channel in range(3):  # several times quicker than one copy of triples
            view[..., channel] = frame[..., channel]
        view[..., 3] = masks
    return view


class StreamActioner:
    """An `Actioner` whose frames are `packed_view`s. Set a state's features, then advance."""

    can_stop = True

    def __init__(self, network: StreamNetwork) -> None:
        self.network = network
        self.config = network.config

    def start(self, briefings: Sequence[Briefing]) -> list[StreamState]:
        blank = self.network.outlines.weight.new_zeros(self.config.width)
        lines = [opening_lines(briefing, self.config.history_lines) for briefing in briefings]
        return self.try_utterances(
            [StreamState(blank, blank, StepFeatures())] * len(briefings), lines
        )

    @torch.no_grad()
    def advance(
        self, states: Sequence[StreamState], actions: Sequence[str | None], frames: Sequence[Frames]
    ) -> list[StreamState]:
        features = [
            state.features._replace(last_action=ACTION_INDEX[Action(action or Action.STOP)])
            for state, action in zip(states, actions, strict=True)
        ]
        device = self.network.offsets.device
        steps = self.network.see(
            torch.from_numpy(np.stack(frames)).to(device), torch.tensor(features, device=device)
        )
        hidden, _ = self.network.memory(steps[:, None], self._hidden(states)[None])
        return list(map(StreamState, hidden[:, 0], steps, features))

    @torch.no_grad()
    def try_utterances(
        self, states: Sequence[StreamState], utterances: Sequence[Sequence[str]]
    ) -> list[StreamState]:
        trials = list(states)
        rows = [row for row, lines in enumerate(utterances) if lines]
        if not rows:
            return trials
        tokens = self.network.hear(
            [line for row in rows for line in utterances[row]],
            [states[row].features for row in rows for _ in utterances[row]],
        )
        packed = pack_sequence(tokens.split([len(utterances[row]) for row in rows]), False)
        _, hidden = self.network.memory(packed, self._hidden([states[row] for row in rows])[None])
        for row, after in zip(rows, hidden[0], strict=True):
            trials[row] = states[row]._replace(hidden=after)
        return trials

    def belief(self, states: Sequence[StreamState]) -> Belief:
        steps = torch.stack([state.step for state in states]).to(self.network.outlines.weight)
        return Belief(self._hidden(states), steps, self.network.heads)

    def _hidden(self, states: Sequence[StreamState]) -> Tensor:
        return torch.stack([s.hidden.to(self.network.outlines.weight) for s in states])
