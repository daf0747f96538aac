"""The Actioner's visual encoders, and E.T.'s convolution stack on their features."""

from itertools import pairwise
from typing import Any, Self

import torch
from torch import Tensor, nn

from elba_pl.paper_agent.actioner.et.config import ETConfig, ImportedFeatures
from elba_pl.storage.errors import ElbaError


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

    def __init__(self, resnet: Any, frame_size: int) -> None:
        super().__init__()
        self.resnet = resnet
        self.shape = (resnet.config.hidden_sizes[-1] // 4, frame_size // 32)
        self.mean = nn.Buffer(torch.tensor([0.485, 0.456, 0.406])[:, None, None], persistent=False)
        self.std = nn.Buffer(torch.tensor([0.229, 0.224, 0.225])[:, None, None], persistent=False)

    def train(self, mode: bool = True) -> Self:
        return super().train(False)  # its batch statistics stay as they are

    @torch.no_grad()
    def forward(self, images: Tensor) -> Tensor:
        maps = [
            self.resnet((x - self.mean) / self.std).last_hidden_state for x in images.split(128)
        ]
        return compress(torch.cat(maps))


class MissingResNet(nn.Module):
    """The place of the ResNet that an E.T. was imported without."""

    def __init__(self, shape: tuple[int, int]) -> None:
        super().__init__()
        self.shape = shape

    def forward(self, images: Tensor) -> Tensor:
        raise ElbaError(
            "This Actioner was imported without its ResNet, so it cannot see. Run "
            "`elba import-et` again with --backbone fasterrcnn_model.pth."
        )


def compress(maps: Tensor) -> Tensor:
    """Average channels that lie a quarter of the stack apart, not neighbours."""
    return maps.unflatten(1, (4, -1)).mean(1)


def visual_encoder(config: ETConfig) -> nn.Module:
    if config.visual_encoder == "cnn":
        return SmallCNN(config)
    from transformers import ResNetModel

    from elba_pl.learning.pretrained import load_pretrained

    resnet = load_pretrained(ResNetModel, config.resnet_base)
    return FrozenResNet(resnet.requires_grad_(False), config.frame_size)


def imported_encoder(features: ImportedFeatures, frame_size: int) -> nn.Module:
    """Its weights have no other source, so they are not marked frozen, and a bundle stores them."""
    if not features.widths:
        return MissingResNet((features.channels, frame_size // 32))
    from transformers import ResNetConfig, ResNetModel

    shape: dict[str, Any] = {
        "embedding_size": features.stem,
        "hidden_sizes": list(features.widths),
        "depths": list(features.depths),
    }
    return FrozenResNet(ResNetModel(ResNetConfig(**shape)), frame_size)


def feature_stack(shape: tuple[int, int], config: ETConfig) -> nn.Sequential:
    """Features of `shape` (channels, side) → a vector of the model's width."""
    channels, side = shape
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise((channels, *config.stack_channels)):
        layers += [nn.Conv2d(inputs, outputs, 1), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    flat = config.stack_channels[-1] * side * side
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(flat, config.width))
