"""`elba_pl.twin`, as other people's agents use it."""

import re
import warnings

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from paths import CHECKOUT

from elba_pl.storage.errors import ElbaError
from elba_pl.teach.game import read_game
from elba_pl.twin import ACTIONS, OBJECT_CLASSES, Simulator

MANUAL = CHECKOUT / "docs" / "own-agents.md"


def make(data, **settings):
    return gymnasium.make("ELBA/Twin-v0", data=data, **settings)


@pytest.mark.parametrize("settings", [{}, {"benchmark": "tfd", "expert": True}])
def test_gymnasiums_checker_passes_without_a_warning(data, settings):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(data, render_mode="rgb_array", **settings).unwrapped)


def test_stopping_at_once_ends_the_episode_unrewarded(data):
    env = make(data)
    _, info = env.reset(seed=0)
    assert "expert_action" not in info
    assert len(info["past_actions"]) == len(info["past_frames"])
    assert env.step({"action": 0})[1:4] == (0, True, False)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step({"action": 0})
    with pytest.raises(ElbaError, match="no instance 'x'"):
        env.reset(options={"instance_id": "x"})


def test_thirty_failures_truncate_it(data):
    env = make(data)
    env.reset(seed=0)
    slice_sofa = {"action": ACTIONS.index("Slice"), "object": OBJECT_CLASSES.index("Sofa")}
    steps = [env.step(slice_sofa) for _ in range(30)]
    assert [truncated for *_, truncated, _ in steps] == [False] * 29 + [True]
    assert steps[-1][-1]["record"]["ended_by"] == "max_api_fails"


def test_a_simulator_plays_a_recorded_game_and_leaves_its_fork_behind(data, corpus):
    game = next(g for g in map(read_game, corpus.folder.game_files()) if g.task_id == 102)
    simulator = Simulator(data, game.game_id)
    fork = simulator.fork()
    for event in game.events:
        if event.is_motion or event.is_interaction:
            assert simulator.step(event.name, (event.x, event.y) if event.is_interaction else None)
    assert (simulator.progress().success, fork.progress().success) == (True, False)
    with pytest.raises(ElbaError, match="No action 'Jump'"):
        simulator.step("Jump")
    with pytest.raises(ElbaError, match="no game 'x'"):
        Simulator(data, "x")


def test_the_manuals_examples_run(data, capsys):
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    assert len(examples) == 2
    for example in examples:
        exec(example.replace('"data/teach"', repr(str(data))), {})
    assert capsys.readouterr().out.splitlines()[0] == "1.0 stop"
