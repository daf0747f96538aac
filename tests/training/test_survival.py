"""Trainings that are killed, that meet each other, or that find the wrong files."""

import json
import shutil
import signal
from pathlib import Path

import forks
import killed
import pytest
import torch
from tiny import PAPERS_MODULES

from elba_pl.cli.main import main
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.generator.module import GeneratorModule
from elba_pl.training.bundle.bundle import Bundle

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def out(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("killed")
    assert forks.status(forks.launch(killed.__file__, data, folder)) == 0
    return folder


@pytest.fixture(scope="module")
def statuses(out):
    return json.loads((out / "statuses.json").read_text())


def test_a_training_killed_at_every_stage_reaches_the_same_bytes(out, statuses):
    moments = (out / "moments.txt").read_text().splitlines()
    files = "config.json rounds/0.msgpack rounds/1.msgpack model.safetensors thresholds.json"
    assert {f"actioner/{name}" for name in [*files.split(), "last.ckpt again"]} < {*moments}
    assert {"a round", "a step", "tidying", "evaluator/model.safetensors"} < {*moments}
    assert statuses["killed"] == [-signal.SIGKILL] * len(moments) + [0]
    for name in [
        *(f"{name}/model.safetensors" for name in PAPERS_MODULES),
        "actioner/thresholds.json",
    ]:
        assert (out / "killed" / name).read_bytes() == (out / "unbroken" / name).read_bytes()
    left = [path.name for path in (out / "killed").glob("*/*")]
    assert not [name for name in left if name == "rounds" or name.startswith(".")]


def test_sigterm_in_a_round_stops_at_once_and_is_no_success(out, statuses):
    assert statuses["terminated"] == 128 + signal.SIGTERM
    assert not (out / "term/actioner/rounds/0.msgpack").exists()


def test_two_commands_in_one_folder_do_not_mix(out, statuses):
    def weights(folder):
        return Bundle(out / folder).weights_hash("actioner")

    assert statuses["twins"] == [0, 0] and weights("twins") == weights("unbroken")
    assert sorted(statuses["rivals"]) == [0, 2]
    winner = statuses["rivals"].index(0)
    assert (
        Bundle(out / "rivals").recipe("actioner").arguments["config"]["schedule"]["seed"] == winner
    )
    assert (weights("rivals") == weights("unbroken")) == (winner == 0)


@pytest.fixture
def bundle(weights, tmp_path):
    return Bundle(shutil.copytree(weights, tmp_path / "bundle"))


@pytest.fixture
def train(data, bundle):
    where = ["--data", str(data), "--out", str(bundle.root)]
    return lambda name, *flags: main(["train", name, "--preset", "tiny", *where, *flags])


class _Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def with_other_seed(path):
    checkpoint = torch.load(path)
    checkpoint["hyper_parameters"]["config"]["schedule"]["seed"] = 1
    torch.save(checkpoint, path)


def without_a_tensor(path):
    checkpoint = torch.load(path)
    checkpoint["state_dict"].popitem()
    torch.save(checkpoint, path)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:999]), "last.ckpt: it is damaged"),
        (lambda path: torch.save(_Touches(path.with_name("ran")), path), "last.ckpt: it is dam"),
        (without_a_tensor, "not this module's checkpoint"),
        (with_other_seed, "last.ckpt: it is from a training with other settings"),
        (lambda path: path.with_name("config.json").unlink(), "last.ckpt but no config.json"),
    ],
)
def test_a_wrong_checkpoint_is_refused(bundle, train, capsys, spoil, message):
    (bundle.root / "generator/model.safetensors").unlink()
    spoil(bundle.root / "generator/last.ckpt")
    assert train("generator") == 2
    assert message in capsys.readouterr().err
    assert not bundle.has("generator") and not (bundle.root / "generator/ran").exists()


def test_weights_that_a_finite_loss_spoilt_are_not_saved(bundle, train, capsys, monkeypatch):
    def spoil(module):
        next(module.parameters()).grad.fill_(torch.nan)

    monkeypatch.setattr(GeneratorModule, "on_after_backward", spoil)
    shutil.rmtree(bundle.root / "generator")
    assert train("generator", "--generator.schedule.sample_steps", "1") == 2
    assert "not finite after step 0" in capsys.readouterr().err
    assert not bundle.has("generator") and not (bundle.root / "generator/last.ckpt").exists()


def test_a_new_actioner_sets_a_trained_evaluator_aside_and_gets_another(bundle, train, capsys):
    before = bundle.weights_hash("evaluator")
    shutil.rmtree(bundle.root / "actioner")
    assert train("actioner", "--actioner.schedule.seed", "1") == 0
    assert "earlier-evaluator-1" in capsys.readouterr().err
    assert bundle.weights_hash("earlier-evaluator-1") == before != bundle.weights_hash("evaluator")
    assert bundle.load("evaluator", EvaluatorModule)


@pytest.mark.parametrize(("recipe", "name"), [("weights", "planner"), ("goal_weights", "belief")])
def test_an_unfinished_training_is_not_evaluated(request, data, tmp_path, capsys, recipe, name):
    folder = shutil.copytree(request.getfixturevalue(recipe), tmp_path / "killed")
    (folder / name / "model.safetensors").unlink()
    assert main(["eval", f"--data={data}", f"--weights={folder}", "--ask=never"]) == 2
    said = capsys.readouterr().err
    assert "this training is unfinished" in said and f"elba train {name} --out {folder}" in said
