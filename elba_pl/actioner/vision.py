"""The Actioner's visual encoders, and E.T.'s convolution stack on their features."""

from itertools import pairwise
from typing import Any, Self

import torch
from torch import Tensor, nn

from elba_pl.actioner.config import ETConfig


class SmallCNN(nn.Module):
    """(n, 3, size, size) in 0..1 → (n, channels, size / 16, size / 16)."""

    def __init__(self, config: ETConfig) -> None:
        super().__init__()
        self.shape = (config.cnn_channels[-1], config.frame_size // 16)
        layers: list[nn.Module] = []
        for inputs, outputs in pairwise((3, *config.cnn_channels)):
            kernel, stride, padding = (3, 2, 1) if layers else (4, 4, 0)
            convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
            layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
        self.layers = nn.Sequential(*layers)

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images)


class FrozenResNet(nn.Module):
    """A ResNet's last feature map, with E.T.'s fourfold compression of its channels."""

    def __init__(self, config: ETConfig) -> None:
        from transformers import ResNetModel

        from elba_pl.learning.pretrained import fetching

        super().__init__()
        with fetching(config.resnet_base):
            resnet: Any = ResNetModel.from_pretrained(config.resnet_base)
        self.resnet = resnet.requires_grad_(False)
        self.shape = (resnet.config.hidden_sizes[-1] // 4, config.frame_size // 32)
        self.mean = nn.Buffer(torch.tensor([0.485, 0.456, 0.406])[:, None, None], persistent=False)
        self.std = nn.Buffer(torch.tensor([0.229, 0.224, 0.225])[:, None, None], persistent=False)

    def train(self, mode: bool = True) -> Self:
        return super().train(False)  # its batch statistics stay as they are

    def forward(self, images: Tensor) -> Tensor:
        maps = [
            self.resnet((x - self.mean) / self.std).last_hidden_state for x in images.split(128)
        ]
        return torch.cat(maps).unflatten(1, (4, -1)).mean(1)


def feature_stack(shape: tuple[int, int], config: ETConfig) -> nn.Sequential:
    """Features of `shape` (channels, side) → a vector of the model's width."""
    channels, side = shape
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise((channels, *config.stack_channels)):
        layers += [nn.Conv2d(inputs, outputs, 1), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    flat = config.stack_channels[-1] * side * side
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(flat, config.width))
