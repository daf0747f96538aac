"""The stream Actioner's network: a GRU over lines and steps, each one token.

A step's token holds the view, four masks and the step's features. The state after any token can
choose an action, so an answer changes the choice without a second look at the frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated, Any, NamedTuple, get_args

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from elba_pl.contracts.observation import POINTED, Observation
from elba_pl.contracts.plans import Interaction, past_of
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import instruction, mentions
from elba_pl.learning.belief import Belief
from elba_pl.learning.config import Schedule
from elba_pl.learning.lines import LineEncoder
from elba_pl.learning.module import LearnedModule, as_config
from elba_pl.teach.actions import ACTIONS
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES

ACTION_INDEX = {action: index for index, action in enumerate(ACTIONS)}
COUNTS = 6  # counts are cut off below this
BLOCKED = 4  # as `ahead`
SECTORS, DISTANCES = 8, 5

# Each feature's type says how many values it has.
_Verb = Annotated[int, len(ACTIONS)]
_Class = Annotated[int, len(OBJECT_CLASSES)]


class StepFeatures(NamedTuple):
    """Indices into `ACTIONS` and `OBJECT_CLASSES`, where 0 is none, and small counts.

    Stored weights depend on the order of the fields.
    """

    last_action: _Verb = 0
    failed: Annotated[int, 2] = 0  # whether that left the view unchanged
    verb: _Verb = 0  # the current sub-goal
    target: _Class = 0
    next_verb: _Verb = 0
    next_target: _Class = 0
    previous_verb: _Verb = 0
    previous_target: _Class = 0
    held: _Class = 0
    focus: _Class = 0  # the class that the object head last chose, if not the target
    visits: Annotated[int, COUNTS] = 0  # to this view, during this sub-goal
    search: Annotated[int, COUNTS + 2] = 0  # the bit length of the steps spent on this sub-goal
    ahead: Annotated[int, BLOCKED + 1] = 0  # how often it has stood on the next cell, or BLOCKED
    holder: _Class = 0  # what an answer said the object is in or on
    sector: Annotated[int, SECTORS + 1] = 0  # where answers put it, clockwise from 1, straight on
    distance: Annotated[int, DISTANCES + 1] = 0  # and how far, in half metres from 1


FEATURE_SIZES = StepFeatures(*(get_args(kind)[1] for kind in StepFeatures.__annotations__.values()))
_MASKED = [*map(StepFeatures._fields.index, ("target", "focus", "holder", "next_target"))]
_MOMENTS = 6  # numbers that describe one mask


@dataclass(frozen=True)
class StreamConfig:
    width: int
    frame_size: int
    cnn_channels: tuple[int, int, int]
    word_buckets: int
    history_lines: int


class StreamNetwork(nn.Module):
    offsets: Tensor

    def __init__(self, config: StreamConfig) -> None:
        super().__init__()
        self.config = config
        width, (first, second, third) = config.width, config.cnn_channels
        self.eyes = nn.Sequential(
            nn.Conv2d(3 + len(_MASKED), first, 2, stride=2),
            nn.ReLU(inplace=True),
            nn.Conv2d(first, second, 3, stride=2, padding=1),
            nn.ReLU(),
            nn.Conv2d(second, third, 3, stride=2, padding=1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(third * (config.frame_size // 16) ** 2, width),
            nn.LayerNorm(width),
        )
        self.outlines = nn.Linear(len(_MASKED) * _MOMENTS, width)
        # Embeds the step's features. Like every layer's, its name is a key of stored weights.
        self.cues = nn.EmbeddingBag(sum(FEATURE_SIZES), width, mode="sum")
        offsets = torch.tensor([0, *accumulate(FEATURE_SIZES[:-1])])
        self.register_buffer("offsets", offsets, persistent=False)
        self.step = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.LayerNorm(width))
        self.ears = LineEncoder(config.word_buckets, width // 4, width)
        self.named = nn.Linear(len(OBJECT_CLASSES) + 2, width)
        self.line = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.LayerNorm(width))
        self.memory = nn.GRU(width, width, batch_first=True)
        self.head = nn.Sequential(
            nn.Linear(2 * width, width),
            nn.ReLU(),
            nn.Linear(width, len(ACTIONS) + len(OBJECT_CLASSES)),
        )

    def see(self, views: Tensor, features: Tensor) -> Tensor:
        """Return each step's token, (steps, width).

        Args:
            views: Frames with their masks, (steps, size, size, 4) uint8.
            features: (steps, fields of `StepFeatures`).
        """
        dtype = self.outlines.weight.dtype
        # The CNN reads every other pixel, at a third of the cost. The outlines miss none.
        coarse = views[:, ::2, ::2]
        wanted = features[:, _MASKED, None, None].to(torch.uint8)
        wanted = wanted.masked_fill(wanted == 0, POINTED - 1)  # no class: a code that none has
        pointed = views[..., 3].contiguous()[:, None] == wanted + POINTED
        others = coarse[..., 3].contiguous()[:, None] == wanted
        masks = others.view(torch.uint8) * 127 + pointed[..., ::2, ::2].view(torch.uint8) * 255
        pixels = torch.cat([coarse[..., :3], masks.permute(0, 2, 3, 1)], -1).to(dtype)
        seen = self.eyes(pixels.mul_(1 / 128).permute(0, 3, 1, 2))
        outlines = self.outlines(_moments(pointed, dtype).flatten(1))
        return self.step(seen + outlines + self.cues(features + self.offsets))

    def hear(self, lines: Sequence[str], features: Sequence[StepFeatures]) -> Tensor:
        """Return each line's token, (lines, width).

        Args:
            lines: Utterances, questions or answers.
            features: Of each line's step. They tell whether it names the object being sought.
        """
        named = torch.zeros(len(lines), len(OBJECT_CLASSES) + 2)
        marked = [
            (row, {step.next_target: -2, step.target: -1}.get(index, index))
            for row, (line, step) in enumerate(zip(lines, features, strict=True))
            for index in map(CLASS_INDEX.__getitem__, mentions(line))
        ]
        named[tuple(torch.tensor(marked, dtype=torch.long).view(-1, 2).T)] = 1
        return self.line(self.ears(lines) + self.named(named.to(self.named.weight)))

    def heads(self, hidden: Tensor, step: Tensor) -> tuple[Tensor, Tensor]:
        """Action and object logits, from a state and the token of the step that it belongs to."""
        logits = self.head(torch.cat([hidden, step], -1))
        return logits[..., : len(ACTIONS)], logits[..., len(ACTIONS) :]


def _moments(masks: Tensor, dtype: torch.dtype) -> Tensor:
    """Presence, size, centre and extent of each mask. A CNN is slow to notice three pixels."""
    counts = masks.view(torch.uint8)
    columns, rows = (counts.sum(axis, dtype=torch.uint8).to(dtype) for axis in (-2, -1))
    area = rows.sum(-1)
    place = torch.linspace(-2, 2, rows.shape[-1], dtype=dtype, device=rows.device)
    centres = [profile @ place / area.clamp(min=1) for profile in (columns, rows)]
    extents = [2 * (profile > 0).to(dtype).mean(-1) for profile in (columns, rows)]
    return torch.stack([2 * (area > 0).to(dtype), area.log1p() / 3, *centres, *extents], -1)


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
        lines = [line for said in utterances for line in said]
        features = [s.features for s, said in zip(states, utterances, strict=True) for _ in said]
        tokens = self.network.hear(lines, features)
        packed = pack_sequence(tokens.split(list(map(len, utterances))), False)
        _, hidden = self.network.memory(packed, self._hidden(states)[None])
        return [s._replace(hidden=after) for s, after in zip(states, hidden[0], strict=True)]

    def belief(self, states: Sequence[StreamState]) -> Belief:
        steps = torch.stack([state.step for state in states]).to(self.network.outlines.weight)
        return Belief(self._hidden(states), steps, self.network.heads)

    def _hidden(self, states: Sequence[StreamState]) -> Tensor:
        return torch.stack([s.hidden.to(self.network.outlines.weight) for s in states])


class StreamModule(LearnedModule):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config, Schedule())
        network = self.network = StreamNetwork(as_config(config["stream"], StreamConfig))
        self.actioner = StreamActioner(network)
