import shutil
import sys
from pathlib import Path

import pytest
import submitit  # noqa: F401  (its import resets logging, which must not happen under capsys)
import yaml
from safetensors.torch import load_file

from elba_pl.agents import train_config
from elba_pl.cli.main import main
from elba_pl.evaluation.experiments.definition import Request, read_experiment, shipped_experiments
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.report.results import read_results

PAPERS = ["table2", "table3", "figure3", "figure4"]
ASKS = {"ask": "always", "qa": "oracle", "planner": "recorded"}


@pytest.fixture
def run(data, weights, tmp_path, monkeypatch):
    """Runs a shipped experiment, or one written here, in a folder of its own."""
    monkeypatch.chdir(tmp_path)

    def command(experiment, *flags, status=0, weights=weights, preset="tiny", name="mine"):
        if isinstance(experiment, dict):
            text = yaml.safe_dump({"format_version": 1, **experiment}, sort_keys=False)
            (tmp_path / f"{name}.yaml").write_text(text)
            experiment = f"{name}.yaml"
        words = ["--preset", preset, "--data", data, "--limit", 2, "--max-traj-steps", 3]
        words += ["--weights", weights] if weights else []
        assert main(["experiment", experiment, *map(str, [*words, *flags])]) == status

    return command


def results(name="mine"):
    (index,) = Path("runs").glob(f"*/*/experiments/{name}-*/*/experiment.json")
    return read_results(index.parent)


def settings_of(found, label):
    return [run.metrics["provenance"]["settings"] for run in found.runs[label]]


def episode_files():
    return {path: path.read_text() for path in Path().rglob("episodes.jsonl")}


def test_rows_and_experiments_share_their_cells(run, capsys):
    rows = {
        "Silent": {"ask": "never"},
        "Silent too": {"budget": 0, "qa": "generated", "answerer": "commander"},
        "Drawn": ASKS | {"top_k": 3},
        "Drawn too": ASKS | {"top_k": 3},
    }
    run({"seeds": [3, 4], "baseline": "Silent", "rows": rows})
    assert "Means of 2 seeds" in capsys.readouterr().out
    found, files = results(), episode_files()
    assert len(files) == 4
    assert [each["seed"] for each in settings_of(found, "Drawn")] == [3, 4]
    assert found.runs["Silent"] == found.runs["Silent too"] != found.runs["Drawn"]
    run({"settings": ASKS | {"top_k": 3}, "rows": {"A": {}}}, "--seed", 4, name="other")
    assert results("other").runs["A"] == found.runs["Drawn"][1:]
    assert episode_files() == files


def test_a_row_means_the_same_alone_and_in_any_table(run, goal_weights):
    silent, agent = {"Silent": {"ask": "never"}}, {"preset": "tiny-stream", "weights": goal_weights}
    others = {"Goal": {"answerer": "goal"}, "Commander": {"answerer": "commander"}}
    run({"rows": silent}, name="alone", **agent)
    run({"rows": silent | others, "baseline": "Silent"}, **agent)
    assert results().runs["Silent"] == results("alone").runs["Silent"]
    assert {runs[0].provenance["agent_kind"] for runs in results().runs.values()} == {"goal"}


def test_a_flag_goes_to_the_rows_that_read_it_and_must_be_read_by_one(run, capsys):
    rows = {"Stop": {"agent": "stop"}, "Silent": {"ask": "never"}, "Asking": {}}
    run({"rows": rows}, "--ask", "fixed", "--interval", 2, "--pointer", "learned")
    used = [settings_of(results(), label)[0] for label in rows]
    assert [(each.get("interval"), each.get("pointer")) for each in used] == [
        (None, None),
        (None, "learned"),
        (2, "learned"),
    ]
    for flags, message in (("--interval=2", "--ask fixed"), ("--memory=false", "the goal agent")):
        run({"rows": {"Asking": {}}}, flags, status=2)
        assert message in capsys.readouterr().err


def test_a_stopped_experiment_resumes(run, tmp_path):
    experiment = {"rows": {"A row": {"agent": "random"}, "A, row": {"agent": "stop"}}}
    run(experiment, "--out", "out", "--seeds", 0, 1, weights=None)
    assert len(before := episode_files()) == 4
    lines = Path("out/a-row-seed-1/episodes.jsonl")
    lines.write_text(before[lines].splitlines(keepends=True)[0])
    run(experiment, "--out", "out", "--seeds", 0, 1, weights=None)
    assert episode_files() == before
    shutil.move("out", "moved")
    assert len(read_results(tmp_path / "moved").runs["A row"]) == 2


