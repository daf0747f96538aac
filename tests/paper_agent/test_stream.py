"""The stream Actioner's executor, which older bundles need."""

import random

import numpy as np
import pytest
from playing import consultations, roll_out, settings_from

from elba_pl.cli.main import main
from elba_pl.contracts.agent import Move
from elba_pl.contracts.observation import POINTED, Observation
from elba_pl.contracts.timeline import NO_FRAMES, Briefing
from elba_pl.evaluation.evaluate import evaluate
from elba_pl.language.paraphrases import mirrored, reworded
from elba_pl.language.plans import read_plan
from elba_pl.language.questions import LOCATION
from elba_pl.paper_agent.actioner.stream.executor import Compass, StreamExecutor
from elba_pl.paper_agent.actioner.stream.network import BLOCKED, StepFeatures
from elba_pl.paper_agent.config import ExecutorConfig
from elba_pl.paper_agent.tracker import Tracker
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import ACTIONS, Action
from elba_pl.teach.lexicon import CLASS_INDEX


@pytest.fixture
def settings(data, stream_weights, tmp_path):
    usual = {"preset": "tiny", "max_traj_steps": 6, "limit": 2}
    return settings_from(data=data, weights=stream_weights, out=tmp_path, **usual)


def test_to_your_left_does_not_stay_true_forever():
    compass = Compass()
    compass.hear("Mug", LOCATION.answer("Mug", "left", "Fridge"))
    told = compass.annotate(StepFeatures(), "Mug")
    assert (told.sector, told.holder) == (7, CLASS_INDEX["Fridge"])
    assert compass.annotate(StepFeatures(), "Egg") == StepFeatures()
    compass.note(Action.TURN_LEFT, None, worked=True)
    assert compass.annotate(StepFeatures(), "Mug").sector == 1
    for _ in range(12):
        compass.note(Action.FORWARD, None, worked=True)
    assert compass.annotate(StepFeatures(), "Mug").sector == 5
    compass.note(Action.FORWARD, None, worked=False)
    compass.note(Action.PICKUP, "Mug", worked=True)
    assert compass.annotate(StepFeatures(), "Mug") == StepFeatures(ahead=BLOCKED)


@pytest.mark.parametrize("bearing", ["front", "left", "right", "behind"])
def test_unseen_wordings_are_unseen_and_mean_the_same(bearing):
    answer = LOCATION.answer("Mug", bearing, "Cabinet")
    seen, unseen = (
        {reworded(answer, random.Random(seed), flag) for seed in range(99)}
        for flag in (False, True)
    )
    assert len(seen) > 4 and seen.isdisjoint(unseen) and answer not in unseen
    features = set()
    for text in seen | unseen:
        (compass := Compass()).hear("Mug", text)
        features.add(compass.annotate(StepFeatures(), "Mug"))
    assert len(features) == 1
    assert mirrored(mirrored(answer)) == answer.lower()


def test_a_long_search_tries_the_door_that_an_answer_named():
    view = Observation(np.zeros((4, 4, 3), np.uint8), np.zeros((4, 4), np.uint8))
    view.masks[0, :2] = CLASS_INDEX["Cabinet"] + POINTED, CLASS_INDEX["Fridge"] + POINTED
    logits = [3.0 * (action == Action.FORWARD) for action in ACTIONS]
    executor, past = StreamExecutor(None, None, ExecutorConfig()), Briefing("", (), (), NO_FRAMES)
    (tracker := Tracker(past, 99)).adopt(read_plan(("pickup mug",)), 0)
    told, untold = (executor.state(briefing=past, actioner_state=0, tracker=tracker) for _ in "ab")
    told.compass.hear("Mug", LOCATION.answer("Mug", "front", "Fridge"))
    told.view = untold.view = view

    def choices(steps):
        tracker.steps = steps
        return [executor._choose(each, logits, [1.0]) for each in (told, untold)]

    assert choices(0) == [Move("Forward")] * 2
    assert choices(20) == [Move("Open", "Fridge"), Move("Forward")]
    assert choices(40) == [Move("Open", "Fridge"), Move("Open", "Cabinet")]
    told.last_move = Move("Open", "Fridge")
    told.see(view)
    assert choices(40)[0] == Move("Forward")


def test_it_follows_a_plan_even_when_silent_and_says_what_it_sees(settings):
    run = evaluate(settings(ask="never", planner="recorded"))["provenance"]
    assert (run["agent_kind"], run["actioner"]) == ("paper", "stream")
    assert any("as input" in truth for truth in run["ground_truth"])
    assert "recorded sub-goals, as its plan" in run["ground_truth"]


def test_a_kept_answer_reaches_the_compass(settings, corpus, monkeypatch):
    heard = []
    monkeypatch.setattr(Compass, "hear", lambda _, *told: heard.append(told))
    records = roll_out(settings(ask="always", planner="recorded", choice="random"), corpus)
    places = [c.chosen for c in consultations(records) if c.kept]
    places = [(p.question.object, p.answer.text) for p in places if p.question.kind == "location"]
    assert sorted(heard) == sorted(places) != []


def test_it_is_refused_where_there_are_no_masks(settings, stream_weights, tmp_path, capsys):
    for clicking in ({"detector": tmp_path / "maskrcnn_model.pth"}, {"pointer": "learned"}):
        with pytest.raises(ElbaError, match="--pointer masks"):
            evaluate(settings(**clicking))
    assert main(["serve", "--weights", str(stream_weights), "--port", "0"]) == 2
    assert "weights of an E.T." in capsys.readouterr().err
