"""Our method in rollouts: budgets, ask-first, the tracker, the answerers and the controls."""

import json
import shutil
from collections import Counter
from itertools import pairwise

import pytest
from elba_pl.paper_agent.evaluator.gain import Choice
from msgspec import structs
from playing import SPLIT, consultations, decisions, roll_out, with_other_futures

from elba_pl.apps.checks import assess
from elba_pl.cli.main import main
from elba_pl.contracts.questions import Answer, Place
from elba_pl.evaluation.evaluate import evaluate
from elba_pl.language.plans import mentions, read_interactions
from elba_pl.language.questions import KINDS, Kind
from elba_pl.oracle.reference import reference_plan
from elba_pl.paper_agent.actioner.stream.executor import Compass
from elba_pl.paper_agent.calibration import questions_asked, threshold_for
from elba_pl.paper_agent.questioner import Ranker
from elba_pl.report.breakdowns import _columns
from elba_pl.report.viewer.fragment import kinds_script
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import configure
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import given
from elba_pl.teach.lexicon import words


@pytest.fixture
def settings(data, stream_weights, tmp_path):
    def make(**changes):
        base = {"data": data, "weights": stream_weights, "split": SPLIT, "out": tmp_path / "run"}
        base |= {"max_traj_steps": 16, "follow": "plans"}
        return configure(EvalConfig, "tiny-stream", **base | changes)

    return make


@pytest.mark.parametrize("answerer", ["scene", "commander"])
def test_the_budget_is_hard_and_nothing_is_previewed(settings, corpus, answerer):
    records = roll_out(settings(ask="always", budget=2, gap=1, answerer=answerer), corpus)
    assert max(record.questions_consulted for record in records) == 2
    assert not any(record.answers_previewed for record in records)
    assert not any(c.answer for each in consultations(records) for c in each.candidates)


def test_the_papers_way_previews_answers(settings, corpus):
    records = roll_out(
        settings(ask="start", ask_first=False, track=False, planner="recorded"), corpus
    )
    assert all(record.answers_previewed > record.questions_consulted for record in records)


def test_tracked_questions_are_about_the_current_subgoal(settings, corpus):
    def ill_timed(**changes):
        config = settings(ask="always", planner="recorded", choice="random", **changes)
        return sum(record.questions_ill_timed for record in roll_out(config, corpus))

    assert ill_timed(track=True) * 4 < ill_timed(track=False)


def test_questions_keep_their_distance_and_are_not_repeated(settings, corpus):
    def looks(**changes):
        config = settings(ask="always", budget=9, choice="random", planner="recorded", **changes)
        for record in roll_out(config, corpus):
            assert all(b.step - a.step >= 3 for a, b in pairwise(record.consultations))
            asked = [c.chosen.question for c in record.consultations if c.chosen]
            yield [question for question in asked if question.kind == "appearance"]

    assert all(len(each) == len(set(each)) for each in looks(repeat=False))
    assert any(len(each) > len(set(each)) for each in looks(repeat=True))


def test_neither_future_nor_goal_reaches_an_agent_that_asks_the_scene(settings, corpus):
    instances = corpus.instances(SPLIT).instances
    scrambled = with_other_futures(instances)
    for answerer, is_blind in (("scene", True), ("commander", False)):
        config = settings(ask="always", answerer=answerer)
        honest, misled = (roll_out(config, corpus, each) for each in (instances, scrambled))
        assert (decisions(honest) == decisions(misled)) == is_blind


@pytest.mark.parametrize("answerer", ["scene", "commander"])
def test_decisions_do_not_depend_on_batch_or_order(settings, corpus, answerer):
    alone = roll_out(settings(answerer=answerer, batch_size=1), corpus)
    backwards = corpus.instances(SPLIT).instances[::-1]
    assert consultations(alone)
    assert decisions(roll_out(settings(answerer=answerer), corpus, backwards)) == decisions(alone)


def test_a_doubtful_plan_is_asked_about_at_once(settings, corpus):
    references = {each.instance_id: reference_plan(each) for each in corpus.edh_instances(SPLIT)}
    for record in roll_out(settings(answerer="commander", plan_doubt=-1), corpus):
        first = record.consultations[0]
        assert (first.step, first.chosen.question.kind) == (0, "plan")
        assert read_interactions(first.chosen.answer.text) == references[record.instance_id][:4]


def test_an_agent_that_is_never_confused_is_the_silent_rival(settings, corpus):
    calm = roll_out(settings(action_threshold=99, object_threshold=99), corpus)
    calm = [structs.replace(record, confusion_trace={}) for record in calm]
    assert calm == roll_out(settings(ask="never"), corpus) == roll_out(settings(budget=0), corpus)


def test_each_control_changes_what_it_should(settings, corpus):
    def answers(**changes):
        records = roll_out(settings(ask="start", planner="recorded", **changes), corpus)
        return [each.chosen.answer.text for each in consultations(records)]

    honest = answers()
    assert set(answers(tamper="blank")) == {""} and all(honest)
    assert answers(tamper="foreign") != honest != answers(choice="random")
    blind = roll_out(settings(ask="start", blind=True, planner="recorded"), corpus)
    sighted = roll_out(settings(ask="start", planner="recorded"), corpus)
    assert consultations(blind)[0].confusion_before != consultations(sighted)[0].confusion_before


class Holder(Kind):
    name, column = "holder", "Holder"
    wording = "What holds the {object}?"
    search_rank = 3

    def read(self, question, answer):
        return Place(question.object, None, mentions(answer)[0])


