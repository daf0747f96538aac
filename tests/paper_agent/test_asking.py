"""The listening agent in rollouts: budgets, timing, the answerers and the controls."""

import json
import shutil
from itertools import pairwise

import pytest
import torch
from playing import SPLIT, consultations, decisions, roll_out, settings_from, with_other_futures

from elba_pl.assembly.models import open_models
from elba_pl.cli.main import main
from elba_pl.contracts.agent import Move
from elba_pl.contracts.questions import Answer
from elba_pl.evaluation.evaluate import evaluate
from elba_pl.language.plans import read_interactions
from elba_pl.language.questions import KINDS, Kind
from elba_pl.oracle.reference import reference_plan
from elba_pl.paper_agent.actioner.listening.network import ListeningExecutor, ListeningTransformer
from elba_pl.paper_agent.calibration import questions_asked, threshold_for
from elba_pl.paper_agent.questioner import Questioner
from elba_pl.report.breakdowns import _columns
from elba_pl.report.viewer.fragment import kinds_script
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import given
from elba_pl.teach.actions import ACTIONS
from elba_pl.teach.lexicon import words

BY_CHANCE = {"planner": "recorded", "choice": "random"}  # so that no barely trained module decides


@pytest.fixture
def settings(data, weights, tmp_path):
    usual = {"preset": "tiny", "max_traj_steps": 12, "gap": 3, "ask_first": True}
    return settings_from(data=data, weights=weights, out=tmp_path / "run", **usual)


@pytest.mark.parametrize("answerer", ["scene", "commander", "goal"])
def test_the_budget_is_hard_and_nothing_is_previewed(settings, corpus, answerer):
    eager = {"ask": "always", "gap": 1, "subgoal_steps": 2, "choice": "random"}
    records = roll_out(
        settings(budget=2, answerer=answerer, planner="outside.Errands", **eager), corpus
    )
    assert max(record.questions_consulted for record in records) == 2
    assert not any(record.answers_previewed for record in records)
    answers = (c.answer for each in consultations(records) for c in each.candidates)
    assert {answer.source for answer in answers if answer} == {"planner"}


def test_the_papers_way_previews_answers(settings, corpus):
    records = roll_out(
        settings(ask="start", ask_first=False, track=False, planner="recorded"), corpus
    )
    assert all(record.answers_previewed > record.questions_consulted for record in records)


def test_tracked_questions_are_about_the_current_subgoal(settings, corpus, spinning):
    def subjects(track):
        for record in roll_out(
            settings(ask="start", planner="outside.Errands", track=track), corpus
        ):
            offered = (each.question for each in record.consultations[0].candidates)
            yield frozenset(each.object for each in offered if each.kind != "next_subgoal")

    assert set(subjects(track=True)) == {frozenset({"Pillow"})}
    assert set(subjects(track=False)) == {frozenset({"Pillow", "Towel", "Pen"})}


def test_questions_keep_their_distance_and_are_not_repeated(settings, corpus, monkeypatch):
    monkeypatch.setattr(Questioner, "checks_move", lambda *_: False)  # which ignores the gap

    def looks(**changes):
        config = settings(
            ask="always", qa="oracle", max_traj_steps=24, patience=0, **BY_CHANCE, **changes
        )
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


def test_an_agent_that_is_never_confused_is_the_silent_rival(settings, corpus, monkeypatch):
    monkeypatch.setattr(Questioner, "checks_move", lambda *_: False)  # which ignores confusion
    calm = roll_out(settings(action_threshold=99, object_threshold=99), corpus)
    silent = roll_out(settings(ask="never"), corpus)
    assert decisions(calm) == decisions(silent) and silent == roll_out(settings(budget=0), corpus)


def test_a_stop_with_work_left_is_preceded_by_a_question(settings, corpus, monkeypatch):
    def stopping(network, hidden, sought):
        return 99 * torch.eye(len(ACTIONS)).to(hidden)[[0] * len(hidden)], sought

    monkeypatch.setattr(ListeningTransformer, "heads", stopping)
    for planner, kept in (("outside.Errands", [True]), ("outside.EmptyPlanner", [])):
        for record in roll_out(settings(planner=planner, qa="planner"), corpus):
            assert record.ended_by == "stop" and [c.kept for c in record.consultations] == kept


def test_so_is_a_stop_that_wins_only_because_other_moves_were_tried(settings, corpus, monkeypatch):
    def turning(network, hidden, sought):
        logits = hidden.new_zeros(len(hidden), len(ACTIONS))
        logits[:, 0], logits[:, ACTIONS.index("Turn Left")] = 98, 99
        return logits, sought

    monkeypatch.setattr(ListeningTransformer, "heads", turning)
    calm = {"action_threshold": 99, "object_threshold": 99}
    for record in roll_out(settings(planner="outside.Errands", qa="planner", **calm), corpus):
        assert record.ended_by == "stop" and [c.step for c in record.consultations] == [4]


