"""What earlier releases stored still opens. See formats/README.md."""

import json
import tarfile

import pytest
import torch
import yaml
from paths import TESTS
from safetensors.torch import load_file

from elba_pl.cli.main import main
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.experiments.definition import read_experiment
from elba_pl.evaluation.experiments.launcher import Launcher
from elba_pl.evaluation.provenance import identity_of
from elba_pl.llm.client import read_reply
from elba_pl.report.run_folder import RunFolder
from elba_pl.settings.presets import configure
from elba_pl.storage.formats import FORMAT_VERSIONS, read_versioned
from elba_pl.storage.hashing import differing_keys
from elba_pl.storage.yaml_files import read_yaml
from elba_pl.training.config import MODULES

RUN = "asking/asking-the-scene"
SAMPLES = {
    "instance": "data/edh_instances/*/*.json",
    "weights": "tiny*/*/config.json",
    "checkpoint": "tiny*/*/last.ckpt",
    "run": "asking/*/m*.json",
    "config": "*.yaml",
    "synthetic": "data/synthetic.json",
    "replay": "replay.json",
    "verify": "verify.json",
    "thresholds": "tiny-stream/actioner/thresholds.json",
    "experiment": "asking/experiment.json",
    "reply": "reply.json",
}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    with tarfile.open(TESTS / "formats/1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "reply.json").write_bytes((TESTS / "formats/reply-1.json").read_bytes())
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_every_format_has_a_sample_of_its_present_version(stored):
    readers = {".ckpt": torch.load, ".yaml": lambda path: yaml.safe_load(path.read_bytes())}

    def version(path):
        content = readers.get(path.suffix, lambda path: json.loads(path.read_bytes()))(path)
        return content.get("cut_by_elba", content)["format_version"]

    found = {name: set(map(version, stored.glob(files))) for name, files in SAMPLES.items()}
    assert found == {name: {number} for name, number in FORMAT_VERSIONS.items()}


def test_a_cached_reply(stored):
    assert read_reply(stored / "reply.json").completion_tokens > 0


def test_a_dataset_and_its_cut_instances(stored):
    assert main(["data", "check", "--data", "data"]) == 0
    corpus = Corpus(stored / "data")
    found = corpus.instances("divided_val_seen")
    assert (corpus.kind, found.source) == ("synthetic", "cut files")
    played = [record.instance_id for record in RunFolder(stored / RUN).records()]
    assert [each.instance_id for each in found.instances] == played


@pytest.mark.parametrize("preset", ["tiny", "tiny-stream"])
@pytest.mark.slow
def test_weights_thresholds_and_checkpoints(stored, preset):
    flags = ["--preset", preset, "--data", "data"]
    asking = ["--qa", "combined", "--ask", "always", "--limit", "1", "--max-traj-steps", "3"]
    assert main(["eval", *flags, *asking, "--weights", preset]) == 0
    for name in MODULES:  # without its weights, a training ends from its last checkpoint
        weights = load_file(file := stored / preset / name / "model.safetensors")
        file.rename(stored / f"{name}.safetensors")
        assert main(["train", name, *flags, "--out", preset]) == 0
        torch.testing.assert_close(load_file(file), weights, atol=0, rtol=0)


@pytest.mark.slow
def test_runs_and_their_index(stored, capsys):
    records = RunFolder(stored / RUN).records()
    lines = (stored / RUN / "episodes.jsonl").read_text().splitlines()
    asked = [
        (r, json.loads(line)) for r, line in zip(records, lines, strict=True) if r.consultations
    ]
    assert asked
    for record, line in asked:
        first = line["pairs"][line["consultations"][0]["candidates"][0]]
        assert record.consultations[0].candidates[0].question.text == first["question"]["text"]
        assert record.confusion_trace == line["confusion_trace"]
    assert main(["compare", "asking/no-asking", RUN, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["episodes"] == len(records)
    assert main(["report", "asking", "--episodes", "0"]) == 0
    assert "Asking the scene" in (stored / "asking/report/index.html").read_text()


def test_a_new_setting_does_not_make_an_old_run_another_run(stored):
    settings = read_versioned(stored / RUN / "manifest.json", "run", "")["settings"]
    config, corpus = configure(EvalConfig, **settings), Corpus(stored / "data")
    identity = identity_of(config, corpus, corpus.instances(config.split), sees_masks=True)
    assert differing_keys(settings, identity["settings"]) == []


@pytest.mark.parametrize("command", [["eval"], ["train", "all"]])
def test_configs(stored, capsys, command):
    with pytest.raises(SystemExit) as ending:
        main([*command, "--config", f"{command[0]}.yaml", "--print_config"])
    assert not ending.value.code
    written = (stored / f"{command[0]}.yaml").read_text().splitlines()
    assert len(written) > 40 and set(written) <= set(capsys.readouterr().out.splitlines())


def test_experiments_launchers_and_reports_of_the_simulators(stored):
    assert len(read_experiment("experiment.yaml").rows) == 11
    assert read_yaml(stored / "launcher.yaml", Launcher, "").cluster == "slurm"
    assert read_versioned(stored / "replay.json", "replay", "")["goal_reached"] == 1
    assert read_versioned(stored / "verify.json", "verify", "")["replay"]["games"] == 1