def test_rows_override_flags_which_override_the_files_settings(run):
    rows = {"A": {}, "B": {"gap": 7}}
    settings = {"include": "paper-asking", "ask": "start", "qa": "oracle"}
    run({"settings": settings, "rows": rows}, "--gap", 3, "--top-k", 1)
    (a,), (b,) = (settings_of(results(), label) for label in rows)
    assert (a["gap"], b["gap"], a["top_k"], a["budget"], a["qa"]) == (3, 7, 1, None, "oracle")


def test_each_seed_can_have_its_own_weights(run, literal_weights, weights, capsys):
    experiment = {"rows": {"Silent": {"ask": "never"}}}
    run(experiment, "--bundles", literal_weights, weights, weights=None)
    first, second = (r.metrics["provenance"]["weights"] for r in results().runs["Silent"])
    assert first["actioner"] != second["actioner"]
    run(experiment, "--bundles", weights, "--seeds", 0, 1, weights=None, status=2)
    assert "a bundle for each seed" in capsys.readouterr().err


def test_a_row_trains_its_own_module_once(run, weights, capsys):
    markers = {"train": {"evaluator": {"model": {"representation": "markers"}}}}
    run(experiment := {"rows": {"[CLS]": {}, "Markers": markers}})
    found = results()
    usual, markers = (runs[0].metrics["provenance"]["weights"] for runs in found.runs.values())
    assert [name for name in usual if usual[name] != markers[name]] == ["evaluator"]
    (file,) = Path("runs").glob("*/*/variants/*/evaluator/model.safetensors")
    assert "markers" in load_file(file)
    assert "markers" not in load_file(weights / "evaluator" / "model.safetensors")
    assert "Training" in capsys.readouterr().err
    run(experiment)
    assert "Training" not in capsys.readouterr().err


def test_a_sweep_moves_its_settings_together_and_reaches_nested_ones(tmp_path):
    sweep = {"confusion.init_args.level": [1, 2], "gap": [4, "default"]}
    row = {"confusion": {"class_path": "my.Measure"}, "sweep": sweep}
    content = {"format_version": 1, "rows": {"Mine": row}}
    (tmp_path / "a.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
    rows = read_experiment(str(tmp_path / "a.yaml")).rows
    assert [(r.label, r.x, r.changes.get("gap")) for r in rows] == [
        ("Mine, 1", 1, 4),
        ("Mine, 2", 2, None),
    ]
    assert rows[1].changes["confusion"] == {"class_path": "my.Measure", "init_args": {"level": 2}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"rows": {}}, "no rows"),
        ({"rows": {"A": {"data": "x"}}}, "All rows share data"),
        ({"rows": {"A": {}}, "settings": {"weights": "x"}}, "Give weights in a row"),
        ({"rows": {"A": {"baseline": "B"}}, "baseline": "A"}, "'B' is no row"),
        ({"rows": {"A": {}}, "settings": {"colour": 1}}, "no setting 'colour'"),
        ({"rows": {"A": {"include": "nothing"}}}, "Cannot include nothing"),
        ({"rows": {"A": {"sweep": {"gap": [1], "wait": [1, 2]}}}}, "all of one length"),
        ({"rows": {"A": {"sweep": {"gap": [1, 1]}}}}, "Two rows are called 'A, 1'"),
        ({"rows": {"A": {"sweep": {"gap": [1, 0]}}}}, "--gap is 0"),
        ({"rows": {"A": {"train": {"start": "scratch"}}}}, "names no module"),
        ({"rows": {"A": {"train": {"planner": {"size": 1}}}}}, "no setting 'planner.size'"),
        ({"rows": {"A": {}}, "baseline": "B"}, "'B' is no row"),
        ({"rows": {"A": {}}, "figures": {"f": {"rows": ["B"]}}}, "'B', which is no row"),
        ({"rows": {"A": {}}, "figures": {"f": {}}}, "no sweep among its rows"),
        ({"rows": {"A": {}}, "figures": {"f": {"kind": "gains"}}}, "as the baseline"),
        ({"rows": {"A": {}}, "figures": {"../f": {}}}, "letters, digits"),
        ({"rows": {"A": {}}, "format_version": 2, "later": 1}, "format version is 2"),
    ],
)
def test_a_mistake_in_the_file_is_named_before_anything_runs(run, capsys, content, message):
    run(content, status=2)
    assert message in (err := capsys.readouterr().err)
    assert "mine.yaml" in err
    assert not Path("runs").exists()


