"""The Episodic Transformer (E.T.).

Language sees only language. Frame t and action t see the language, frames up to t, and action
t - 1. The output at frame t is the hidden state, which predicts action t.
"""

import math
from itertools import pairwise
from typing import Any, Self, cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from elba_pl.paper_agent.actioner.et.vocabulary import PAD, STEP_NAMES
from elba_pl.paper_agent.module_configs import ETConfig, ImportedFeatures
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.lexicon import OBJECT_CLASSES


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


# From Hopper on, torch prefers cuDNN's attention, which builds a plan for each new shape.
# Here nearly every call has one.
without_cudnn_attention = sdpa_kernel(
    [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
)


class Layer(nn.TransformerEncoderLayer):
    def __init__(self, config: ETConfig) -> None:
        super().__init__(config.width, config.heads, config.width, config.dropout, batch_first=True)
        self.width = config.width
        self.attention_dropout = config.attention_dropout

    def memory(self, tokens: Tensor) -> Tensor:
        """(batch, n, width) → keys and values, (batch, n, 2 × width)."""
        return self._project(tokens, slice(self.width, None))

    @without_cudnn_attention
    def attend(self, tokens: Tensor, memory: Tensor, allowed: Tensor) -> Tensor:
        """The layer's output for `tokens`. `allowed` is (batch, tokens or 1, memory)."""
        key, value = (self._split_heads(x) for x in memory.chunk(2, -1))
        dropout = self.attention_dropout if self.training else 0.0
        mixed = functional.scaled_dot_product_attention(
            self.queries(tokens), key, value, allowed[:, None], dropout
        )
        return self.absorb(tokens, mixed.transpose(1, 2).flatten(2))

    def queries(self, tokens: Tensor) -> Tensor:
        """(..., n, width) → (..., heads, n, head width)."""
        return self._split_heads(self._project(tokens, slice(self.width)))

    def absorb(self, tokens: Tensor, mixed: Tensor) -> Tensor:
        """All that follows attention."""
        tokens = self.norm1(tokens + self.dropout1(self.self_attn.out_proj(mixed)))
        return self.norm2(tokens + self._ff_block(tokens))

    def _split_heads(self, rows: Tensor) -> Tensor:
        return rows.unflatten(-1, (self.self_attn.num_heads, -1)).transpose(-3, -2)

    def _project(self, tokens: Tensor, rows: slice) -> Tensor:
        weight, bias = self.self_attn.in_proj_weight, self.self_attn.in_proj_bias
        return functional.linear(tokens, weight[rows], bias[rows])


def position_table(positions: int, width: int) -> Tensor:
    """The usual sinusoids, divided by √width as E.T. does."""
    angles = torch.arange(positions)[:, None] * 10000 ** (-torch.arange(0, width, 2) / width)
    return torch.stack((angles.sin(), angles.cos()), -1).flatten(1) / math.sqrt(width)


def joint_mask(words: int, steps: int, device: torch.device) -> Tensor:
    """`allowed[query, key]` over language, then frames, then actions."""
    step = torch.arange(steps, device=device)
    allowed = torch.zeros(words + 2 * steps, words + 2 * steps, dtype=torch.bool, device=device)
    allowed[:, :words] = True
    on_steps = torch.cat((step <= step[:, None], step == step[:, None] - 1), 1)
    allowed[words:, words:] = on_steps.repeat(2, 1)
    return allowed


class EpisodicTransformer(nn.Module):
    def __init__(
        self, config: ETConfig, vocabulary_size: int, visual: nn.Module | None = None
    ) -> None:
        """`visual` replaces the config's encoder; it needs a `shape` of (channels, side)."""
        super().__init__()
        self.config = config
        self.visual = visual or visual_encoder(config)
        shape = cast(tuple[int, int], self.visual.shape)
        self.feature_dropout = nn.Dropout(config.feature_dropout)
        self.frame_stack = feature_stack(shape, config)
        self.object_stack = feature_stack(shape, config)
        self.word_table = nn.Embedding(vocabulary_size, config.width)
        self.action_table = nn.Embedding(len(STEP_NAMES), config.width)
        self.positions = nn.Buffer(position_table(config.positions, config.width), persistent=False)
        self.language_norm = nn.LayerNorm(config.width)
        self.joint_norm = nn.LayerNorm(config.width)
        self.language_layers = nn.ModuleList(Layer(config) for _ in range(config.layers))
        self.joint_layers = nn.ModuleList(Layer(config) for _ in range(config.layers))
        self.action_head = nn.Linear(config.width, config.width)
        self.object_head = nn.Linear(config.width, len(OBJECT_CLASSES))
        for weight in (self.word_table.weight, self.action_table.weight, self.action_head.weight):
            nn.init.uniform_(weight, -0.1, 0.1)
        nn.init.zeros_(self.action_head.bias)

    def see(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """uint8 (n, size, size, 3) → frame embeddings and object skips, each (n, width)."""
        return self.embed(self.features(frames))

    def features(self, frames: Tensor) -> Tensor:
        """Encode frames, unless they are a frozen encoder's stored features already."""
        if frames.is_floating_point():
            return frames.to(self.positions.dtype)
        return self.visual(frames.permute(0, 3, 1, 2).to(self.positions.dtype) / 255)

    def embed(self, features: Tensor) -> tuple[Tensor, Tensor]:
        features = self.feature_dropout(features)
        return self.frame_stack(features), self.object_stack(features)

    def forward(self, words: Tensor, frames: Tensor, actions: Tensor) -> Tensor:
        """Hidden states, (batch, steps, width), of whole sequences that are padded at the end.

        Args:
            words: (batch, words) ids.
            frames: (batch, steps, width) embeddings.
            actions: (batch, steps) ids; action t follows frame t.
        """
        length, steps = words.shape[1], actions.shape[1]
        is_word = words != PAD
        language = self.language_norm(self.word_table(words) + self.positions[:length])
        for layer in layers_of(self.language_layers):
            language = layer.attend(language, layer.memory(language), is_word[:, None])

        # As many tokens go on as there are words, so padding within a dialogue cuts off its end.
        count = is_word.sum(1, keepdim=True)
        goes_on = torch.arange(length, device=words.device) < count
        first = count.clamp(max=self.config.positions - steps)
        timing = self.positions[first + torch.arange(steps, device=words.device)]
        parts = (
            language + self.positions[:length],
            frames + timing,
            self.action_table(actions) + timing,
        )
        tokens = self.joint_norm(torch.cat(parts, 1))
        is_key = nn.functional.pad(goes_on, (0, 2 * steps), value=True)
        allowed = joint_mask(length, steps, words.device) & is_key[:, None]
        wanted = slice(length, length + steps)
        for layer in layers_of(self.joint_layers):
            rows = wanted if layer is self.joint_layers[-1] else slice(None)
            tokens = layer.attend(tokens[:, rows], layer.memory(tokens), allowed[:, rows])
        return tokens

    def heads(self, hidden: Tensor, object_skip: Tensor) -> tuple[Tensor, Tensor]:
        """Logits over `STEP_NAMES` and `OBJECT_CLASSES`. Both heads are linear, as in E.T."""
        actions = nn.functional.linear(self.action_head(hidden), self.action_table.weight)
        return actions, self.object_head(hidden + object_skip)


def layers_of(stack: nn.ModuleList) -> list[Layer]:
    return cast(list[Layer], list(stack))
