"""The Episodic Transformer's settings."""

from dataclasses import dataclass, field
from typing import Literal

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Settings, setting


@dataclass(frozen=True)
class Quirks:
    """Faults of TEACh's E.T. that published numbers include. Imported weights have all of them.

    Args:
        pads_unknown_words: Each unknown word in the recorded dialogue becomes padding, which costs
            the dialogue a token at its end.
        cannot_stop: Choosing Stop is a failed action, and the next step ends the episode in error.
        may_choose_speech: Text and Navigation compete with the 17 actions, and fail if chosen.
        padded_loss: The action loss leaves Stop out, and is divided by the padded batch's size.
    """

    pads_unknown_words: bool = False
    cannot_stop: bool = False
    may_choose_speech: bool = False
    padded_loss: bool = False


RELEASED_QUIRKS = Quirks(True, True, True, True)


@dataclass(frozen=True)
class ImportedFeatures:
    """The visual features of an imported E.T., and the ResNet that is stored with it.

    Args:
        channels: Channels of the features, a quarter of the ResNet's.
        stem: Channels of the ResNet's first convolution.
        widths: Output channels of each of its stages. Empty if no ResNet was imported.
        depths: Bottleneck blocks in each stage.
    """

    channels: int
    stem: int = 0
    widths: tuple[int, ...] = ()
    depths: tuple[int, ...] = ()


@dataclass(frozen=True)
class ETConfig(Settings):
    """The Episodic Transformer's shape.

    Args:
        width: Width of the hidden state and of the feed-forward layers.
        heads: Attention heads.
        layers: Layers in each of the language and the joint encoder.
        visual_encoder: cnn is small and learned; resnet is a frozen pretrained ResNet-50.
        resnet_base: The ResNet's name on the Hugging Face hub, or a folder.
        frame_size: Side of a frame in pixels; a multiple of 32.
        cnn_channels: Output channels of the small encoder's three layers.
        stack_channels: Output channels of the two 1x1 convolutions on the visual features.
        dropout: Dropout in the transformer layers.
        attention_dropout: Dropout on attention weights; slow on a CPU.
        feature_dropout: Dropout on the visual features.
        dialogue_tokens: How much of the recorded dialogue's end is read.
        max_tokens: Room for that and kept pairs; the oldest pairs go when it is full.
        history_steps: How many steps of an instance's history are read.
        max_steps: Longest sequence of steps; when it is reached, only history_steps remain.
        positions: Size of the joint position table. Past it, the steps' positions slide down.
    """

    width: int = setting(128, least=1, most=LARGEST_SIZE)
    heads: int = setting(4, least=1)
    layers: int = setting(2, least=1, most=1000)
    visual_encoder: Literal["cnn", "resnet"] = "cnn"
    resnet_base: str = "microsoft/resnet-50"
    frame_size: int = setting(64, least=32, most=4096)
    cnn_channels: tuple[int, int, int] = setting((32, 48, 64), least=1, most=LARGEST_SIZE)
    stack_channels: tuple[int, int] = setting((64, 32), least=1, most=LARGEST_SIZE)
    dropout: float = setting(0.1, **SHARE)
    attention_dropout: float = setting(0.0, **SHARE)
    feature_dropout: float = setting(0.1, **SHARE)
    dialogue_tokens: int = setting(64, least=1)
    max_tokens: int = setting(128, least=1)
    history_steps: int = setting(16, least=1)
    max_steps: int = setting(80, least=1)
    positions: int = setting(1250, least=1, most=LARGEST_SIZE)
    quirks: Quirks = field(default_factory=Quirks)

    def __post_init__(self) -> None:
        super().__post_init__()
        rules = {
            "width is a multiple of 2 × heads": self.width % (2 * self.heads) == 0,
            "frame_size is a multiple of 32": self.frame_size % 32 == 0,
            "dialogue_tokens < max_tokens ≤ positions": (
                self.dialogue_tokens < self.max_tokens <= self.positions
            ),
            "history_steps < max_steps ≤ positions": (
                self.history_steps < self.max_steps <= self.positions
            ),
        }
        for rule, is_met in rules.items():
            if not is_met:
                raise ElbaError(f"Set actioner.model so that {rule}.")
