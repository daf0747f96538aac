"""What earlier releases stored still opens. See formats/README.md."""

import json
import shutil

import pytest
import torch
import yaml
from paths import TESTS
from safetensors.torch import load_file
from tiny import unpack

import elba_pl
from elba_pl.agents import eval_config
from elba_pl.assembly.models import open_models
from elba_pl.cli.main import main
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.experiments.definition import Request, read_experiment
from elba_pl.evaluation.experiments.run import Launcher
from elba_pl.llm.replies import Reply
from elba_pl.report.episode_rows import episode_row
from elba_pl.report.results import read_index, read_results
from elba_pl.report.run_folder import RunFolder, encode_record
from elba_pl.storage.formats import FORMAT_VERSIONS, read_versioned, read_versioned_as
from elba_pl.storage.hashing import hash_files
from elba_pl.storage.reading import read_yaml
from elba_pl.training.bundle.bundle import Bundle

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


@pytest.fixture
def second(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := unpack("1-second.tar.xz", tmp_path) / "second")
    return folder


def test_every_format_has_a_sample_of_its_present_version(with_goals):
    readers = {".ckpt": torch.load, ".yaml": lambda path: yaml.safe_load(path.read_bytes())}

    def version(path):
        content = readers.get(path.suffix, lambda path: json.loads(path.read_bytes()))(path)
        return content.get("cut_by_elba", content)["format_version"]

    found = {name: set(map(version, with_goals.glob(files))) for name, files in SAMPLES.items()}
    assert found == {name: {number} for name, number in FORMAT_VERSIONS.items()}


def test_a_cached_reply(stored):
    assert read_versioned_as(stored / "reply.json", "reply", Reply, "").completion_tokens > 0


def test_a_dataset_and_its_cut_instances(stored):
    assert main(["data", "check", "--data", "data"]) == 0
    corpus = Corpus(stored / "data")
    found = corpus.instances("divided_val_seen")
    assert (corpus.kind, found.source) == ("synthetic", "cut files")
    played = [record.instance_id for record in RunFolder(stored / RUN).records()]
    assert [each.instance_id for each in found.instances] == played


def end_from_checkpoints(bundle, names, *flags):
    """Without its weights, a training ends from its last checkpoint."""
    for name in names:
        weights = load_file(file := bundle / name / "model.safetensors")
        file.rename(bundle.with_name(f"{name}.safetensors"))
        assert main(["train", name, "--data=data", f"--out={bundle}", *flags]) == 0
        torch.testing.assert_close(load_file(file), weights, atol=0, rtol=0)


@pytest.mark.parametrize("flags", ["", "--preset={}", "--preset={} --ask=gradient"])
@pytest.mark.parametrize(("bundle", "actioner"), [("tiny", "E.T."), ("tiny-stream", "stream")])
@pytest.mark.slow
def test_the_first_releases_bundles_play(stored, bundle, actioner, flags):
    command = ["eval", "--data=data", f"--weights={bundle}", *flags.format(bundle).split()]
    command += ["--gradient-threshold=0" if "gradient" in flags else "--action-threshold=0"]
    assert main([*command, "--limit=2", "--max-traj-steps=3", "--out=run"]) == 0
    run = RunFolder(stored / "run")
    assert (run.provenance()["actioner"], len(run.provenance()["weights"])) == (actioner, 4)
    assert any(record.consultations for record in run.records())


def test_stored_thresholds_are_used(stored):
    config = eval_config({"weights": "tiny-stream", "budget": 5})
    found = json.loads((stored / "tiny-stream/actioner/thresholds.json").read_text())["by_budget"]
    assert open_models(None, config).settled(config).action_threshold == found["5"]["action"]


@pytest.mark.slow
def test_their_trainings_go_on_as_they_began_but_for_the_stream_actioner(stored, capsys):
    end_from_checkpoints(
        stored / "tiny", ["actioner", "planner", "generator", "evaluator"], "--preset=tiny"
    )
    end_from_checkpoints(stored / "tiny-stream", ["planner", "generator"], "--preset=tiny")
    assert main(["train", "actioner", "--data=data", "--out=tiny-stream", "--preset=tiny"]) == 2
    assert "still plays but is no longer trained" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["planner", "generator", "belief", "actioner"])
@pytest.mark.slow
def test_a_checkpoint_of_the_second_release_becomes_a_bundle_that_plays(second, name):
    elba_pl.save(f"{name}.ckpt", "mine")
    tensors = torch.load(f"{name}.ckpt")["state_dict"]
    saved = {f"network.{key}": t for key, t in Bundle(second / "mine").tensors(name).items()}
    torch.testing.assert_close(saved, tensors)
    result = elba_pl.evaluate(
        weights="mine",
        sample_games=8,
        limit=1,
        max_traj_steps=2,
        **({"choice": "random"} if name == "actioner" else {}),
    )
    assert name in result.metrics["provenance"]["weights"] and not result.broken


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


