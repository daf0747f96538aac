"""What TensorBoard shows after an evaluation, and after the Evaluator's training."""

import json
import shlex
from statistics import fmean

import pytest
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import elba_pl
from elba_pl.assembly.curves import asking_config
from elba_pl.cli.main import main
from elba_pl.learning.rouge import rouge_l
from elba_pl.paper_agent.planner.t5.module import plan_examples
from elba_pl.training.bundle.bundle import Bundle, read_curves
from elba_pl.training.bundle.reference import REFERENCE

pytestmark = pytest.mark.slow

SPLIT = "divided_val_seen"


def events(folder):
    return EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()


def test_an_evaluations_curves_lead_with_sr_and_rouge_l_and_end_on_its_figures(
    corpus, data, stream_weights, tmp_path
):
    settings = {"data": data, "weights": stream_weights, "ask": "always", "out": tmp_path}
    (own := tmp_path / "tensorboard" / "mine" / "events.out.tfevents.1").parent.mkdir(parents=True)
    own.touch()
    for _ in range(2):  # showing a run again must not double its points
        result = elba_pl.evaluate(preset="tiny-stream", answerer="commander", **settings)
    assert own.exists()
    logged = events(tmp_path / "tensorboard")
    assert sorted(logged.Tags()["scalars"]) == [
        *("headline/1_eval_sr", "headline/2_eval_rouge_l"),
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
    assert logged.Scalars("headline/2_eval_rouge_l")[-1].value == pytest.approx(expected) != 0
    assert len(logged.Images("samples/episodes")) == 3
    (text,) = logged.Tensors("samples/exchanges/text_summary")
    assert b"What should I do next?" in text.tensor_proto.string_val[0]


def test_each_row_has_its_own_weights_baseline_and_curves(
    data, weights, stream_weights, tmp_path, capsys
):
    et = {"preset": "tiny", "weights": str(weights)}
    ours = {"preset": "tiny-stream", "baseline": "Ours"}
    rows = {
        "E.T.": et | {"ask": "never"},
        "w/E": et | {"ask": "always"},
        "Ours": ours | {"ask": "never"},
        "Told": ours | {"answerer": "commander"},
    }
    content = {"format_version": 1, "baseline": "E.T.", "rows": rows}
    (file := tmp_path / "both.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
    out = tmp_path / "my runs"
    flags = ["--preset", "tiny-stream", "--weights", stream_weights, "--data", data, "--out", out]
    # 5 is what the command's preset has anyway, and must still reach the other preset's rows.
    assert main(["experiment", *map(str, [file, *flags, "--limit", 2, "--budget", 5])]) == 0
    printed, said = capsys.readouterr()

    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in printed.splitlines()]
    rates, asking = ({r[0]: r for r in table if len(r) == width} for width in (5, 6))
    assert [asking[name][-1] for name in rows] == ["a", "a b", "a c", "a b c d"]
    assert "Actioner of “Ours”, “Told”: stream" in printed
    assert [bool(rates[name][3]) for name in rows] == [False, True, False, True]
    assert "d: the goal and the recorded sub-goals" in printed
    assert "in “Told”, the answerer reads out the human's recorded steps" in printed
    settings = json.loads((out / "w-e" / "manifest.json").read_text())["settings"]
    assert (settings["preset"], settings["track"], settings["budget"]) == ("tiny", False, 5)

    tags = {path.name: events(path).Tags()["scalars"] for path in (out / "tensorboard").iterdir()}
    assert {name for name in tags if "headline/1_eval_sr" in tags[name]} == {*rows, "w_E"} - {"w/E"}
    assert [name for name in tags if "headline/2_eval_rouge_l" not in tags[name]] == ["E.T."]

    report, board = (shlex.split(line) for line in said.splitlines() if "my runs'" in line)
    assert board[1:] == ["--logdir", str(out)]
    assert main([*report[1:], "--episodes", "0"]) == 0
    sheets = [path.read_text() for path in (out / "report" / "both").glob("*/*.md")]
    assert len(sheets) > 5
    assert all("Actioner: E.T." in text and "reads out the human's" in text for text in sheets)


def test_weights_that_no_row_would_use_are_refused(data, weights, capsys):
    flags = ["--preset", "tiny", "--weights", str(weights), "--data", str(data)]
    assert main(["experiment", "headline", *flags]) == 2
    assert f"No row of headline would use {weights}" in capsys.readouterr().err
    assert main(["experiment", "headline", "--preset", "paper", "--data", str(data)]) == 2
    assert "No row of headline would use --preset paper" in capsys.readouterr().err


def test_the_curves_ask_in_a_way_that_the_actioner_can(weights):
    assert asking_config("tiny", Bundle(weights)).preset == "tiny"
    assert asking_config("cpu", Bundle(weights)).preset == "cpu-et"


def test_the_evaluators_training_has_both_curves_and_ends_on_a_comparison(
    data, stream_weights, tmp_path, monkeypatch, capsys
):
    monkeypatch.setitem(vars(REFERENCE), "root", stream_weights)
    flags = ["--preset", "tiny-stream", "--start", "reference", "--data", str(data)]
    assert main(["train", "evaluator", *flags, "--out", str(tmp_path)]) == 0
    curves, before = (read_curves(Bundle(root), "evaluator") for root in (tmp_path, stream_weights))
    assert sorted(curves)[:2] == ["headline/evaluator_plan_rouge_l", "headline/evaluator_sr"]
    assert [point.step for point in curves["headline/evaluator_sr"]] == [0, 1, 3]
    start, *_, end = (point.value for point in curves["val/question_gain"])
    assert start == pytest.approx(before["val/question_gain"][-1].value)
    printed = capsys.readouterr().out
    assert "Actioner: stream." in printed and "that it has chosen, as input" in printed
    assert "Shipped weights" in printed and "SR of the agent that asks with it" in printed
    (line,) = (line for line in printed.splitlines() if "question that it picks" in line)
    assert [cell.strip() for cell in line.split("|")[2:4]] == [f"{start:.3f}", f"{end:.3f}"]
    assert "headline/planner_rouge_l" in read_curves(Bundle(tmp_path), "planner")  # a copy's


def test_a_training_that_nobody_asked_for_is_announced_first(data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    flags = ["--preset", "tiny", "--data", str(data), "--ask", "never", "--limit", "1"]
    assert main(["eval", *flags]) == 0
    said = capsys.readouterr().err
    assert said.index("trains one first. It takes under a minute") < said.index("Training the act")
    assert main(["eval", *flags]) == 0
    assert "trains one" not in capsys.readouterr().err
