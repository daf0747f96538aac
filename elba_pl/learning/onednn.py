"""Linear layers through oneDNN, which torch ships but leaves out of fp32 products."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode


class OneDnnLinears(TorchFunctionMode):
    """In this context, linear layers that run in fp32 on a CPU, without gradients, use oneDNN.

    On AMD's processors the usual library, MKL, takes up to twice as long for a few rows.
    """

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is torch.nn.functional.linear and len(args) == 3 and _suits(args[0]):
            return torch.ops.mkldnn._linear_pointwise(*args, "none", [], "")
        return function(*args, **kwargs or {})


def _suits(rows: Tensor) -> bool:
    is_plain = not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))
    is_fp32_on_cpu = rows.is_cpu and rows.dtype == torch.float32
    return is_plain and is_fp32_on_cpu and torch.backends.mkldnn.is_available()
