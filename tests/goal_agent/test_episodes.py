"""The goal agent, as an evaluation builds it."""

import json
import shutil

import pytest
from playing import decisions, roll_out, with_other_futures

import elba_pl
from elba_pl.agents import eval_config
from elba_pl.corpus.corpus import Corpus
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.bundle import SHIPPED

pytestmark = pytest.mark.slow

SPLIT = "valid_seen"
PERCEPTION = "instance masks, depth and the states of objects in view"


@pytest.fixture
def evaluate(data, tmp_path):
    def run(name="run", **settings):
        usual = {"data": data, "split": SPLIT, "ask": "never", "out": tmp_path / name}
        return elba_pl.evaluate(**usual | settings)

    return run


def manifest(result):
    return json.loads((result.folder / "manifest.json").read_text())


@pytest.mark.parametrize("benchmark", ["edh", "tfd"])
def test_told_the_goal_it_succeeds_and_says_what_it_was_given(evaluate, benchmark):
    result = evaluate(planner="goal", benchmark=benchmark)
    assert sum(each.success for each in result.episodes) >= 0.8 * len(result.episodes)
    assert all(each.plans and each.pursued == each.goal for each in result.episodes)
    assert manifest(result)["ground_truth"] == [PERCEPTION, "the goal"]


@pytest.mark.parametrize("benchmark", ["edh", "tfd"])
def test_the_future_and_the_goal_cannot_reach_it(corpus, data, tmp_path, benchmark):
    other_games = Corpus(shutil.copytree(data, tmp_path / "scrambled"))
    for path in other_games.folder.game_files(SPLIT):
        game = json.loads(path.read_text())
        game["tasks"][0] |= {"task_id": 109, "task_params": []}
        episode = game["tasks"][0]["episodes"][0]
        episode |= {"final_state": episode["initial_state"], "interactions": []}
        path.write_text(json.dumps(game))
    other_games.atlas = corpus.atlas
    settings = {"split": SPLIT, "benchmark": benchmark, "max_traj_steps": 40, "cache": "memory"}
    config = eval_config({"data": data, "ask": "never", **settings})
    instances = corpus.instances(SPLIT, benchmark).instances
    scrambled = with_other_futures(instances) if benchmark == "edh" else instances
    honest, blind = roll_out(config, corpus, instances), roll_out(config, other_games, scrambled)
    assert decisions(blind) == decisions(honest)
    assert [r.pursued for r in blind] == [r.pursued for r in honest] != [None] * len(blind)
    assert [r.goal for r in blind] != [r.goal for r in honest]


def test_it_finishes_episodes_in_ai2thor(evaluate, stand_in, caplog):
    thor = {"sim": "thor", "thor": {"executable": stand_in.program}}
    result = evaluate(planner="goal", limit=2, **thor)
    assert [(each.ended_by, each.success) for each in result.episodes] == [("stop", 1)] * 2
    assert any(call.get("renderDepthImage") for call in stand_in.launches[0])
    assert "actioner" not in caplog.text.lower()


def test_an_edited_recipe_makes_another_run(evaluate, tmp_path):
    recipe = (
        shutil.copytree(SHIPPED["cpu"].root / "belief", tmp_path / "mine/belief") / "config.json"
    )
    settings = {"weights": tmp_path / "mine", "limit": 1, "max_traj_steps": 1}
    evaluate(**settings)
    stored = json.loads(recipe.read_text())
    stored["arguments"]["config"]["samples"] = 3
    recipe.write_text(json.dumps(stored))
    with pytest.raises(ElbaError, match="differs in recipes"):
        evaluate(**settings)
