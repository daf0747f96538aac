import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from elba_pl.learning.module import LearnedModule
from elba_pl.learning.precision import choose_precision
from elba_pl.learning.pretrained import merge_adapters
from elba_pl.paper_agent.actioner.et.module import ActionerModule
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.generator.module import GeneratorModule
from elba_pl.paper_agent.planner.t5.module import PlannerModule
from elba_pl.settings.presets import configure
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.config import TrainConfig
from elba_pl.training.training import Training

KINDS = {
    "actioner": ActionerModule,
    "planner": PlannerModule,
    "generator": GeneratorModule,
    "evaluator": EvaluatorModule,
}
CURVES = {
    "actioner": ["val/sr", "val/gc"],
    "planner": ["val/rouge_l"],
    "generator": ["val/rouge_l"],
    "evaluator": ["val/recall_at_1", "val/recall_at_5", "val/question_recall_at_1"],
}


@pytest.fixture
def bundle(weights, tmp_path):
    return Bundle(shutil.copytree(weights, tmp_path / "bundle"))


def train(corpus, bundle, name, **changes):
    Training(corpus, configure(TrainConfig, "tiny", **{name: changes}), bundle).train(name)


@pytest.mark.parametrize("name", KINDS)
def test_the_checkpoint_loads_safely_and_matches_the_bundle(weights, name):
    restored = KINDS[name].load_from_checkpoint(weights / name / "last.ckpt", weights_only=True)
    torch.testing.assert_close(
        restored.state_dict(), Bundle(weights).load(name, KINDS[name]).state_dict()
    )


@pytest.mark.parametrize("name", KINDS)
def test_curves_have_a_point_for_each_epoch(weights, name):
    events = EventAccumulator(str(weights / name / "tensorboard")).Reload()
    points = 3 if name == "evaluator" else 2  # its curves begin with the weights it started from
    for tag in ["val/loss", *CURVES[name]]:
        assert len(events.Scalars(tag)) == points


@pytest.mark.parametrize("name", KINDS)
def test_a_stopped_training_resumes_to_the_same_weights(corpus, weights, bundle, monkeypatch, name):
    shutil.rmtree(bundle.root / name)
    start_batch, steps = LearnedModule.on_train_batch_start, []

    def crash_once(module, batch, batch_idx):
        steps.append(module.global_step)
        if len(steps) == module.schedule.steps:
            raise RuntimeError("power cut")
        start_batch(module, batch, batch_idx)

    monkeypatch.setattr(LearnedModule, "on_train_batch_start", crash_once)
    with pytest.raises(RuntimeError, match="power cut"):
        train(corpus, bundle, name)
    assert not bundle.has(name)
    train(corpus, bundle, name)
    assert steps.count(0) == 1
    resumed, straight = (
        load_file(root / name / "model.safetensors") for root in (bundle.root, weights)
    )
    torch.testing.assert_close(resumed, straight)


def test_a_training_stopped_after_its_last_checkpoint_only_writes_the_weights(corpus, bundle):
    before = bundle.weights_hash("actioner")
    (bundle.root / "actioner/model.safetensors").unlink()
    train(corpus, bundle, "actioner")
    assert bundle.weights_hash("actioner") == before


def test_a_shorter_last_epoch_is_validated(corpus, tmp_path):
    train(corpus, Bundle(tmp_path), "generator", schedule={"sample_steps": 5})
    events = EventAccumulator(str(tmp_path / "generator/tensorboard")).Reload()
    assert [point.step for point in events.Scalars("val/rouge_l")] == [2, 4]


def test_other_settings_never_overwrite_a_training(corpus, bundle):
    before = bundle.weights_hash("planner")
    with pytest.raises(ElbaError, match="differs in arguments.config.schedule.seed"):
        train(corpus, bundle, "planner", schedule={"seed": 1})
    assert bundle.weights_hash("planner") == before


def test_an_evaluator_belongs_to_one_actioner(corpus, bundle):
    shutil.rmtree(bundle.root / "actioner")
    train(corpus, bundle, "actioner", schedule={"seed": 1})
    with pytest.raises(ElbaError, match="another actioner.*elba train evaluator"):
        bundle.load("evaluator", EvaluatorModule)


def test_damaged_or_newer_weights_are_refused(bundle):
    shutil.copy(bundle.root / "actioner/model.safetensors", bundle.root / "planner")
    with pytest.raises(ElbaError, match="do not fit"):
        bundle.load("planner", PlannerModule)
    (bundle.root / "planner/model.safetensors").write_bytes(b"cut")
    with pytest.raises(ElbaError, match="model.safetensors.*elba train planner"):
        bundle.load("planner", PlannerModule)
    config = bundle.root / "generator/config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 99}))
    with pytest.raises(ElbaError, match="Upgrade elba_pl"):
        bundle.load("generator", GeneratorModule)


def test_adapters_on_a_pretrained_base_are_stored_alone(corpus, bundle, tmp_path):
    base = PlannerModule({"model": {"base": "random", "lora_rank": 0}}).network
    base.t5.save_pretrained(tmp_path / "t5")
    base.tokenizer.save_pretrained(tmp_path / "t5")
    shutil.rmtree(bundle.root / "planner")
    train(
        corpus,
        bundle,
        "planner",
        model={"base": str(tmp_path / "t5")},
        schedule={"sample_steps": 4},
    )
    assert all("lora" in key for key in load_file(bundle.root / "planner/model.safetensors"))
    network = bundle.load("planner", PlannerModule).network
    example = (["find the mug"], ["find mug"])
    adapted = network.loss(*example)
    merge_adapters(network)
    torch.testing.assert_close(network.loss(*example), adapted)
    assert adapted != base.loss(*example)


def test_the_marker_variant_trains(corpus, bundle):
    shutil.rmtree(bundle.root / "evaluator")
    train(corpus, bundle, "evaluator", model={"representation": "markers"})
    assert bundle.load("evaluator", EvaluatorModule).network.markers.shape == (4, 16)


def test_a_loss_that_is_not_finite_stops_training(corpus, tmp_path):
    with pytest.raises(ElbaError, match="lower learning rate"):
        train(corpus, Bundle(tmp_path), "generator", schedule={"learning_rate": 1e30})


@pytest.mark.parametrize(
    ("device", "has_bf16", "kind", "precision"),
    [
        ("cpu", True, ActionerModule, "32-true"),
        ("cuda", True, PlannerModule, "bf16-mixed"),
        ("cuda", False, ActionerModule, "16-mixed"),
        ("cuda", False, EvaluatorModule, "16-mixed"),
        ("cuda", False, PlannerModule, "32-true"),
        ("cuda", False, GeneratorModule, "32-true"),
    ],
)
def test_precision_follows_the_device(monkeypatch, device, has_bf16, kind, precision):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bf16)
    assert choose_precision(device, kind.survives_fp16) == precision
