"""What TensorBoard shows after an evaluation, and after the Evaluator's training."""

import json
import shlex
from pathlib import Path
from statistics import fmean

import pytest
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import elba_pl
from elba_pl.cli.main import main
from elba_pl.cli.results_commands import named_curves
from elba_pl.learning.rouge import rouge_l
from elba_pl.paper_agent.planner.t5.module import plan_examples
from elba_pl.report.results import read_results
from elba_pl.settings import presets
from elba_pl.storage.hashing import differing_keys
from elba_pl.training.bundle.bundle import SHIPPED, Bundle, read_curves

pytestmark = pytest.mark.slow

SPLIT = "divided_val_seen"
SR, ROUGE_L = "2_evaluation/1_sr", "2_evaluation/2_rouge_l_of_the_plans"


def events(folder):
    return EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()


def test_an_evaluations_curves_lead_with_sr_and_rouge_l_and_end_on_its_figures(
    corpus, data, weights, tmp_path
):
    settings = {"data": data, "weights": weights, "ask": "always", "out": tmp_path}
    (own := tmp_path / "tensorboard" / "mine" / "events.out.tfevents.1").parent.mkdir(parents=True)
    own.touch()
    for _ in range(2):  # showing a run again must not double its points
        result = elba_pl.evaluate(preset="tiny", answerer="commander", **settings)
    assert own.exists()
    assert {f"2 run {tmp_path.name} on synthetic", "2 mine"} < named_curves(tmp_path).keys()
    logged = events(tmp_path / "tensorboard")
    assert sorted(logged.Tags()["scalars"]) == [
        *(SR, ROUGE_L),
        *("questions/consulted", "questions/kept", "questions/previewed"),
        *("rates/gc", "rates/gc_tlw", "rates/sr_tlw"),
    ]
    questions = logged.Scalars("questions/consulted")
    assert [point.step for point in questions] == [*range(1, len(result.episodes) + 1)]
    assert questions[0].value == result.episodes[0].questions_consulted
    assert questions[-1].value == pytest.approx(result.questions) != 0
    plans = ["; ".join(episode.first_plan) for episode in result.episodes]
    humans = [example.plan for example in plan_examples(corpus, SPLIT)]
    expected = fmean(map(rouge_l, plans, humans))
    assert logged.Scalars(ROUGE_L)[-1].value == pytest.approx(expected) != 0
    assert len(logged.Images("samples/episodes")) == 3
    (text,) = logged.Tensors("samples/exchanges/text_summary")
    assert b"What should I do next?" in text.tensor_proto.string_val[0]


def test_each_row_has_its_own_weights_baseline_and_curves(
    data, literal_weights, goal_weights, tmp_path, capsys
):
    et = {"preset": "tiny", "weights": str(literal_weights)}
    ours = {"preset": "tiny-stream", "baseline": "Goal"}
    rows = {
        "E.T.": et | {"ask": "never"},
        "w/E": et | {"ask": "always"},
        "Goal": ours | {"ask": "never"},
        "Told": ours | {"answerer": "commander"},
    }
    content = {"format_version": 1, "baseline": "E.T.", "rows": rows}
    (file := tmp_path / "both.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
    out = tmp_path / "my runs"
    flags = ["--preset", "tiny-stream", "--weights", goal_weights, "--data", data, "--out", out]
    # 5 is what the command's preset has anyway, and must still reach the other preset's rows.
    assert main(["experiment", *map(str, [file, *flags, "--limit", 2, "--budget", 5])]) == 0
    printed, said = capsys.readouterr()

    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in printed.splitlines()]
    rates, asking = ({r[0]: r for r in table if len(r) == width} for width in (5, 6))
    assert [asking[name][-1] for name in rows] == ["a", "a b", "c", "b c d"]
    assert [bool(rates[name][3]) for name in rows] == [False, True, False, True]
    assert "d: the goal and the recorded sub-goals" in printed
    assert "in “Told”, the answerer reads out the human's recorded steps" in printed
    settings = json.loads((out / "w-e" / "manifest.json").read_text())["settings"]
    assert (settings["preset"], settings["track"], settings["budget"]) == ("tiny", False, 5)

    tags = {path.name: events(path).Tags()["scalars"] for path in (out / "tensorboard").iterdir()}
    assert {name for name in tags if SR in tags[name]} == {*rows, "w\N{DIVISION SLASH}E"} - {"w/E"}
    assert [name for name in tags if ROUGE_L not in tags[name]] == ["E.T."]

    report, board = (shlex.split(line) for line in said.splitlines() if "my runs'" in line)
    assert board[1:] == ["tensorboard", str(out)]
    assert main([*report[1:], "--episodes", "0"]) == 0
    sheets = [path.read_text() for path in (out / "report" / "both").glob("*/*.md")]
    assert len(sheets) > 5
    assert all("Actioner: E.T." in text and "reads out the human's" in text for text in sheets)