class KnowsHolders:
    def answer(self, question, scene):
        return Answer("The fridge does.", "scene") if question.kind == Holder.name else None


def test_a_new_kind_of_question_needs_only_its_entry_and_an_answerer(settings, corpus, monkeypatch):
    heard = []
    monkeypatch.setitem(KINDS, Holder.name, Holder())
    monkeypatch.setattr(Compass, "hear", lambda _, place: heard.append(place))
    with given(KnowsHolders) as answerer:
        config = settings(ask="start", ask_first=False, planner="recorded", answerer=answerer)
        asked = [each.chosen.question for each in consultations(roll_out(config, corpus))]
    assert all(each.text == f"What holds the {words(each.object)}?" for each in asked)
    assert Counter(heard) == Counter(Place(each.object, None, "Fridge") for each in asked)
    assert _columns()["Holder"] == {"holder": 1} and "holder" in _columns()["All templates"]
    assert '"holder":' in kinds_script()


def test_results_name_the_ground_truth_and_the_weights(settings, stream_weights):
    run = evaluate(settings(answerer="commander", qa="combined", limit=2))["provenance"]
    assert "the goal and the recorded sub-goals, through answers" in run["ground_truth"]
    assert any("as input" in truth for truth in run["ground_truth"])
    stored = json.loads((stream_weights / "actioner/thresholds.json").read_text())
    assert run["settings"]["action_threshold"] == stored["by_budget"]["5"]["action"]
    assert str(stream_weights) in run["weights_origin"]


def test_rollouts_run_in_mixed_precision(settings):
    config = settings(ask="always", limit=3, precision="bf16-mixed")
    assert evaluate(config)["questions"]["consulted"] > 0


def test_a_threshold_spends_its_share_of_the_budget():
    traces = [[(step * 37 + shift) % 101 / 100 for step in range(60)] for shift in range(30)]
    assert questions_asked([1, 1, 1, 0, 1], 0.5, budget=9, gap=2) == 3
    thresholds = [threshold_for(traces, budget, gap=2) for budget in (3, 10)]
    assert thresholds[0] > thresholds[1]
    spent = sum(questions_asked(trace, thresholds[1], 10, 2) for trace in traces) / len(traces)
    assert 4 <= spent <= 6


def test_thresholds_belong_to_one_actioner(settings, data, stream_weights, tmp_path, capsys):
    bundle = shutil.copytree(stream_weights, tmp_path / "bundle")
    file = bundle / "actioner/thresholds.json"
    command = [
        "calibrate",
        "--preset",
        "tiny-stream",
        "--data",
        str(data),
        "--weights",
        str(bundle),
    ]
    assert main([*command, "--budgets", "7", "--limit", "3"]) == 0
    stored = json.loads(file.read_text())
    assert list(stored["by_budget"]) == ["1", "3", "5", "7", "10"]
    file.write_text(json.dumps(stored | {"actioner_hash": "0"}))
    with pytest.raises(ElbaError, match="another Actioner.*elba calibrate"):
        evaluate(settings(weights=bundle))
    file.unlink()
    with pytest.raises(ElbaError, match="no thresholds.*elba calibrate"):
        evaluate(settings(weights=bundle))


def test_an_et_gets_the_papers_settings_by_default(data, weights, tmp_path, capsys):
    command = ["eval", "--data", str(data), "--weights", str(weights), "--out", str(tmp_path)]
    command += ["--limit", "1", "--max-traj-steps", "2", "--plan-samples", "0"]
    assert main([*command, "--preset", "cpu"]) == 2
    assert "--track needs the stream Actioner" in capsys.readouterr().err
    assert main(command) == 0
    used = json.loads((tmp_path / "manifest.json").read_text())["settings"]
    assert (used["ask_first"], used["budget"], used["action_threshold"]) == (False, None, 0.9)


@pytest.mark.parametrize("name", ["asking", "budgets", "controls", "ablation"])
def test_the_shipped_experiments_run(name, data, stream_weights, capsys):
    command = ["experiment", name, "--preset", "tiny-stream", "--data", str(data), "--limit", "2"]
    assert main([*command, "--weights", str(stream_weights), "--max-traj-steps", "4"]) == 0
    assert "Gain (95%)" in capsys.readouterr().out


def test_it_is_refused_where_there_are_no_masks(settings, stream_weights, tmp_path, capsys):
    with pytest.raises(ElbaError, match="--pointer masks"):
        evaluate(settings(detector=tmp_path / "maskrcnn_model.pth"))
    assert main(["serve", "--weights", str(stream_weights), "--port", "0"]) == 2
    assert "weights of an E.T." in capsys.readouterr().err


def test_its_evaluator_is_assessed_by_the_gain_of_what_it_picks(
    data, stream_weights, monkeypatch, capsys
):
    pairs = [("Where?", "Here."), ("Which way?", "Left."), ("What colour?", "Red.")]
    choices = [Choice([0.0], pairs, [6.0, 3.0, 0.0]), Choice([0.0], pairs, [0.0, 1.0, 2.0])]
    monkeypatch.setattr(assess, "read_choices", lambda path: choices)
    monkeypatch.setattr(Ranker, "scores", lambda self, hidden, rivals: [[0, 0, 1]] * len(rivals))
    flags = ["--preset", "tiny-stream", "--data", str(data), "--weights", str(stream_weights)]
    assert main(["assess", "all", *flags, "--plan-samples", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["evaluator"] == {
        "gain of its choice, from questions alone": 1,
        "gain of a random choice": 2,
        "ceiling: gain of the best choice": 4,
    }
