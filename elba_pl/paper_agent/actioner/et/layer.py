"""PyTorch's post-norm encoder layer, opened up so that keys and values can be kept."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from elba_pl.paper_agent.actioner.et.config import ETConfig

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
