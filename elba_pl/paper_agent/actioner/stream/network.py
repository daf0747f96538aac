"""The stream Actioner's network: a GRU over lines and steps, each one token.

A step's token holds the view, four masks and the step's features. The state after any token can
choose an action, so an answer changes the choice without a second look at the frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import torch
from torch import Tensor, nn

from elba_pl.contracts.observation import POINTED
from elba_pl.language.plans import mentions
from elba_pl.learning.lines import LineEncoder
from elba_pl.paper_agent.actioner.stream.features import FEATURE_SIZES, StepFeatures
from elba_pl.teach.actions import ACTIONS
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES

_MASKED = [
    StepFeatures._fields.index(name) for name in ("target", "focus", "holder", "next_target")
]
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
        nn.init.normal_(self.cues.weight, std=0.15)
        offsets = torch.tensor([0, *accumulate(FEATURE_SIZES[:-1])])
        self.register_buffer("offsets", offsets, persistent=False)
        self.step = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.LayerNorm(width))
        self.ears = LineEncoder(config.word_buckets, width // 4, width)
        self.named = nn.Linear(len(OBJECT_CLASSES) + 2, width)
        nn.init.normal_(self.named.weight, std=0.3)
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
