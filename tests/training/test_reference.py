"""The reference weights, and bundles that start from them."""

import shlex
import shutil

import pytest
import torch
from msgspec import structs
from tiny import PAPERS_MODULES

from elba_pl.agents import eval_config, train_config
from elba_pl.assembly.models import open_models
from elba_pl.cli.main import main
from elba_pl.evaluation.evaluate import evaluate
from elba_pl.evaluation.experiments.definition import Request, read_experiment
from elba_pl.evaluation.experiments.run import run_experiment
from elba_pl.goal_agent.reader.module import ReaderModule
from elba_pl.learning.module import as_config
from elba_pl.paper_agent.calibration import read_calibration
from elba_pl.paper_agent.config import PaperTrainConfig
from elba_pl.report.results import read_results
from elba_pl.settings.workspace import runs_folder
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.training.bundle.bundle import (
    SHIPPED,
    SHIPPED_ROOT,
    Bundle,
    default_bundle,
    is_borrowed,
    read_curves,
)
from elba_pl.training.bundle.ship import ship
from elba_pl.training.training import Training


def test_all_that_ships_is_small():
    assert sum(file.stat().st_size for file in SHIPPED_ROOT.rglob("*")) <= 45_000_000


@pytest.mark.parametrize("preset", SHIPPED)
def test_each_bundle_is_whole_and_of_its_presets_recipe(preset):
    bundle, config = SHIPPED[preset], train_config({"preset": preset})
    assert set(bundle.modules()) == set(config.module_names)
    for name in config.modules:
        wanted = getattr(config, name)
        assert as_config(bundle.recipe(name).arguments["config"], type(wanted)) == wanted


def test_the_papers_agent_brings_its_thresholds_and_its_curves():
    bundle = SHIPPED["cpu-et"]
    calibration = read_calibration(bundle)
    assert set(calibration.by_budget) == {1, 3, 5, 10} and calibration.no_budget
    assert bundle.recipe("evaluator").depends_on == {"actioner": bundle.weights_hash("actioner")}
    assert bundle.recipe("actioner").twin_version == TWIN_VERSION
    for name, curve in {"actioner": "sr", "planner": "rouge_l", "evaluator": "sr"}.items():
        assert {"1_training", "val"} <= {tag.split("/")[0] for tag in read_curves(bundle, name)}
        assert f"val/{curve}" in read_curves(bundle, name)


