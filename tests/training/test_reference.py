"""The reference weights, and bundles that start from them."""

import shlex

import pytest

from elba_pl.cli.main import main
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.evaluate import evaluate
from elba_pl.learning.module import as_config
from elba_pl.settings.presets import configure
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.reference import REFERENCE, is_borrowed
from elba_pl.training.bundle.thresholds import read_calibration
from elba_pl.training.config import MODULES, TrainConfig


def test_they_are_small_whole_and_of_the_cpu_recipe():
    assert sum(file.stat().st_size for file in REFERENCE.root.rglob("*")) <= 25_000_000
    assert set(read_calibration(REFERENCE).by_budget) == {1, 3, 5, 10}
    assert REFERENCE.recipe("evaluator").depends_on == {
        "actioner": REFERENCE.weights_hash("actioner")
    }
    assert REFERENCE.recipe("actioner").twin_version == TWIN_VERSION
    for name in MODULES:
        wanted = getattr(configure(TrainConfig, "cpu"), name)
        assert as_config(REFERENCE.recipe(name).arguments["config"], type(wanted)) == wanted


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
