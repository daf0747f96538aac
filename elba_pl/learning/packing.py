"""Faster linear layers for pretrained text models that no longer learn.

For each product, torch copies the weights into the layout that the processor wants. With the few
rows of a question, that takes a third of the time. oneDNN, which torch ships, can do it once.
"""

from functools import cached_property

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from elba_pl.storage.errors import ElbaError

_TYPICAL_ROWS = 64


def pack_linears(network: nn.Module, in_bf16: bool = False) -> None:
    """Speed up a network's pretrained parts, whenever they run in fp32 on a CPU without gradients.

    Args:
        network: Its weights must not change afterwards.
        in_bf16: Round the factors of those products, and nothing else, to bf16.
    """
    has_onednn = torch.backends.mkldnn.is_available()
    if in_bf16 and not (has_onednn and torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        raise ElbaError("This CPU has no bf16 products. Leave out --text-precision.")
    bases = [part for part in network.modules() if isinstance(part, PreTrainedModel)]
    for layer in {layer for base in bases for layer in base.modules()}:
        if has_onednn and type(layer) is nn.Linear:
            product = _PackedProduct(layer, torch.bfloat16 if in_bf16 else torch.float32)
            layer.forward = product  # type: ignore[assignment]


class _PackedProduct:
    def __init__(self, layer: nn.Linear, dtype: torch.dtype) -> None:
        self._layer, self._dtype = layer, dtype

    def __call__(self, rows: Tensor) -> Tensor:
        is_plain = not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))
        if not (is_plain and rows.is_cpu and rows.dtype == torch.float32):
            return nn.functional.linear(rows, self._layer.weight, self._layer.bias)
        factors = rows.to(self._dtype), self._weight, self._layer.bias
        return torch.ops.mkldnn._linear_pointwise(*factors, "none", [], "").float()

    @cached_property
    def _weight(self) -> Tensor:
        weight = self._layer.weight.detach().to(self._dtype)
        return torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
