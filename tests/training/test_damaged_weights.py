"""Damaged weights are refused, by the name of their file."""

import shutil

import pytest
import torch
from safetensors.torch import save

from elba_pl.learning.pretrained import read_checkpoint
from elba_pl.paper_agent.calibration import read_calibration
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.bundle import SHIPPED, Bundle


@pytest.mark.parametrize("filling", [b"", b"\xff"], ids=["cut", "nan"])
def test_a_damaged_actioner_is_named_by_whatever_meets_it_first(weights, tmp_path, filling):
    for name in ("actioner", "evaluator"):
        shutil.copytree(weights / name, tmp_path / name)
    bundle, file = Bundle(tmp_path), tmp_path / "actioner" / "model.safetensors"
    third = len(content := file.read_bytes()) // 3
    file.write_bytes(content[:-third] + filling * third)
    for use in (
        lambda: read_calibration(bundle),
        lambda: bundle.load("evaluator", EvaluatorModule),
        lambda: bundle.fill("actioner", torch.nn.Identity()),
    ):
        with pytest.raises(ElbaError, match=f"^{file}: it is damaged"):
            use()


@pytest.mark.parametrize("value", [torch.nan, torch.inf, -torch.inf])
def test_one_number_that_is_not_finite_is_enough(tmp_path, value):
    tensors = {"bias": torch.tensor([0.5, value])}
    (tmp_path / "planner").mkdir()
    (tmp_path / "planner" / "model.safetensors").write_bytes(save(tensors))
    torch.save(tensors, tmp_path / "detector.pth")
    with pytest.raises(ElbaError, match="model.safetensors: .* bias holds NaN or infinity"):
        Bundle(tmp_path).tensors("planner")
    with pytest.raises(ElbaError, match="detector.pth: .* bias holds NaN or infinity"):
        read_checkpoint(tmp_path / "detector.pth")


def test_the_shipped_weights_are_sound():
    assert all(bundle.tensors(name) for bundle in SHIPPED.values() for name in bundle.modules())
