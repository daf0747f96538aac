"""Settings that several modules have. Like every config, they need no torch."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.storage.settings import (
    HIGHEST_SEED,
    LARGEST_SIZE,
    LOWEST_SEED,
    SHARE,
    Settings,
    setting,
)

RANDOM_BASE = "random"  # a few thousand untrained parameters, for tests


@dataclass(frozen=True)
class Schedule(Settings):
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

    steps: int = setting(1000, least=0)
    sample_steps: int = setting(100, least=0)
    epochs: int = setting(6, least=1)
    batch_size: int = setting(8, least=1, most=1_000_000)
    learning_rate: float = setting(1e-3, least=0)
    weight_decay: float = setting(0.0, least=0)
    decay: Literal["linear", "halfway", "none"] = "linear"
    clip_norm: float = setting(1.0, least=0)
    val_examples: int = setting(96, least=1)
    seed: int = setting(0, least=LOWEST_SEED, most=HIGHEST_SEED)

    @property
    def steps_per_epoch(self) -> int:
        return -(-self.steps // self.epochs)


@dataclass(frozen=True)
class T5Config(Settings):
    """A pretrained text-to-text model.

    Args:
        base: Model name on the Hugging Face hub, a folder, or "random".
        lora_rank: Rank of the adapters; 0 fine-tunes every weight.
        dropout: Dropout while fine-tuning.
        dialogue_tokens: How much of the dialogue's end the model reads.
        output_tokens: Longest output.
    """

    base: str = "google-t5/t5-small"
    lora_rank: int = setting(16, least=0, most=LARGEST_SIZE)
    dropout: float = setting(0.0, **SHARE)
    dialogue_tokens: int = setting(96, least=1)
    output_tokens: int = setting(48, least=1, most=LARGEST_SIZE)
