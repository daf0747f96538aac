import math

import pytest
import torch
from lightning import LightningModule, Trainer
from torch import nn

from elba_pl.agent.confusion import EntropyConfusion, GradientConfusion
from elba_pl.learning.belief import Belief
from elba_pl.teach.actions import ACTIONS, Action


class Heads(LightningModule):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.actions, self.objects = nn.Linear(8, 17), nn.Linear(8, 97)
        self.hidden, self.skip = torch.randn(2, 5, 8)

    def forward(self, hidden, skip):
        return self.actions(hidden), self.objects(hidden + skip)

    def norms(self, rows=slice(None)):
        belief = Belief(self.hidden[rows] * 1, self.skip[rows] * 1, self)
        return [reading["gradient"] for reading in GradientConfusion(1).measure(belief)]

    def closed_form(self):
        gradient = 0
        for head, logits in zip(
            (self.actions, self.objects), self(self.hidden, self.skip), strict=True
        ):
            guess = nn.functional.one_hot(logits.argmax(-1), logits.shape[-1])
            gradient += (logits.softmax(-1) - guess) @ head.weight
        return gradient.norm(dim=-1).tolist()

    def test_step(self, batch, batch_idx):
        self.seen = torch.is_inference_mode_enabled(), self.norms()


def test_the_gradient_works_under_a_default_trainer_and_spares_parameters():
    heads = Heads()
    Trainer(accelerator="cpu", logger=False).test(heads, iter([0]), verbose=False)
    was_in_inference_mode, norms = heads.seen
    assert was_in_inference_mode
    assert norms == pytest.approx(heads.closed_form(), abs=1e-6)
    assert all(parameter.grad is None for parameter in heads.parameters())


def test_the_gradient_is_per_episode_and_fp32_under_autocast():
    heads = Heads()
    with torch.autocast("cpu", torch.bfloat16):
        alone = [heads.norms(slice(row, row + 1))[0] for row in range(5)]
    assert alone == pytest.approx(heads.closed_form(), abs=1e-6)


def test_entropy_is_in_nats():
    actions = torch.full((2, 17), -torch.inf)
    actions[0, :4] = actions[1, ACTIONS.index(Action.SLICE)] = 0
    belief = Belief(actions, torch.zeros(2, 97), lambda hidden, context: (hidden, context))
    assert EntropyConfusion(0.9, 0.9).measure(belief) == [
        pytest.approx({"action": math.log(4), "object": math.log(97), "interaction": 0}),
        pytest.approx({"action": 0, "object": math.log(97), "interaction": 1}),
    ]


def reading(action, obj, interaction):
    return {"action": action, "object": obj, "interaction": interaction}


@pytest.mark.parametrize(
    ("values", "is_high"),
    [
        ((1, 0, 0), True),
        ((0.9, 0, 0), False),
        ((0, 3, 0), False),
        ((0, 3, 1), True),
        ((0, 2, 1), False),
    ],
)
def test_line_4_of_algorithm_1(values, is_high):
    assert EntropyConfusion(0.9, 2).is_high(reading(*values)) == is_high


@pytest.mark.parametrize(
    ("before", "after", "has_fallen"),
    [
        ((1, 1, 0), (0.5, 2, 0), True),
        ((1, 1, 0), (1, 1, 0), False),
        ((1, 1, 1), (2, 0.5, 0), True),
        ((1, 1, 0), (2, 0.5, 1), False),
    ],
)
def test_line_14_of_algorithm_1(before, after, has_fallen):
    assert EntropyConfusion(0.9, 0.9).has_fallen(reading(*before), reading(*after)) == has_fallen
