"""The confusion module (§4.1): by entropy or by gradient."""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor, nn

from elba_pl.learning.belief import Belief
from elba_pl.teach.actions import CHOICES, INTERACTIONS

Confusion = dict[str, float]  # named figures; they are recorded with each consultation


class ConfusionMeasure(Protocol):
    def measure(self, belief: Belief) -> list[Confusion]:
        """Return the confusion of each episode, that is, of each row of `belief`."""
        ...

    def is_high(self, confusion: Confusion) -> bool: ...

    def has_fallen(self, before: Confusion, after: Confusion) -> bool: ...


@dataclass(frozen=True)
class EntropyConfusion:
    """Algorithm 1, in nats."""

    action_threshold: float
    object_threshold: float

    def measure(self, belief: Belief) -> list[Confusion]:
        with torch.no_grad(), torch.autocast(belief.hidden.device.type, enabled=False):
            actions, objects = belief.heads(_precise(belief.hidden), _precise(belief.context))
        columns = (_entropy(actions), _entropy(objects), actions.argmax(-1))
        return [
            {"action": action, "object": obj, "interaction": float(CHOICES[best] in INTERACTIONS)}
            for action, obj, best in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def is_high(self, confusion: Confusion) -> bool:
        """Line 4."""
        on_object = bool(confusion["interaction"]) and confusion["object"] > self.object_threshold
        return confusion["action"] > self.action_threshold or on_object

    def has_fallen(self, before: Confusion, after: Confusion) -> bool:
        """Line 14. Its test for an interaction is on the action preferred before the question."""
        on_object = bool(before["interaction"]) and _fell("object", before, after)
        return _fell("action", before, after) or on_object


@dataclass(frozen=True)
class GradientConfusion:
    """The norm of Eq. 8: the loss against the model's own best guesses, by the hidden state."""

    threshold: float

    def measure(self, belief: Belief) -> list[Confusion]:
        # A Trainer tests in inference mode, which `enable_grad` alone does not leave, and whose
        # tensors must be copied before autograd may use them.
        with (
            torch.inference_mode(False),
            torch.enable_grad(),
            torch.autocast(belief.hidden.device.type, enabled=False),
        ):
            hidden = _precise(belief.hidden).requires_grad_()
            # Summed, not averaged, so that a row's gradient does not depend on the batch.
            losses = [
                nn.functional.cross_entropy(logits, logits.argmax(-1), reduction="sum")
                for logits in belief.heads(hidden, _precise(belief.context))
            ]
            (gradient,) = torch.autograd.grad(losses, hidden)
        return [{"gradient": norm} for norm in gradient.norm(dim=-1).tolist()]

    def is_high(self, confusion: Confusion) -> bool:
        return confusion["gradient"] > self.threshold

    def has_fallen(self, before: Confusion, after: Confusion) -> bool:
        return _fell("gradient", before, after)


def _fell(figure: str, before: Confusion, after: Confusion) -> bool:
    """A pair that only displaces its own copy changes nothing, but for rounding."""
    return after[figure] < before[figure] - 1e-12


def _precise(tensor: Tensor) -> Tensor:
    """A copy in at least fp32."""
    return tensor.detach().to(torch.promote_types(tensor.dtype, torch.float32), copy=True)


def _entropy(logits: Tensor) -> Tensor:
    return torch.special.entr(logits.softmax(-1)).sum(-1)