def test_cpu_et_means_the_shipped_weights_until_one_is_trained_or_calibrated(
    reference, corpus, data, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    config, before = eval_config({"preset": "cpu-et"}), read_calibration(reference)
    assert default_bundle(corpus, config, PaperTrainConfig) == reference
    assert (
        main(["calibrate", f"--data={data}", "--budgets=7", "--limit=1", "--max-traj-steps=3"]) == 0
    )
    own = default_bundle(corpus, config, PaperTrainConfig)
    assert own.root == runs_folder(corpus, config) and all(map(own.has, PAPERS_MODULES))
    assert 7 in read_calibration(own).by_budget and read_calibration(reference) == before


@pytest.mark.slow
def test_the_shipped_et_acts_without_training(data, tmp_path):
    flags = {"data": data, "out": tmp_path, "split": "valid_seen", "ask": "never"}
    metrics = evaluate(eval_config({"preset": "cpu-et", **flags}))
    assert metrics["provenance"]["actioner"] == "listening E.T."
    assert metrics["goal_condition_success"]["completed_goal_conditions"] > 0


@pytest.mark.parametrize(("times", "minutes"), [(1, 40), (3, 120)])
def test_an_announced_time_follows_the_schedule(corpus, tmp_path, times, minutes):
    steps = train_config({}).belief.schedule.steps * times
    config = train_config({"belief": {"schedule": {"sample_steps": steps}}})
    training = Training(corpus, config, Bundle(tmp_path))
    training.recipes.minutes = {"belief": 40}
    assert f"about {minutes} minutes" in training._duration("belief")


def silent_success(data, split, out):
    metrics = evaluate(
        eval_config({"data": data, "split": split, "out": out, "ask": "never", "limit": 40})
    )
    assert "reference" in metrics["provenance"]["weights_origin"]
    return metrics["success"]["success_rate"]


@pytest.mark.slow
def test_they_serve_synthetic_games_without_training(data, tmp_path):
    assert silent_success(data, "valid_seen", tmp_path) >= 0.3


def test_they_serve_real_games(real_corpus, tmp_path):
    assert silent_success(real_corpus.folder.root, "divided_val_seen", tmp_path) >= 0.15


@pytest.mark.parametrize(("name", "preset"), [("belief", "cpu"), ("planner", "cpu-et")])
def test_they_are_never_trained_into(data, capsys, name, preset):
    assert main(["train", name, "--data", str(data), "--out", str(SHIPPED[preset].root)]) == 2
    assert "these are the reference weights" in capsys.readouterr().err


@pytest.fixture
def reference(weights, monkeypatch):
    """Tiny weights in the place of cpu-et's, so that nothing is downloaded."""
    monkeypatch.setitem(vars(SHIPPED["cpu-et"]), "root", weights)
    return SHIPPED["cpu-et"]


@pytest.fixture
def train(reference, data, tmp_path):
    def run(name):
        flags = ["--preset", "tiny", "--start", "reference", "--data", str(data)]
        assert main(["train", name, *flags, "--out", str(tmp_path / "my own")]) == 0
        bundle = Bundle(tmp_path / "my own")
        return bundle, {name for name in PAPERS_MODULES if not is_borrowed(bundle, name)}

    return run


def test_training_one_module_leaves_a_whole_bundle(train, reference, capsys):
    bundle, own = train("evaluator")
    assert own == {"evaluator"} and all(map(bundle.has, PAPERS_MODULES))
    assert bundle.recipe("evaluator").started_from == reference.weights_hash("evaluator")
    config = eval_config({"weights": bundle.root, "preset": "tiny"})
    origin = open_models(None, config).description(config)["weights_origin"]
    assert "generator copied from the reference; evaluator started from the reference" in origin
    line = capsys.readouterr().out.splitlines()[-1]
    assert f"make eval-seen WEIGHTS={shlex.quote(str(bundle.root))}" in line


def test_a_new_actioner_gets_its_own_evaluator_and_thresholds(train, reference):
    assert train("planner")[1] == {"planner"}
    bundle, own = train("actioner")
    assert own == {"planner", "actioner", "evaluator"}
    assert read_calibration(bundle).actioner_hash != reference.weights_hash("actioner")


@pytest.mark.slow
def test_one_module_from_scratch_is_evaluated_by_the_command_that_it_prints(data, tmp_path, capsys):
    flags = ["--belief.schedule.sample-steps=2", "--belief.schedule.epochs=1", "--start=scratch"]
    flags += ["--belief.schedule.val-examples=2", "--belief.samples=8"]
    assert main(["train", "belief", *flags, f"--data={data}", f"--out={tmp_path}"]) == 0
    assert f"make eval-seen WEIGHTS={tmp_path} " in capsys.readouterr().out
    design = read_experiment("headline")  # which that runs. The paper's rows need a download
    design = structs.replace(design, rows=design.rows[3:], baseline=design.rows[3].label)
    given = {"data": data, "weights": tmp_path, "limit": 1, "max_traj_steps": 2}
    found = read_results(run_experiment(Request(design, given, {})))
    assert [label.endswith(", yours") for label in found.runs] == [False, True] * 3


def test_shipping_takes_every_module_with_its_curves_and_no_checkpoint(weights, tmp_path):
    ship(trained := Bundle(weights), shipped := Bundle(tmp_path))
    for name in PAPERS_MODULES:
        is_halved = name == "generator"
        assert (shipped.weights_hash(name) == trained.weights_hash(name)) != is_halved
        kept = {key: each.float() for key, each in shipped.tensors(name).items()}
        torch.testing.assert_close(kept, trained.tensors(name), rtol=1e-3, atol=1e-6)
        assert read_curves(shipped, name).keys() == read_curves(trained, name).keys()
    assert read_calibration(shipped) and not [*tmp_path.rglob("*.ckpt")]


def test_a_reader_is_shipped_in_half_precision_and_still_opens(tmp_path):
    trained, shipped = Bundle(tmp_path / "trained"), Bundle(tmp_path / "shipped")
    shutil.copytree(SHIPPED["cpu"].root / "reader", trained.root / "reader")
    shipped.root.mkdir()
    network = trained.load("reader", ReaderModule).network
    trained.save_weights("reader", network)
    ship(trained, shipped)
    assert trained.tensors("reader")["keys.weight"].dtype == torch.float32
    assert {each.dtype for each in shipped.tensors("reader").values()} == {torch.float16}
    assert shipped.load("reader", ReaderModule).network.keys.weight.equal(network.keys.weight)
