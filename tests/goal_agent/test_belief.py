import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from lightning import Trainer

import elba_pl
from elba_pl.agents import eval_config
from elba_pl.apps.checks.assess import assess_belief
from elba_pl.assembly.models import open_models
from elba_pl.cli.main import main
from elba_pl.contracts.goals import Condition, TaskCall
from elba_pl.contracts.timeline import NO_FRAMES, Briefing, Utterance, briefing_of
from elba_pl.goal_agent.belief.module import BeliefData, BeliefModule, ConditionExample
from elba_pl.goal_agent.belief.planning import LearnedGoalPlanner
from elba_pl.goal_agent.config import BeliefConfig, BeliefShape
from elba_pl.teach.tasks import build_task
from elba_pl.training.bundle.bundle import SHIPPED, Bundle, read_curves
from elba_pl.training.job import store


@pytest.fixture(scope="module")
def network():
    return SHIPPED["cpu"].load("belief", BeliefModule).network


@pytest.fixture
def planner(network):
    return LearnedGoalPlanner(network, 128)


def told(*lines, is_whole_task=True):
    dialogue = tuple(Utterance("Commander", line, 0) for line in lines)
    return Briefing("an episode", dialogue, (), NO_FRAMES, is_whole_task=is_whole_task)


@pytest.mark.parametrize(
    ("line", "task_id", "params"),
    [
        ("I fancy a cofee", 102, ""),
        ("put all the vases on the stool", 110, "Vase on Stool"),  # no training game has these
        ("put every newpaper on one couch", 111, "Newspaper on Sofa"),
        ("put the silverware in the sink", 110, "Silverware in Sink"),
        ("cook three slices of potato and serve them in a bowl", 107, "3 Potato in Bowl"),
        ("make a salad of 2 slices of lettuce and 1 slice of tomato. done, thanks", 303, "2 1 0"),
    ],
)
def test_the_shipped_weights_read_a_task(planner, line, task_id, params):
    (belief,) = planner.beliefs([told(*line.split(". "))])
    assert belief.goals[0].task == TaskCall(task_id, tuple(params.split()))


@pytest.mark.parametrize("is_whole_task", [True, False])
@pytest.mark.parametrize("lines", [(), ("",), ("¿…? " * 50,), ("pick up the mug", "99999 slices")])
def test_any_dialogue_gives_a_distribution_over_goals(planner, lines, is_whole_task):
    ((goals, weights),) = planner.beliefs([told(*lines, is_whole_task=is_whole_task)])
    assert len(set(goals)) == len(goals) and sum(weights) == pytest.approx(1)
    assert list(weights) == sorted(weights, reverse=True)
    assert all(build_task(*goal.task) if is_whole_task else goal.conditions for goal in goals)


def test_furniture_is_never_believed_to_be_moved(planner):
    (belief,) = planner.beliefs([told("put the cabinet on the toilet", is_whole_task=False)])
    moved = {c.object for goal in belief.goals for c in goal.conditions if c.state == "in"}
    assert moved and moved.isdisjoint({"Cabinet", "Toilet"})


def test_a_belief_depends_on_its_own_past_alone(network, planner, corpus):
    briefings = [briefing_of(each) for each in corpus.edh_instances("valid_seen")[:3]]
    renamed = replace(briefings[1], episode_id="another")
    alone = LearnedGoalPlanner(network, 128).beliefs([renamed])
    assert planner.beliefs(briefings)[1:2] == alone != planner.beliefs(briefings[:1])


def test_known_conditions_are_in_every_goal_and_change_the_rest(planner):
    briefing, sliced = told("hello", is_whole_task=False), Condition("Tomato", "sliced")
    strange = Condition("Unicorn", "clean")
    other, after = planner.beliefs(
        [briefing] * 2, [[Condition("Mug", "coffee")], [sliced, strange]]
    )
    assert all({sliced, strange} <= set(goal.conditions) for goal in after.goals)

    def knife(belief):
        pairs = zip(*belief, strict=True)
        return sum(w for goal, w in pairs if any("Knife" in c.object for c in goal.conditions))

    assert knife(after) > knife(other) + 0.3


