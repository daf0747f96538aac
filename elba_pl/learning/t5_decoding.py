"""T5's decoding loop. Unlike `generate`, it drops finished rows, which halves its work."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

_SPARSEST = 0.8  # share of rows still running; dropping the others copies the cache


def decode(
    t5: Any, inputs: Any, samples: int, length: int, choose: Callable[[Tensor, Tensor, int], Tensor]
) -> Tensor:
    """Tokens, (sources, samples, length), padded after their end.

    `choose` gives the next tokens from the decoder's states, their rows' numbers and the step.
    """
    config, device, mask = t5.config, t5.device, inputs["attention_mask"]
    encoded = t5.encoder(**inputs).last_hidden_state
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
    last = torch.full((len(mask),), config.decoder_start_token_id, device=device)
    rows = torch.arange(len(mask) * samples, device=device)
    tokens = torch.full((len(rows), length), config.pad_token_id, device=device)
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
        if step == 0 and samples > 1:  # so far the samples of a source were one row
            (encoded, mask), hidden = keep(rows // samples), hidden[rows // samples]
        last = choose(hidden, rows, step)
        tokens[rows, step] = last.where(running, config.pad_token_id)
        running &= last != config.eos_token_id
        if not len(alive := running.nonzero()[:, 0]):
            break
        if len(alive) < _SPARSEST * len(rows):
            encoded, mask = keep(alive)
            rows, last, running = rows[alive], last[alive], running[alive]
    return tokens.view(-1, samples, length)
