"""A check that loaded weights are numbers. Spoilt ones would run, and be scored, without error."""

from collections.abc import Mapping
from pathlib import Path

import torch

from elba_pl.storage.errors import ElbaError


def require_finite(source: Path | str, tensors: Mapping[str, object], remedy: str) -> None:
    """Refuse weights that hold NaN or infinity. Values that are not tensors are passed over."""
    for name, tensor in tensors.items():
        # A sum is far quicker than a test of each number, and no sound weights overflow it.
        if isinstance(tensor, torch.Tensor) and not tensor.sum(dtype=torch.float32).isfinite():
            raise ElbaError(f"{source}: it is damaged, as {name} holds NaN or infinity. {remedy}")
