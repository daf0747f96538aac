"""The pointer's network: a small U-Net that scores every pixel as a click on a class."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from elba_pl.contracts.timeline import Frames
from elba_pl.paper_agent.module_configs import PointerConfig
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES

_LEVELS = 4  # halvings of the frame
_QUAD = 4  # the map has half the frame's side, and scores each of a cell's pixels


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2)
    nn.init.kaiming_normal_(convolution.weight)
    return nn.Sequential(convolution, nn.LeakyReLU(inplace=True))


class PointerNetwork(nn.Module):
    def __init__(self, config: PointerConfig) -> None:
        super().__init__()
        self.frame_size = config.frame_size
        widths = [config.channels * level for level in range(1, _LEVELS + 1)]
        self.stem = _layer(3, widths[0], 4, 2)
        self.down = nn.ModuleList(_layer(a, b, 3, 2) for a, b in pairwise(widths))
        self.middle = _layer(widths[-1], widths[-1], 3)
        self.up = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(widths))
        # Only 1 × 1 at the finest level, where more would be most of the work.
        self.mix = nn.ModuleList(_layer(w, w, 3 if n else 1) for n, w in enumerate(widths[:-1]))
        self.keys = nn.Embedding(len(OBJECT_CLASSES), _QUAD * widths[0])
        self.absent = nn.Linear(widths[-1], len(OBJECT_CLASSES))
        nn.init.normal_(self.keys.weight, std=0.05)

    def forward(self, frames: Tensor, classes: Tensor) -> Tensor:
        """Return logits, (frames, classes, pixels + 1). The last says that none is in view.

        Args:
            frames: (frames, size, size, 3), uint8.
            classes: (frames, classes), indices into `OBJECT_CLASSES`.
        """
        maps = [self.stem((frames.permute(0, 3, 1, 2).to(self.keys.weight.dtype) - 128) / 64)]
        for layer in self.down:
            maps.append(layer(maps[-1]))
        cells = whole = self.middle(maps.pop())
        for level, skip in reversed(list(enumerate(maps))):
            cells = self.mix[level](skip + functional.interpolate(self.up[level](cells), None, 2))
        keys = self.keys(classes).view(len(frames), -1, cells.shape[1])
        scores = (cells.permute(0, 2, 3, 1).flatten(1, 2) @ keys.mT).mT
        pixels = functional.pixel_shuffle(scores.unflatten(2, cells.shape[2:]), 2).flatten(2)
        absent = self.absent(whole.mean((2, 3))).gather(1, classes)
        return torch.cat([pixels, absent[..., None]], -1)

    @torch.no_grad()
    def point(self, frame: Frames, object_class: str) -> tuple[float, float] | None:
        """Return (x, y) for a frame of `frame_size`, or None if no such object seems to show."""
        device, size = self.keys.weight.device, self.frame_size
        wanted = torch.tensor([[CLASS_INDEX[object_class]]], device=device)
        shares = self(torch.tensor(frame, device=device)[None], wanted)[0, 0].float().softmax(-1)
        if shares[-1] > 0.5:
            return None
        row, column = divmod(int(shares[:-1].argmax()), size)
        return (column + 0.5) / size, (row + 0.5) / size
