"""The task head: a log-linear model of a task and its parameters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from elba_pl.goal_agent.belief.cues import BAGS, Cues
from elba_pl.goal_agent.belief.slots import FAMILIES, NAMES, PLACES, SLOTS, UNSET
from elba_pl.goal_agent.config import BeliefShape

_COLUMNS = len(FAMILIES)
# A name's scores: as the thing and as the place to put, alone and for "in one", and to clean.
_THING, _PLACE, _THING_TOGETHER, _PLACE_TOGETHER, _CLEANED = range(5)
_PLACE_ROWS = [NAMES.index(place) for place in PLACES]
_IS_VALUE = torch.arange(_COLUMNS) < torch.tensor([[len(slot.values)] for slot in SLOTS.values()])


class CueBatch(NamedTuple):
    hashes: Tensor
    bags: Tensor  # counted through the batch
    dialogues: int

    @classmethod
    def of(cls, cues: Sequence[Cues]) -> "CueBatch":
        hashes = np.concatenate([each.hashes for each in cues])
        bags = np.concatenate([each.bags + row * BAGS for row, each in enumerate(cues)])
        return cls(torch.from_numpy(hashes), torch.from_numpy(bags), len(cues))


class TaskChoices(NamedTuple):
    """Log-probabilities. All but the first are given the family."""

    family: Tensor  # (dialogues, FAMILIES)
    put: Tensor  # (dialogues, 2 * NAMES * PLACES)
    clean: Tensor  # (dialogues, NAMES)
    slots: Tensor  # (dialogues, SLOTS, values)

    def likelihood(self, choices: Tensor) -> Tensor:
        """Return the log-probability of each dialogue's task, from its `choices_of`."""
        parts = [
            nn.functional.nll_loss(scores, choices[:, at], ignore_index=UNSET, reduction="none")
            for at, scores in enumerate(self[:3])
        ]
        slots = nn.functional.nll_loss(
            self.slots.transpose(1, 2), choices[:, 3:], ignore_index=UNSET, reduction="none"
        )
        return -slots.sum(1) - sum(parts)


class TaskHead(nn.Module):
    def __init__(self, shape: BeliefShape) -> None:
        super().__init__()
        self.cue_dropout = shape.cue_dropout
        self.cues = nn.Parameter(torch.zeros(shape.cue_buckets, _COLUMNS))
        self.priors = nn.Parameter(torch.zeros(BAGS, _COLUMNS))
        self.pairs = nn.Parameter(torch.zeros(2, len(NAMES), len(PLACES)))

    def forward(self, batch: CueBatch) -> Tensor:
        """Return the summed weights of each bag's cues: (dialogues, BAGS, columns)."""
        hashes, bags = batch.hashes.to(self.cues.device), batch.bags.to(self.cues.device)
        weights = self.cues.index_select(0, hashes % len(self.cues))
        weights = weights * nn.functional.dropout(
            weights.new_ones(len(weights), 1), self.cue_dropout, self.training
        )
        sums = weights.new_zeros(batch.dialogues * BAGS, _COLUMNS).index_add(0, bags, weights)
        return sums.view(-1, BAGS, _COLUMNS) + self.priors

    def choices(self, scores: Tensor) -> TaskChoices:
        slots, names = scores[:, 2 : 2 + len(SLOTS)], scores[:, -len(NAMES) :]
        places = names[:, _PLACE_ROWS]
        together = names[..., _THING] + names[..., _THING_TOGETHER] + scores[:, 1, :1]
        things = torch.stack([names[..., _THING], together], 1)
        together = places[..., _PLACE] + places[..., _PLACE_TOGETHER]
        put = things[..., None] + torch.stack([places[..., _PLACE], together], 1)[:, :, None]
        return TaskChoices(
            scores[:, 0].log_softmax(-1),
            (put + self.pairs + self.pairs.sum(0)).flatten(1).log_softmax(-1),
            names[..., _CLEANED].log_softmax(-1),
            slots.masked_fill(~_IS_VALUE.to(slots.device), -1e4).log_softmax(-1),
        )

    def penalty(self) -> Tensor:
        return self.cues.square().sum() + self.pairs.square().sum() + self.priors.square().sum() / 4