def test_weights_that_no_row_would_use_are_refused(data, weights, tmp_path, capsys):
    (file := tmp_path / "own.yaml").write_text("format_version: 1\nrows: {A: {preset: cpu}}")
    assert main(["experiment", str(file), f"--weights={weights}", f"--data={data}"]) == 2
    assert f"No row of own would use {weights}" in capsys.readouterr().err
    assert main(["experiment", "headline", "--preset", "paper", "--data", str(data)]) == 2
    assert "No row of headline would use --preset paper" in capsys.readouterr().err


@pytest.fixture
def as_shipped(weights, tmp_path, monkeypatch):
    """The tiny weights and settings stand for those of cpu-et, so that nothing is downloaded."""
    usual = presets.preset_values

    def tiny(kind, preset):
        if preset != "cpu-et":
            return usual(kind, preset)
        start = {"start": "fresh"} if kind.section == "train" else {}
        return usual(kind, "tiny") | {"preset": preset} | start

    monkeypatch.setattr(presets, "preset_values", tiny)
    monkeypatch.setitem(vars(SHIPPED["cpu-et"]), "root", weights)
    monkeypatch.chdir(tmp_path)


def test_training_the_evaluator_shows_it_and_the_headline_beside_the_shipped_one(
    as_shipped, data, weights, capsys
):
    assert main(["train", "evaluator", f"--data={data}", "--evaluator.schedule.seed=1"]) == 0
    (folder,) = Path("runs").glob("*/cpu-et")
    curves, shipped = (read_curves(Bundle(root), "evaluator") for root in (folder, weights))
    assert sorted(curves)[:2] == ["1_training/1_sr", "1_training/2_rouge_l_of_the_chosen_pair"]
    assert [point.step for point in curves["1_training/1_sr"]] == [0, 1, 3]
    start, *_, end = (point.value for point in curves["val/gain"])
    printed = capsys.readouterr().out
    assert "Before (untrained)" in printed and "SR of the agent that asks with it" in printed
    (line,) = (line for line in printed.splitlines() if "pair that it picks" in line)
    figures = [float(cell) for cell in line.split("|")[2:5]]
    assert figures == pytest.approx([start, end, shipped["val/gain"][-1].value], abs=1e-3)

    assert (
        main(["experiment", "headline", f"--data={data}", "--limit=1", "--max-traj-steps=2"]) == 0
    )
    (index,) = Path("runs").rglob("experiment.json")
    found = read_results(index.parent)
    assert list(found.runs)[:5] == [
        "E.T.",
        *(f"ELBA w/{x}{y}" for x in "EG" for y in ("", ", yours")),
    ]
    assert len(found.runs) == 8 and found.index.baselines["ELBA w/E, yours"] == "E.T."
    theirs, yours = (found.runs[f"ELBA w/E{y}"][0].provenance["weights"] for y in ("", ", yours"))
    assert differing_keys(theirs, yours) == ["evaluator"]
    first, *others = sorted(named_curves(Path("runs")))
    assert first == "1 your evaluator on synthetic" and "3 shipped evaluator on TEACh" in others
    assert "2 ELBA w\N{DIVISION SLASH}E, yours on synthetic" in others
    assert max(map(len, others)) < 45


def test_a_training_that_nobody_asked_for_is_announced_first(data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    flags = ["--preset", "tiny", "--data", str(data), "--ask", "never", "--limit", "1"]
    assert main(["eval", *flags]) == 0
    said = capsys.readouterr().err
    assert said.index("trains one first. It takes under a minute") < said.index("Training the act")
    assert main(["eval", *flags]) == 0
    assert "trains one" not in capsys.readouterr().err