@pytest.mark.parametrize(("target", "kept"), [("Pillow", []), ("Towel", [True])])
def test_so_is_an_interaction_that_the_plan_lacks(settings, corpus, monkeypatch, target, kept):
    monkeypatch.setattr(ListeningExecutor, "_choose", lambda *_: Move("Pickup", target))
    calm = {"action_threshold": 99, "object_threshold": 99, "max_traj_steps": 1}
    records = roll_out(settings(planner="outside.Errands", qa="planner", **calm), corpus)
    assert [[c.kept for c in each.consultations] for each in records] == [kept] * len(records)


def test_a_blank_answer_is_heard_only_if_all_are_kept(settings, corpus):
    eager = {"action_threshold": 0, "tamper": "blank", "limit": 3, **BY_CHANCE}
    usual, all_kept = (roll_out(settings(keep=keep, **eager), corpus) for keep in ("fell", "all"))
    assert {each.kept for each in consultations(usual)} == {False}
    assert {each.kept for each in consultations(all_kept)} == {True}


@pytest.fixture
def spinning(monkeypatch):
    """Only time passes, whatever the Actioner makes of it."""
    monkeypatch.setattr(ListeningExecutor, "_choose", lambda *_: Move("Turn Left"))


def test_the_rival_rule_asks_once_at_each_new_subgoal(settings, corpus, spinning):
    config = settings(ask="subgoal", qa="planner", subgoal_steps=5, planner="outside.Errands")
    for record in roll_out(config, corpus):
        asked = [(each.step, each.candidates[0].answer.text) for each in record.consultations]
        assert asked == [(0, "pickup pillow"), (5, "pickup towel"), (10, "pickup pen")]


def test_what_the_room_lacks_costs_a_question_and_leaves_the_plan(settings, corpus, spinning):
    config = settings(ask="start", ask_first=False, planner="outside.Errands")
    lacking = [r for r in roll_out(config, corpus) if not r.consultations[0].chosen.answer]
    assert lacking
    for record in lacking:
        assert record.given_up[0] == ("Pillow", "not_found") and record.cause
        assert record.consultations[1].chosen.question.object != "Pillow"
        assert record.questions_consulted >= 1


@pytest.mark.parametrize("answerer", ["goal", "commander"])
def test_it_asks_what_to_do_at_the_start_and_when_its_plan_runs_out(
    settings, corpus, spinning, answerer
):
    dialogues = []

    class Listening:
        def plan(self, briefings):
            dialogues.extend(each.dialogue for each in briefings)
            return [("pickup pillow",)] * len(briefings)

    with given(Listening) as planner:
        config = settings(answerer=answerer, budget=2, planner=planner, subgoal_steps=4)
        (record,) = roll_out(config, corpus, corpus.instances(SPLIT).instances[:1])
    told = [(c.step, c.chosen) for c in record.consultations if c.chosen.answer.source != "planner"]
    assert [(step, pair.question.kind) for step, pair in told] == [(0, "plan"), (4, "missing")]
    said = [text for _, pair in told for text in (pair.question.text, pair.answer.text)]
    assert [each.text for each in dialogues[-1][-4:]] == said


class Puzzled:
    def answer(self, question, scene):
        return Answer("Pardon?", "person", understood=False)


def test_a_question_that_is_not_understood_is_not_heard_and_spends_nothing(settings, corpus):
    with given(Puzzled) as answerer:
        config = settings(
            ask="always", gap=1, qa="oracle", budget=1, answerer=answerer, **BY_CHANCE
        )
        records = roll_out(config, corpus, corpus.instances(SPLIT).instances[:3])
    puzzled = [c for c in consultations(records) if c.chosen.answer == Puzzled().answer(0, 0)]
    assert len(puzzled) > len(records) and not any(each.kept for each in puzzled)


def test_each_control_changes_what_it_should(settings, corpus):
    def answers(**changes):
        records = roll_out(settings(ask="start", **BY_CHANCE | changes), corpus)
        return [each.chosen.answer for each in consultations(records)]

    honest, blank = answers(), answers(tamper="blank")
    assert {each.source for each in honest} == {each.source for each in blank} != {"planner"}
    assert {each.text for each in blank} == {""} and all(each.text for each in honest)
    assert answers(tamper="foreign") != honest != answers(choice="evaluator")
    assert answers(tamper="reworded") != honest
    assert {each.source for each in answers(qa="planner")} == {"planner"}


class Holder(Kind):
    name, column = "holder", "Holder"
    wording = "What holds the {object}?"
    for_each_object = True


