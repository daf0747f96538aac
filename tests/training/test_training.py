import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny import training

from elba_pl.learning.module import LearnedModule
from elba_pl.learning.precision import choose_precision
from elba_pl.learning.pretrained import merge_adapters
from elba_pl.paper_agent.actioner.et.module import ActionerModule
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.generator.module import GeneratorModule
from elba_pl.paper_agent.planner.t5.module import PlannerModule
from elba_pl.paper_agent.recipes import PaperRecipes
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.bundle import Bundle, read_curves
from elba_pl.training.training import Training

pytestmark = pytest.mark.slow

CURVES = {
    ("literal_weights", "actioner"): ["val/sr", "val/gc"],
    ("literal_weights", "planner"): ["val/rouge_l"],
    ("literal_weights", "generator"): ["val/rouge_l"],
    ("literal_weights", "evaluator"): ["val/sr", "val/recall_at_1", "val/recall_at_5"],
    ("weights", "actioner"): ["val/sr", "val/gc", "val/action_accuracy"],
    ("weights", "planner"): ["val/rouge_l"],
    ("weights", "evaluator"): ["val/sr", "val/rouge_l", "val/gain", "val/question_gain"],
    ("weights", "pointer"): ["val/accuracy"],
}
each_module = pytest.mark.parametrize(("recipe", "name"), CURVES)


@pytest.fixture
def bundle(literal_weights, tmp_path):
    return Bundle(shutil.copytree(literal_weights, tmp_path / "bundle"))


def train(corpus, bundle, name, recipe="literal_weights", **changes):
    Training(corpus, training(recipe, **{name: changes}), bundle).train(name)


@each_module
def test_the_checkpoint_loads_safely_and_matches_the_bundle(request, recipe, name):
    bundle = Bundle(request.getfixturevalue(recipe))
    kind = PaperRecipes().module_class(name, bundle.recipe(name).arguments)
    restored = kind.load_from_checkpoint(bundle.root / name / "last.ckpt", weights_only=True)
    torch.testing.assert_close(restored.state_dict(), bundle.load(name, kind).state_dict())


@each_module
def test_curves_have_a_point_for_each_epoch(request, recipe, name):
    curves = read_curves(Bundle(request.getfixturevalue(recipe)), name)
    points = 3 if name == "evaluator" else 2  # its curves begin with the weights it started from
    for tag in ["val/loss", *CURVES[recipe, name]]:
        assert len(curves[tag]) == points


@each_module
def test_a_stopped_training_resumes_to_the_same_weights(
    request, corpus, tmp_path, monkeypatch, recipe, name
):
    weights = request.getfixturevalue(recipe)
    bundle = Bundle(shutil.copytree(weights, tmp_path / "own", ignore=shutil.ignore_patterns(name)))
    start_batch, steps = LearnedModule.on_train_batch_start, []

    def crash_once(module, batch, batch_idx):
        steps.append(module.global_step)
        if len(steps) == module.schedule.steps:
            raise RuntimeError("power cut")
        start_batch(module, batch, batch_idx)

    monkeypatch.setattr(LearnedModule, "on_train_batch_start", crash_once)
    with pytest.raises(RuntimeError, match="power cut"):
        train(corpus, bundle, name, recipe)
    assert not bundle.has(name)
    train(corpus, bundle, name, recipe)
    assert steps.count(0) == 1 and not (bundle.root / name / "rounds").exists()
    assert bundle.weights_hash(name) == Bundle(weights).weights_hash(name)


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
