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
from elba_pl.evaluation.evaluate import identity_of
from elba_pl.evaluation.experiments.definition import read_experiment
from elba_pl.evaluation.experiments.launcher import Launcher
from elba_pl.llm.replies import read_reply
from elba_pl.report.episode_rows import episode_row
from elba_pl.report.index import read_index
from elba_pl.report.run_folder import RunFolder, encode_record
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import configure
from elba_pl.storage.formats import FORMAT_VERSIONS, read_versioned
from elba_pl.storage.hashing import differing_keys
from elba_pl.storage.reading import read_yaml
from elba_pl.training.config import ALL_MODULES, MODULES

RUN = "asking/asking-the-scene"
ADDED_FIELDS = """first_plan commander_words interactions goal unmet pursued plans given_up cause
log llm""".split()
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


def unpack(name, folder):
    with tarfile.open(TESTS / "formats" / name) as archive:
        archive.extractall(folder, filter="data")


@pytest.fixture
def stored(tmp_path, monkeypatch):
    unpack("1.tar.xz", tmp_path)
    (tmp_path / "reply.json").write_bytes((TESTS / "formats/reply-1.json").read_bytes())
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def with_goals(stored):
    """The same, with what the agent that follows goals added."""
    unpack("1-goals.tar.xz", stored)
    return stored


def test_every_format_has_a_sample_of_its_present_version(with_goals):
    readers = {".ckpt": torch.load, ".yaml": lambda path: yaml.safe_load(path.read_bytes())}

    def version(path):
        content = readers.get(path.suffix, lambda path: json.loads(path.read_bytes()))(path)
        return content.get("cut_by_elba", content)["format_version"]

    found = {name: set(map(version, with_goals.glob(files))) for name, files in SAMPLES.items()}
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


@pytest.mark.parametrize("prefix", ["", "goals-"])
@pytest.mark.parametrize("command", [["eval"], ["train", "all"]])
def test_configs(with_goals, capsys, command, prefix):
    file = with_goals / f"{prefix}{command[0]}.yaml"
    with pytest.raises(SystemExit) as ending:
        main([*command, "--config", str(file), "--print_config"])
    assert not ending.value.code
    written = file.read_text().splitlines()
    assert len(written) > 40 and set(written) <= set(capsys.readouterr().out.splitlines())


def test_experiments_launchers_and_reports_of_the_simulators(stored):
    assert len(read_experiment("experiment.yaml").rows) == 11
    assert read_yaml(stored / "launcher.yaml", Launcher, "").cluster == "slurm"
    assert read_versioned(stored / "replay.json", "replay", "")["goal_reached"] == 1
    assert read_versioned(stored / "verify.json", "verify", "")["replay"]["games"] == 1


@pytest.mark.slow
def test_the_weights_and_checkpoints_of_the_agent_that_follows_goals(with_goals):
    flags, names = ["--preset", "tiny-stream", "--data", "data"], ALL_MODULES[len(MODULES) :]
    asking = ["--answerer", "goal", "--limit", "1", "--max-traj-steps", "3", "--out", "run"]
    assert main(["eval", *flags, *asking, "--weights", "tiny-stream"]) == 0
    assert RunFolder(with_goals / "run").manifest()["settings"]["follow"] == "goals"
    for name in names:
        weights = load_file(file := with_goals / "tiny-stream" / name / "model.safetensors")
        file.rename(with_goals / f"{name}.safetensors")
        assert main(["train", name, *flags, "--out", "tiny-stream", "--curve-episodes", "0"]) == 0
        torch.testing.assert_close(load_file(file), weights, atol=0, rtol=0)


def test_records_keep_their_goals_causes_and_logs(with_goals):
    filled = set()
    for run in ("goals/silent", "goals/asking", "live", "text"):
        lines = (with_goals / run / "episodes.jsonl").read_text().splitlines()
        for record, line in zip(RunFolder(with_goals / run).records(), lines, strict=True):
            written, read = json.loads(line), json.loads(encode_record(record))
            assert {key: read[key] for key in ADDED_FIELDS} == {k: written[k] for k in ADDED_FIELDS}
            assert episode_row(record)["goal"]
            filled |= {key for key in ADDED_FIELDS if written[key]}
    assert filled == set(ADDED_FIELDS)


def test_older_records_have_the_added_fields_empty(stored):
    records = RunFolder(stored / RUN).records()
    assert records and not any(getattr(each, key) for each in records for key in ADDED_FIELDS)


@pytest.mark.slow
def test_an_index_with_a_rows_own_baseline_and_the_commanders_words(with_goals):
    assert read_experiment("goals.yaml").figures["words"].x == "commander_words"
    assert read_index(with_goals / "goals/experiment.json").baselines == {
        "Asking": "Silent",
        "Script": "Asking",
    }
    assert main(["report", ".", "--episodes", "0"]) == 0
    assert "Script" in (with_goals / "report/index.html").read_text()