class KnowsHolders:
    def answer(self, question, scene):
        return Answer("The fridge does.", "scene") if question.kind == Holder.name else None


def test_a_new_kind_of_question_needs_only_its_entry_and_an_answerer(settings, corpus, monkeypatch):
    monkeypatch.setitem(KINDS, Holder.name, Holder())
    with given(KnowsHolders) as answerer:
        config = settings(ask="always", ask_first=False, answerer=answerer, **BY_CHANCE)
        kept = [each.chosen for each in consultations(roll_out(config, corpus)) if each.kept]
    asked = [pair.question for pair in kept if pair.answer.text == "The fridge does."]
    assert asked and all(each.text == f"What holds the {words(each.object)}?" for each in asked)
    assert _columns()["Holder"] == {"holder": 1} and "holder" in _columns()["All templates"]
    assert '"holder":' in kinds_script()


@pytest.mark.parametrize(
    ("changes", "through_answers"),
    [
        ({"qa": "planner"}, []),
        ({}, ["the scene"]),
        ({"answerer": "commander"}, ["the scene", "the goal and the recorded sub-goals"]),
    ],
)
def test_results_name_the_ground_truth_and_the_weights(settings, weights, changes, through_answers):
    run = evaluate(settings(limit=1, max_traj_steps=1, **changes))["provenance"]
    told = [f"{truth}, through answers" for truth in through_answers]
    assert run["ground_truth"] == ["instance masks, for pointing", *told]
    assert (run["agent_kind"], run["actioner"]) == ("paper", "listening E.T.")
    assert str(weights) in run["weights_origin"]


@pytest.mark.parametrize(("ask", "name"), [("entropy", "action"), ("gradient", "gradient")])
def test_thresholds_are_the_calibrated_ones_of_the_nearest_budget(settings, weights, ask, name):
    def used(**changes):
        config = settings(ask=ask, **changes)
        return getattr(open_models(None, config).settled(config), f"{name}_threshold")

    stored = json.loads((weights / "actioner/thresholds.json").read_text())
    assert used() == stored["no_budget"][name] != used(budget=6) == stored["by_budget"]["5"][name]
    assert used(**{f"{name}_threshold": 7}) == 7


def test_rollouts_run_in_mixed_precision(settings):
    config = settings(ask="always", **BY_CHANCE, limit=3, precision="bf16-mixed")
    assert evaluate(config)["questions"]["consulted"] > 0


def test_a_threshold_spends_its_share_of_the_budget():
    traces = [[(step * 37 + shift) % 101 / 100 for step in range(60)] for shift in range(30)]
    assert questions_asked([1, 1, 1, 0, 1], 0.5, budget=9, gap=2) == 3
    thresholds = [threshold_for(traces, budget, gap=2) for budget in (3, 10)]
    assert thresholds[0] > thresholds[1]
    spent = sum(questions_asked(trace, thresholds[1], 10, 2) for trace in traces) / len(traces)
    assert 4 <= spent <= 6


def test_thresholds_belong_to_one_actioner(settings, data, weights, tmp_path):
    bundle = shutil.copytree(weights, tmp_path / "bundle")
    file = bundle / "actioner/thresholds.json"
    command = ["calibrate", "--preset", "tiny", "--data", str(data), "--weights", str(bundle)]
    assert main([*command, "--budgets", "7", "--limit", "3"]) == 0
    stored = json.loads(file.read_text())
    assert list(stored["by_budget"]) == ["1", "3", "5", "7", "10"]
    file.write_text(json.dumps(stored | {"actioner_hash": "0"}))
    with pytest.raises(ElbaError, match="another Actioner.*elba calibrate"):
        evaluate(settings(weights=bundle))
    file.unlink()
    run = evaluate(settings(weights=bundle, limit=1, max_traj_steps=1))["provenance"]
    assert run["settings"]["action_threshold"] == 0.9  # the paper's


def test_an_et_gets_the_papers_settings_by_default(data, literal_weights, tmp_path, capsys):
    command = ["eval", f"--data={data}", f"--weights={literal_weights}", f"--out={tmp_path}"]
    command += ["--limit", "1", "--max-traj-steps", "2", "--plan-samples", "0"]
    assert main([*command, "--preset", "cpu"]) == 2
    assert "it holds the paper's agent, and --preset cpu" in capsys.readouterr().err
    assert main([*command, "--subgoal-steps", "1"]) == 2
    assert "--subgoal-steps is read only with --track true" in capsys.readouterr().err
    assert main(command) == 0
    used = json.loads((tmp_path / "manifest.json").read_text())["settings"]
    assert (used["track"], used["budget"], used["action_threshold"]) == (False, None, 0.9)