@pytest.mark.slow
def test_an_older_run_or_experiment_is_never_written_to(stored, second, capsys):
    small = ["--sample-games=8", "--limit=2", "--max-traj-steps=6"]
    commands = [
        ["experiment", "mixed.yaml", *small, "--out=mixed"],
        ["eval", "--agent=stop", *small, "--out=mixed/stop"],
        ["eval", "--ask=never", "--data=../data", "--out=../asking/no-asking"],
    ]
    before = hash_files(stored.rglob("*.json*"))
    for command in commands:
        assert main(command) == 2
        assert "a run that other code made" in capsys.readouterr().err
    assert hash_files(stored.rglob("*.json*")) == before


@pytest.mark.slow
def test_the_second_releases_experiment_and_chat(second):
    cells = Request(read_experiment("mixed.yaml"), {}, {}).cells()
    runs = read_results(second / "mixed").runs.values()
    kinds = [config.kind for _, config in cells], [r.provenance["agent_kind"] for (r,) in runs]
    assert kinds == ([None, "goal", "paper"],) * 2
    for folder, text in {"mixed": "Plans", "chats": "Turn on the faucet."}.items():
        assert main(["report", folder, "--episodes", "1"]) == 0
        assert text in (second / folder / "report/index.html").read_text()


def flattened(settings, prefix=""):
    flat = {}
    for key, value in settings.items():
        flat |= flattened(value, f"{key}.") if isinstance(value, dict) else {key: value}
    return {prefix + key: value for key, value in flat.items()}


@pytest.mark.parametrize(
    ("command", "file", "preset"),
    [
        ("eval", "../eval.yaml", "tiny-stream"),
        ("eval", "../goals-eval.yaml", "cpu"),
        ("eval", "goal.yaml", "cpu"),
        ("eval", "et.yaml", "cpu-et"),
        ("eval", "plans.yaml", "cpu-et"),
        ("eval", "stop.yaml", "cpu"),
        ("train all", "../train.yaml", "tiny-stream"),
        ("train all", "../goals-train.yaml", "cpu"),
        ("train all", "train-et.yaml", "cpu-et"),
    ],
)
@pytest.mark.slow
def test_a_config_keeps_each_value_that_its_agent_reads(
    with_goals, second, capsys, command, file, preset
):
    def printed(source):
        with pytest.raises(SystemExit) as ending:
            main([*command.split(), "--config", source, "--print_config"])
        assert not ending.value.code
        return capsys.readouterr().out

    (second / "today.yaml").write_text(text := printed(file))
    assert printed("today.yaml") == text
    old, new = (flattened(yaml.safe_load(each)) for each in ((second / file).read_text(), text))
    unread = (
        eval_config(
            {k: v for k, v in yaml.safe_load(text).items() if k != "format_version"}
        ).unread()
        if command == "eval"
        else {}
    )
    shared = (old.keys() & new.keys()) - {"preset", *unread}
    assert new["preset"] == preset and len(shared) > 6
    assert {key: new[key] for key in shared} == {key: old[key] for key in shared}


def test_a_config_of_the_agent_that_is_gone_is_refused(second, capsys):
    assert main(["eval", "--config=search.yaml"]) == 2
    assert "search.yaml: search: actioner is of an agent that is gone" in capsys.readouterr().err


def test_experiments_launchers_and_reports_of_the_simulators(stored):
    cells = Request(read_experiment("experiment.yaml"), {}, {}).cells()
    assert [config.kind for _, config in cells] == ["paper"] * 11
    assert read_yaml(stored / "launcher.yaml", Launcher, "").cluster == "slurm"
    assert read_versioned(stored / "replay.json", "replay", "")["goal_reached"] == 1
    assert read_versioned(stored / "verify.json", "verify", "")["replay"]["games"] == 1


@pytest.mark.slow
def test_a_bundle_of_both_agents_plays_either_and_trains_on(with_goals):
    command = ["eval", "--data=data", "--weights=tiny-stream", "--limit=1", "--max-traj-steps=3"]
    for kind, flags in {"goal": [], "paper": ["--preset=cpu-et"]}.items():
        assert main([*command, *flags, "--answerer=goal", f"--out={kind}"]) == 0
        assert RunFolder(with_goals / kind).manifest()["agent_kind"] == kind
    end_from_checkpoints(with_goals / "tiny-stream", ["belief", "reader"], "--preset=tiny-stream")


def test_a_bundle_with_only_a_goal_evaluator_plays_the_shipped_agent(with_goals):
    shutil.copytree(with_goals / "tiny-stream/goal_evaluator", with_goals / "mine/goal_evaluator")
    config = eval_config({"weights": "mine", "answerer": "goal"})
    own, shipped = (open_models(None, each) for each in (config, eval_config({})))
    assert own.identity(config) == shipped.identity(config)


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
