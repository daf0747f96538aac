"""Settings that several modules have. Like every config, they need no torch."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.storage.errors import ElbaError

RANDOM_BASE = "random"  # a few thousand untrained parameters, for tests


@dataclass(frozen=True)
class Schedule:
    """How a module is optimised, with AdamW.

    Args:
        steps: Optimiser steps on real games. 0 keeps the module as it starts.
        sample_steps: Optimiser steps on synthetic games.
        epochs: How many times, evenly spaced, to validate and save a checkpoint. At most 3 on
            synthetic games.
        batch_size: Examples a step, over all ranks together.
        learning_rate: Peak learning rate.
        weight_decay: AdamW's decay, on every trained parameter.
        decay: linear warms up and falls to zero; halfway drops tenfold at half time, as E.T. does.
        clip_norm: Largest gradient norm; 0 for no clipping.
        val_examples: Most validation examples to use.
        seed: Seed of the initial weights, the batches and dropout.
    """

    steps: int = 1000
    sample_steps: int = 100
    epochs: int = 6
    batch_size: int = 8
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    decay: Literal["linear", "halfway", "none"] = "linear"
    clip_norm: float = 1.0
    val_examples: int = 96
    seed: int = 0

    def __post_init__(self) -> None:
        if (
            min(self.epochs, self.batch_size, self.val_examples) < 1
            or min(self.steps, self.sample_steps) < 0
        ):
            raise ElbaError(
                "A schedule needs epochs, batch_size and val_examples ≥ 1, and steps ≥ 0."
            )

    @property
    def steps_per_epoch(self) -> int:
        return -(-self.steps // self.epochs)


@dataclass(frozen=True)
class T5Config:
    """A pretrained text-to-text model.

    Args:
        base: Model name on the Hugging Face hub, a folder, or "random".
        lora_rank: Rank of the adapters; 0 fine-tunes every weight.
        dropout: Dropout while fine-tuning.
        dialogue_tokens: How much of the dialogue's end the model reads.
        output_tokens: Longest output.
    """

    base: str = "google-t5/t5-small"
    lora_rank: int = 16
    dropout: float = 0.0
    dialogue_tokens: int = 96
    output_tokens: int = 48
