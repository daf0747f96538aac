"""The agent that follows goals, as an evaluation builds it."""

import json
import shutil

import pytest
from playing import decisions, roll_out, with_other_futures

import elba_pl
from elba_pl.assembly.models import Models
from elba_pl.corpus.corpus import Corpus
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import configure
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.reference import REFERENCE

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
    config = configure(EvalConfig, data=data, ask="never", **settings)
    instances = corpus.instances(SPLIT, benchmark).instances
    scrambled = with_other_futures(instances) if benchmark == "edh" else instances
    honest, blind = roll_out(config, corpus, instances), roll_out(config, other_games, scrambled)
    assert decisions(blind) == decisions(honest)
    assert [r.pursued for r in blind] == [r.pursued for r in honest] != [None] * len(blind)
    assert [r.goal for r in blind] != [r.goal for r in honest]


def test_the_actioner_can_lead_the_search(evaluate):
    settings = {"planner": "goal", "benchmark": "tfd", "limit": 2}
    by_map, guided = evaluate("map", **settings), evaluate(search="actioner", **settings)
    assert decisions(guided.episodes) != decisions(by_map.episodes) and not guided.broken
    assert list(manifest(guided)["weights"]) == ["actioner"]


def test_it_finishes_episodes_in_ai2thor(evaluate, stand_in):
    thor = {"sim": "thor", "thor": {"executable": stand_in.program}}
    result = evaluate(planner="goal", limit=2, **thor)
    assert [(each.ended_by, each.success) for each in result.episodes] == [("stop", 1)] * 2
    assert any(call.get("renderDepthImage") for call in stand_in.launches[0])


@pytest.mark.parametrize(
    ("settings", "follows_goals"),
    [
        ({"ask": "never"}, True),
        ({"follow": "plans"}, False),
        ({"planner": "recorded"}, False),
        ({"answerer": "commander"}, False),
        ({"blind": True}, False),
        ({"preset": "cpu-et"}, False),
    ],
)
def test_settings_that_need_plans_get_them(settings, follows_goals):
    config = configure(EvalConfig, **settings)
    assert Models(None, config).follows_goals(config) == follows_goals


def test_weights_without_a_belief_follow_plans_or_say_why_not(tmp_path):
    for name in ("actioner", "planner"):
        shutil.copytree(REFERENCE.root / name, tmp_path / name)
    config = configure(EvalConfig, weights=tmp_path, ask="never")
    assert not Models(None, config).follows_goals(config)
    config = configure(EvalConfig, weights=tmp_path, ask="never", follow="goals")
    with pytest.raises(ElbaError, match="elba train belief"):
        Models(None, config).follows_goals(config)