@pytest.mark.parametrize("name", PAPERS)
@pytest.mark.parametrize("preset", [None, "paper"])
def test_the_papers_experiments_run_its_agent(name, preset):
    cells = Request(read_experiment(name), {"preset": preset} if preset else {}, {}).cells()
    ours = [config for row, config in cells if "agent" not in row.changes]
    assert {(c.kind, c.preset, c.answerer) for c in ours} == {
        ("paper", preset or "cpu-et", "scene")
    }


@pytest.mark.parametrize("name", sorted(shipped_experiments().keys() - {"headline"}))
def test_each_row_of_a_shipped_experiment_is_a_run_of_its_own(name):
    request = Request(read_experiment(name), {}, {})
    cells = [(repr(row.train), config) for row, config in request.cells() if row.x != "default"]
    assert len(set(cells)) == len(cells) > 1


@pytest.mark.parametrize("name", ["table3", "figure3", "controls", "asking", "acting"])
def test_the_shipped_experiments_run(run, name, goal_weights, capsys):
    is_papers = read_experiment(name).settings["preset"] == "cpu-et"
    agent = {} if is_papers else {"preset": "tiny-stream", "weights": goal_weights}
    run(name, "--limit", 1, "--max-traj-steps", 2, **agent)
    assert "Gain (95%)" in capsys.readouterr().out
    run(name, status=2, **({"preset": "tiny-stream", "weights": goal_weights} if is_papers else {}))
    assert f"{name} is about the" in capsys.readouterr().err


def test_the_ablation_trains_what_each_row_changes():
    design = read_experiment("ablation")
    trained = [train_config(row.train, {"preset": "cpu-et"}) for row in design.rows]
    assert len(set(trained)) == len(trained) - 1  # the deaf Actioner also plays silently


def test_the_shipped_experiments_share_cells(run):
    run("table2")
    assert len(episode_files()) == 6
    run("figure4")
    assert len(episode_files()) == 6 + 7
    found = results("figure4")
    default = next(row for row in found.index.rows if "(default)" in row.label)
    assert default.x == settings_of(found, default.label)[0]["action_threshold"]
    assert found.runs[default.label] == results("table2").runs["ELBA w/E"]


def test_the_paper_preset_runs_them_in_thor(run, literal_weights, stand_in):
    flags = ["--pointer", "masks", "--benchmark", "tfd", "--limit", 1, "--max-traj-steps", 1]
    rows = {"w/E": {}, "w/G": {"ask": "gradient"}}
    run({"rows": rows}, *flags, *stand_in.flags, preset="paper", weights=literal_weights)
    (used,) = settings_of(results(), "w/G")
    assert (used["sim"], used["gradient_threshold"], len(stand_in.launches)) == ("thor", 1.2, 2)


def test_lost_episodes_fail_the_command(run, monkeypatch, capsys):
    monkeypatch.setattr(SceneAnswerer, "answer", lambda *_: 1 / 0)
    run({"rows": {"Asking": ASKS, "Stop": {"agent": "stop"}}}, status=1)
    out, err = capsys.readouterr()
    assert "2 lost" in out
    assert "| Stop " in out
    assert "ZeroDivisionError" in err


def test_cells_run_as_jobs(run, tmp_path, monkeypatch, capsys):
    launcher = tmp_path / "local.yaml"
    launcher.write_text("format_version: 1\ncluster: local\nparameters: {timeout_min: 5}")
    rows = {"Random": {"agent": "random"}, "Broken": {"agent": "collections.Counter"}}
    run({"rows": rows}, "--launcher", launcher, status=2, weights=None)
    message = capsys.readouterr().err.splitlines()[-1]
    assert "1 of 2 jobs failed" in message
    assert "Counter" in Path(message.split("see ")[1].split(". The same")[0]).read_text()
    assert len(files := episode_files()) == 1
    run({"rows": {"Random": rows["Random"]}}, weights=None)  # the job's run is this one's
    assert episode_files() == files

    launcher.write_text("format_version: 1\ncluster: local\nparameters: {gpus: 1}")
    run({"rows": rows}, "--launcher", launcher, status=2, weights=None)
    assert "submitit refuses" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "submitit", None)
    run({"rows": rows}, "--launcher", launcher, status=2, weights=None)
    assert "elba_pl[slurm]" in capsys.readouterr().err
