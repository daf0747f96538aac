"""Drawing several plans for each dialogue from a T5."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from elba_pl.learning.t5_decoding import decode
from elba_pl.storage.draws import keyed_random


def draws_for(source: str, samples: int, length: int, seed: int = 0) -> Tensor:
    """(samples, length) numbers in 0..1 that depend on the source alone, never on its batch.

    Each step's numbers are evenly spread, so that a few samples cover the distribution.
    """
    rng = keyed_random(seed, source, "plans")
    steps = [
        [(rank + rng.random()) / samples for rank in rng.sample(range(samples), samples)]
        for _ in range(length)
    ]
    return torch.tensor(steps).T


def sample_tokens(
    t5: Any,
    inputs: Any,
    allowed: Sequence[int],
    draws: Tensor,
    temperature: float,
    end_penalty: float,
) -> Tensor:
    """Ancestral samples, (sources, samples, length), padded after their end.

    `end_penalty` is taken off the end token's logit, after the temperature.

    Unlike `generate`, this takes its random numbers as an argument, and computes logits for the
    `allowed` tokens alone.
    """
    _, samples, length = draws.shape
    config, device = t5.config, t5.device
    vocabulary = torch.tensor(allowed, device=device)
    is_scaled = getattr(config, "scale_decoder_outputs", config.tie_word_embeddings)
    head = t5.lm_head.weight[vocabulary] * (config.d_model**-0.5 if is_scaled else 1)
    penalty = end_penalty * (vocabulary == config.eos_token_id)
    draws = draws.flatten(0, 1).to(device)

    def draw(hidden: Tensor, rows: Tensor, step: int) -> Tensor:
        shares = ((hidden @ head.T).float() / temperature - penalty).softmax(-1).cumsum(-1)
        return vocabulary[(shares[:, :-1] < draws[rows, step, None]).sum(-1)]

    return decode(t5, inputs, samples, length, draw)
