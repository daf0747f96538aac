import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from elba_pl.agents import agent_of, train_config
from elba_pl.cli.main import main
from elba_pl.cli.parser import CommandLine
from elba_pl.paper_agent.models import PaperModels
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import configure
from elba_pl.teach.subgoals import future_plan
from elba_pl.training.config import TrainConfig


def parsed(kind, *flags):
    command = CommandLine("test", None, [*map(str, flags)])
    if kind is EvalConfig:
        return command.read_evaluation()
    return train_config(*command.read_settings(kind))


@pytest.mark.slow
def test_table_2_trains_what_is_missing_and_labels_its_data(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command = ["experiment", "table2", "--preset", "tiny", "--split", "divided_test_seen"]
    command += ["--limit", "2", "--max-traj-steps", "3"]
    assert main(command) == 0
    out, err = capsys.readouterr()
    assert "synthetic sample" in err
    assert "of synthetic games, in the twin (not AI2-THOR)" in out
    table = out[out.index("divided_test_seen:") :]
    for row in ("Stop at once", "Random actions", "No asking", "ELBA w/E", "ELBA w/G"):
        assert f"| {row} " in table
    assert main(command) == 0
    out, err = capsys.readouterr()
    assert out == table
    assert "Training" not in err


def test_eval_writes_records_and_a_summary_of_them(data, weights, tmp_path):
    flags = ["--preset", "tiny", "--data", data, "--weights", weights, "--out", tmp_path]
    assert main(["eval", *map(str, flags), "--limit", "3", "--batch-size", "2"]) == 0
    episodes = [json.loads(line) for line in (tmp_path / "episodes.jsonl").read_text().splitlines()]
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["format_version"] == 1
    assert metrics["success"]["num_evals"] == len(episodes) == 3
    assert metrics["questions"]["kept"] == pytest.approx(
        sum(e["questions_kept"] for e in episodes) / 3
    )
    assert metrics["provenance"]["weights"].keys() == {
        "actioner",
        "planner",
        "generator",
        "evaluator",
    }


def test_assess_scores_each_module_beside_its_baselines(
    corpus, data, literal_weights, monkeypatch, capsys
):
    """With the humans' own plans."""
    instances = corpus.edh_instances("divided_val_seen")
    plans = {each.instance_id: tuple(future_plan(each).split("; ")) for each in instances}
    planner = SimpleNamespace(plan=lambda briefings: [plans[b.episode_id] for b in briefings])
    monkeypatch.setattr(PaperModels, "planner", lambda *_: planner)
    flags = ["--preset", "tiny", "--data", str(data), "--weights", str(literal_weights), "--json"]
    assert main(["assess", "all", *flags]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (
        0 < figures["planner"]["Rouge-L, best constant plan"] < figures["planner"]["Rouge-L"] == 1
    )
    assert figures["generator"]["distinct questions over the split"] > 0
    assert 0 <= figures["evaluator"]["recall_at_1"] < figures["evaluator"]["recall_at_5"] <= 1


@pytest.mark.slow
def test_an_experiment_of_ones_own(data, tmp_path, capsys):
    file = tmp_path / "floors.yaml"
    command = ["experiment", str(file), "--data", str(data), "--out", str(tmp_path)]
    file.write_text("format_version: 1\nrows: {Seed 1: {agent: random, seed: 1}}")
    assert main(command) == 0
    assert json.loads((tmp_path / "seed-1/manifest.json").read_text())["settings"]["seed"] == 1
    file.write_text("format_version: 1\nrows: {Seed 1: {agent: random, sead: 1}}")
    assert main(command) == 2
    assert f"{file}: There is no setting 'sead'" in capsys.readouterr().err


@pytest.mark.parametrize("preset", ["tiny", "tiny-stream", "cpu", "cpu-et", "paper"])
@pytest.mark.parametrize("kind", [TrainConfig, EvalConfig])
@pytest.mark.slow
def test_the_command_line_and_python_read_a_preset_alike(kind, preset):
    training = agent_of(preset).training
    own = training.evaluation if kind is EvalConfig else training
    assert parsed(kind, "--preset", preset) == configure(own, preset)


def test_flags_override_yaml_which_overrides_the_preset(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("preset: paper\nplanner: {schedule: {learning_rate: 1e-5, steps: 7}}")
    schedule = parsed(TrainConfig, "--config", file, "--planner.schedule.steps", 9).planner.schedule
    assert (schedule.batch_size, schedule.learning_rate, schedule.steps) == (6, 1e-5, 9)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--split nope", "no split 'nope'"),
        ("--limit 0", "--limit is 0"),
        (
            "--weights nowhere",
            "nowhere: it holds no trained module. Give a folder that `elba train",
        ),
        ("--instances official", "pass --instances cut"),
        ("--answerer nobody", "--answerer nobody"),
        ("--agent outside.Mute", "lacks begin, act"),
        ("--ask often", "ask"),
        ("--colour red", "--colour"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(data, capsys, flags, message):
    assert main(["eval", "--preset", "tiny", "--data", str(data), *flags.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_help_imports_no_torch():
    script = (
        "import sys; from elba_pl.cli.main import main\n"
        "try: main(['eval', '--help'])\n"
        "finally: assert 'torch' not in sys.modules"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "--ask" in result.stdout


@pytest.mark.slow
def test_mistakes_in_files_get_one_line_before_torch_is_imported(data, tmp_path):
    broken = shutil.copytree(data, tmp_path / "broken")
    (broken / "games" / "none").mkdir()
    cut = min((broken / "games" / "train").iterdir())
    cut.write_bytes(cut.read_bytes()[:100])
    (typo := tmp_path / "typo.yaml").write_text("planner: {schedule: {step: 1}}")
    (word := tmp_path / "word.yaml").write_text("limit: many")
    mistakes = {
        f"which may be {data}.": ["eval", "--data", data / "games" / "train"],
        f"which may be {broken}.": ["train", "all", "--data", tmp_path],
        "no such folder": ["eval", "--data", tmp_path / "absent"],
        "games/none is empty": ["eval", "--data", broken, "--split", "none"],
        f"{cut}: Input data was truncated": ["eval", "--data", broken],
        "Did you mean 'planner.schedule.steps'?": ["train", "planner", "--config", typo],
        f"{word}: --limit: Expected": ["eval", "--config", word],
        "absent.yaml: No such file": ["eval", "--config", "absent.yaml"],
    }
    script = (
        "import json, sys; from elba_pl.cli.main import main\n"
        "assert {main(words) for words in json.load(sys.stdin)} == {2}\n"
        "assert 'torch' not in sys.modules"
    )
    commands = json.dumps(list(mistakes.values()), default=str)
    result = subprocess.run(
        [sys.executable, "-c", script], input=commands, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    for message, line in zip(mistakes, result.stderr.splitlines(), strict=True):
        assert message in line


def test_a_config_as_people_write_it(tmp_path):
    file = tmp_path / "my settings.yaml"
    file.write_bytes("seed: 010\r\nlimit: 5\r\nout: ~/é🔬\r\nthor.simulators: 3".encode("utf-16"))
    config = parsed(
        EvalConfig, "--limit", 3, f"--config={file}", "--config", "gap: 2", "--sim=thor"
    )
    assert (config.seed, config.limit, config.gap, config.thor.simulators) == (10, 3, 2, 3)
    assert config.out == Path.home() / "é🔬"
