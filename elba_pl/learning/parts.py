"""A rank's part of a batch, and what makes the parts' gradients those of the whole."""

from collections.abc import Sequence
from typing import TypeVar

import torch
from torch import Tensor, distributed

from elba_pl.learning import ranks

T = TypeVar("T")


def own_part(items: Sequence[T]) -> list[T]:
    """Every so many, so that the parts of a batch that is sorted by length cost the same."""
    return list(items[ranks.rank() :: ranks.world_size()])


def joined(part: Sequence[T]) -> list[T]:
    """What `own_part` was given, from each rank's part."""
    parts = ranks.gather(list(part))
    return [parts[i % len(parts)][i // len(parts)] for i in range(sum(map(len, parts)))]


def joined_rows(part: Tensor, count: int) -> Tensor:
    """The `count` rows of all ranks, for a loss that every rank then computes in full.

    Each rank's gradient goes to its own rows alone. DDP will average what should be summed, so
    that gradient is multiplied by the number of ranks.
    """
    if (size := ranks.world_size()) == 1:
        return part
    placed = part.new_zeros(count, *part.shape[1:])
    placed[ranks.rank() :: size] = part
    return summed(placed) + size * (placed - placed.detach())


def summed(value: Tensor) -> Tensor:
    """Over the ranks, without a gradient."""
    total = value.detach().clone()
    if ranks.world_size() > 1:
        distributed.all_reduce(total)
    return total


def weighted(mean: Tensor, count: Tensor | int) -> Tensor:
    """A mean over this rank's `count` terms, scaled so that DDP gives the mean over all terms."""
    if (size := ranks.world_size()) == 1:
        return mean
    own = torch.as_tensor(count, device=mean.device)
    return mean * own * size / summed(own).clamp(min=1)
