"""Drawing several plans for each dialogue from a T5."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from elba_pl.contracts.draws import keyed_random


def draws_for(source: str, samples: int, length: int) -> Tensor:
    """(samples, length) numbers in 0..1 that depend on the source alone, never on its batch.

    Each step's numbers are evenly spread, so that a few samples cover the distribution.
    """
    chance = keyed_random(0, source, "plans")
    steps = [
        [(rank + chance.random()) / samples for rank in chance.sample(range(samples), samples)]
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
    Unlike `generate`, this takes its random numbers as an argument, computes logits for the
    `allowed` tokens alone and drops finished rows, which makes it several times faster.
    """
    sources, samples, length = draws.shape
    config, device = t5.config, t5.device
    vocabulary = torch.tensor(allowed, device=device)
    is_scaled = getattr(config, "scale_decoder_outputs", config.tie_word_embeddings)
    head = t5.lm_head.weight[vocabulary] * (config.d_model**-0.5 if is_scaled else 1)
    penalty = end_penalty * (vocabulary == config.eos_token_id)
    draws = draws.flatten(0, 1).to(device)
    tokens = torch.full_like(draws, config.pad_token_id, dtype=torch.long)

    encoded, mask = t5.encoder(**inputs).last_hidden_state, inputs["attention_mask"]
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
    last = torch.full((sources,), config.decoder_start_token_id, device=device)
    rows = torch.arange(sources * samples, device=device)
    running = torch.ones_like(rows, dtype=torch.bool)

    def keep(indices: Tensor) -> tuple[Tensor, Tensor]:
        cache.batch_select_indices(indices)
        return encoded[indices], mask[indices]

    for step in range(length):
        hidden = t5.decoder(
            input_ids=last[:, None],
            encoder_hidden_states=encoded,
            encoder_attention_mask=mask,
            cache=cache,
            use_cache=True,
        ).last_hidden_state[:, 0]
        if step == 0:  # so far the samples of a source were one row
            (encoded, mask), hidden = keep(rows // samples), hidden[rows // samples]
        shares = ((hidden @ head.T).float() / temperature - penalty).softmax(-1).cumsum(-1)
        last = vocabulary[(shares[:, :-1] < draws[rows, step, None]).sum(-1)]
        tokens[rows[running], step] = last[running]
        running &= last != config.eos_token_id
        if not running.any():
            break
        if running.float().mean() < 0.8:  # dropping rows copies the cache, so not at every step
            alive = running.nonzero()[:, 0]
            (encoded, mask), rows, last, running = (
                keep(alive),
                rows[alive],
                last[alive],
                running[alive],
            )
    return tokens.view(sources, samples, length)