@pytest.mark.parametrize("is_whole_task", [True, False])
def test_a_vague_dialogue_is_doubted_more(planner, is_whole_task):
    lines = ("hello", "put the pillow on the sofa")
    briefings = [told(line, is_whole_task=is_whole_task) for line in lines]
    with torch.inference_mode():
        vague, clear = planner.beliefs(briefings)
        one, other = map(planner.hidden_state, briefings)
    assert vague.weights[0] < clear.weights[0]
    assert one.shape == other.shape == (one.size,) and (one != other).any()


def test_held_out_games_teach_only_the_temperatures(corpus):
    module = BeliefModule(BeliefConfig(BeliefShape(width=8, cue_buckets=8)))
    examples = BeliefData([corpus], BeliefConfig()).examples("valid_seen")
    batch = [e._replace(is_held_out=True) for e in examples if isinstance(e, ConditionExample)]
    module.loss(BeliefData.collate(batch)).backward()
    taught = [n for n, p in module.named_parameters() if p.grad is not None and p.grad.any()]
    assert taught == ["network.conditions.log_sharpness"]


@pytest.mark.slow
def test_what_it_learns_from_does_not_depend_on_the_hash_seed(capsys):
    script = """
from elba_pl.contracts.timeline import NO_FRAMES, Briefing, Utterance
from elba_pl.goal_agent.belief.cues import cues_of
from elba_pl.goal_agent.belief.condition_head import situation_of
said = (Utterance("Commander", "put 2 mugs and all the fruit on the sofa or a tabel", 0),)
situation = situation_of(Briefing("", said, (), NO_FRAMES))
print([each.tolist() for each in (*cues_of(said), *situation)])
"""
    exec(script, {})
    other = {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | other)
    assert printed.decode() == capsys.readouterr().out


def test_the_shipped_weights_bring_their_curves():
    assert {"val/task_loss", "val/condition_loss"} <= read_curves(SHIPPED["cpu"], "belief").keys()


def test_any_trainer_reaches_the_weights_of_elba_train(data, goal_weights, tmp_path):
    module, examples = elba_pl.build("belief", preset="tiny-stream", data=data)
    quiet = {"logger": False, "enable_progress_bar": False, "enable_checkpointing": False}
    trainer = Trainer(accelerator="cpu", max_epochs=module.schedule.epochs, **quiet)
    (before,) = trainer.validate(module, datamodule=examples, verbose=False)
    trainer.fit(module, datamodule=examples)
    assert trainer.callback_metrics["val/loss"] < before["val/loss"]
    store(module, Bundle(tmp_path))
    assert Bundle(tmp_path).weights_hash("belief") == Bundle(goal_weights).weights_hash("belief")


def test_the_papers_agent_has_none_to_assess(data, weights, capsys):
    assert main(["assess", "belief", "--data", str(data), "--weights", str(weights)]) == 2
    assert "These weights have no belief" in capsys.readouterr().err


@pytest.mark.slow
def test_the_shipped_weights_serve_synthetic_games(data, capsys):
    assert main(["assess", "belief", "--data", str(data), "--split", "valid_seen", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["belief"]
    assert figures["TfD, the likeliest goal is the true one"] >= 0.75
    assert figures["EDH, the decided goal covers the true one"] >= 0.6


def test_the_shipped_weights_serve_real_games(real_corpus):
    config = eval_config({"split": "divided_val_seen"})
    figures = assess_belief(config, real_corpus, open_models(real_corpus, config))
    assert figures["TfD, the likeliest goal is the true one"] >= 0.78
    assert figures["EDH, the decided goal covers the true one"] >= 0.41
