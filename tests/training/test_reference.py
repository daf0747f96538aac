"""The reference weights, and bundles that start from them."""

import shlex

import pytest
from elba_pl.evaluation.default_weights import default_bundle, with_own_bundle
from elba_pl.training.bundle.thresholds import read_calibration
from elba_pl.training.durations import expected_duration
from elba_pl.training.migration import as_begun

from elba_pl.cli.main import main
from elba_pl.evaluation.evaluate import evaluate
from elba_pl.learning.module import as_config
from elba_pl.paper_agent.evaluator.config import EvaluatorConfig
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import configure
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.training.bundle.bundle import Bundle, read_curves
from elba_pl.training.bundle.reference import REFERENCE, SHIPPED, is_borrowed
from elba_pl.training.config import MODULES, TrainConfig


def test_all_that_ships_is_small():
    assert sum(file.stat().st_size for file in REFERENCE.root.rglob("*")) <= 45_000_000


@pytest.mark.parametrize("preset", SHIPPED)
def test_each_bundle_is_whole_and_of_its_presets_recipe(preset):
    bundle = SHIPPED[preset]
    assert set(read_calibration(bundle).by_budget) == {1, 3, 5, 10}
    assert bundle.recipe("evaluator").depends_on == {"actioner": bundle.weights_hash("actioner")}
    assert bundle.recipe("actioner").twin_version == TWIN_VERSION
    for name in configure(TrainConfig, preset).modules:
        wanted = getattr(configure(TrainConfig, preset), name)
        assert as_config(bundle.recipe(name).arguments["config"], type(wanted)) == wanted
    assert bundle.weights_hash("generator") == REFERENCE.weights_hash("generator")


def test_the_papers_method_brings_its_curves():
    assert "headline/actioner_sr" in read_curves(SHIPPED["cpu-et"], "actioner")
    assert "headline/planner_rouge_l" in read_curves(SHIPPED["cpu-et"], "planner")
    assert "headline/evaluator_sr" in read_curves(SHIPPED["cpu-et"], "evaluator")


def test_cpu_et_means_the_shipped_weights_until_one_is_trained(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = configure(EvalConfig, "cpu-et")
    assert default_bundle(corpus, config) == SHIPPED["cpu-et"]
    own = Bundle(with_own_bundle(corpus, config).weights)
    assert default_bundle(corpus, config) == own != SHIPPED["cpu-et"]
    assert all(own.folder(name).is_relative_to(own.root) and own.has(name) for name in MODULES)


@pytest.mark.slow
def test_the_shipped_et_acts_without_training(data, tmp_path):
    flags = {"data": data, "out": tmp_path, "split": "valid_seen", "ask": "never"}
    metrics = evaluate(configure(EvalConfig, "cpu-et", **flags))
    assert metrics["provenance"]["actioner"] == "E.T."
    assert metrics["goal_condition_success"]["completed_goal_conditions"] > 0


def test_a_cpu_et_training_of_the_first_release_goes_on_as_it_began(tmp_path):
    config, bundle = configure(TrainConfig, "cpu-et"), Bundle(tmp_path)
    recipe = SHIPPED["cpu-et"].recipe("evaluator")
    bundle.save_recipe("evaluator", recipe)
    assert as_begun(config, bundle, "evaluator") == config
    stored = recipe.arguments["config"]
    del stored["model"]["lora_rank"]
    stored["schedule"]["learning_rate"], recipe.with_synthetic = 2e-4, False
    bundle.save_recipe("evaluator", recipe)
    resumed = as_begun(config, bundle, "evaluator")
    assert resumed.evaluator == as_config(stored, EvaluatorConfig)
    assert not resumed.with_synthetic


def test_an_announced_time_follows_the_schedule():
    longer = configure(TrainConfig, "cpu", actioner={"schedule": {"steps": 70_000}})
    assert "about 400 minutes" in expected_duration(longer, "actioner", is_synthetic=False)
    assert "about 8 minutes" in expected_duration(longer, "actioner", is_synthetic=True)


def silent_success(data, split, out):
    metrics = evaluate(
        configure(EvalConfig, data=data, split=split, out=out, ask="never", limit=40)
    )
    assert "reference" in metrics["provenance"]["weights_origin"]
    return metrics["success"]["success_rate"]


@pytest.mark.slow
def test_they_serve_synthetic_games_without_training(data, tmp_path):
    assert silent_success(data, "valid_seen", tmp_path) >= 0.3


def test_they_serve_real_games(real_corpus, tmp_path):
    assert silent_success(real_corpus.folder.root, "divided_val_seen", tmp_path) >= 0.15


def test_they_are_never_written_to(data, capsys):
    assert main(["train", "planner", "--data", str(data), "--out", str(REFERENCE.root)]) == 2
    assert main(["calibrate", "--data", str(data)]) == 2
    assert main(["calibrate", "--data", str(data), "--weights", str(REFERENCE.root)]) == 2
    assert capsys.readouterr().err.lower().count("reference weights") == 3


@pytest.fixture
def train(data, stream_weights, tmp_path, monkeypatch):
    """With tiny weights as the reference, so that nothing is downloaded."""
    monkeypatch.setitem(vars(REFERENCE), "root", stream_weights)

    def run(name):
        flags = ["--preset", "tiny-stream", "--start", "reference", "--data", str(data)]
        assert main(["train", name, *flags, "--out", str(tmp_path / "my own")]) == 0
        bundle = Bundle(tmp_path / "my own")
        return bundle, {name for name in MODULES if not is_borrowed(bundle, name)}

    return run


def test_training_one_module_leaves_a_whole_bundle(train, capsys):
    bundle, own = train("evaluator")
    assert own == {"evaluator"} and all(map(bundle.has, MODULES))
    assert bundle.recipe("evaluator").started_from == REFERENCE.weights_hash("evaluator")
    line = capsys.readouterr().out.splitlines()[-1]
    assert f"make eval-seen WEIGHTS={shlex.quote(str(bundle.root))}" in line


def test_a_new_actioner_gets_its_own_evaluator_and_thresholds(train):
    assert train("planner")[1] == {"planner"}
    bundle, own = train("actioner")
    assert own == {"planner", "actioner", "evaluator"}
    assert read_calibration(bundle).actioner_hash != REFERENCE.weights_hash("actioner")
