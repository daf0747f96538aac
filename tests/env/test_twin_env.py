"""`elba_pl.twin`, as other people's agents use it."""

import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from manual import code_in

from elba_pl.contracts.agent import Move
from elba_pl.contracts.questions import Answer
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.rules import Rules
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.game import read_game
from elba_pl.twin import ACTIONS, ASK, OBJECT_CLASSES, Simulator


def make(data, **settings):
    return gymnasium.make("ELBA/Twin-v0", data=data, **settings)


EVERYTHING = {"masks": True, "depth": True, "answerer": "goal", "progress_reward": 1}


def ask(env, question):
    return env.step({"action": ASK, "question": question})


def follow_expert(env, info):
    """Return each action with its reward, and the record."""
    steps = []
    while "record" not in info:
        action = info["expert_action"]
        assert action in env.action_space
        _, reward, _, _, info = env.step(action)
        steps.append((action, reward))
    return steps, info["record"]


@pytest.mark.parametrize("settings", [{}, {"benchmark": "tfd", "expert": True}, EVERYTHING])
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


def test_a_benchmark_is_named_in_any_case(data):
    whole = make(data, benchmark="TfD").unwrapped.instance_ids
    assert whole == make(data, benchmark="tfd").unwrapped.instance_ids
    assert set(whole).isdisjoint(make(data, benchmark="EDH").unwrapped.instance_ids)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"benchmark": "tatc"}, "benchmark is 'tatc'"),
        ({"frame_size": 0}, "frame_size is 0"),
        ({"frame_size": 6.5}, "frame_size is 6.5"),
        ({"progress_reward": float("nan")}, "progress_reward is nan"),
        ({"answerer": "goal", "budget": -1}, "budget is -1"),
        ({"answerer": "goal", "question_cost": -1}, "question_cost is -1"),
        ({"answerer": "goal", "wrong_answers": 2}, "wrong-answers is 2"),
        ({"answerer": "goal", "wrong_answers": "0.5"}, "wrong_answers is '0.5'"),
        ({"answerer": "goal", "questions": "shut"}, "questions is 'shut'"),
        ({"masks": "false"}, "masks is 'false'"),
        ({"answerer": "nobody"}, "answerer nobody"),
        ({"question_cost": 0.1}, "Add answerer"),
        ({"maks": True}, "No argument is called maks"),
        ({"instance_ids": []}, "instance_ids is empty"),
        ({"instance_ids": ["x"]}, "no instance 'x'"),
    ],
)
def test_a_bad_argument_is_refused(data, settings, message):
    with pytest.raises(ElbaError, match=message):
        make(data, **settings)


def test_a_bad_action_is_refused_and_costs_no_step(data):
    env = make(data).unwrapped
    env.reset(seed=0)
    pickup = {"action": ACTIONS.index("Pickup")}
    bad = [{"action": index} for index in (-1, ASK, 1.5, "Forward")] + [1, {}]
    bad += [pickup | {"object": index} for index in (-1, len(OBJECT_CLASSES))]
    bad += [pickup | {"point": point} for point in ((0.5, np.nan), (2, 0), (0.5,), None)]
    for action in bad:
        with pytest.raises(ElbaError, match="Give"):
            env.step(action)
    assert env.step({"action": np.int64(0)})[-1]["record"]["traj_len"] == 1


def test_the_expert_names_its_objects_class_and_progress_is_paid_as_it_is_made(data):
    env = make(data, benchmark="tfd", expert=True, progress_reward=0.5)
    for name in env.unwrapped.instance_ids[:4]:
        steps, record = follow_expert(env, env.reset(options={"instance_id": name})[1])
        clicks = [action for action, _ in steps if ACTIONS[action["action"]] in INTERACTIONS]
        for action, done in zip(clicks, record["interactions"], strict=True):
            assert done["worked"] and action["object"] > 0
            assert done["target"].startswith(OBJECT_CLASSES[action["object"]])
        assert steps[-1][1] == 1
        assert sum(reward for _, reward in steps[:-1]) == pytest.approx(0.5)


def test_a_class_overrules_a_point_that_is_not_on_it(data):
    env = make(data, benchmark="tfd", expert=True)
    _, info = env.reset(seed=0)
    while not info["expert_action"]["object"]:
        info = env.step(info["expert_action"])[-1]
    action = info["expert_action"]
    env.step(action | {"point": np.float32([0.99, 0.01])})
    (done,) = env.step({"action": 0})[-1]["record"]["interactions"]
    assert done["worked"] and done["target"].startswith(OBJECT_CLASSES[action["object"]])


def test_stored_starts_and_kept_views_give_the_frames_of_a_replay(data, corpus):
    env = make(data, frame_size=32, expert=True)
    instance = max(corpus.edh_instances("train"), key=lambda each: len(each.history))
    replayed = Episode(instance, *corpus.open("train", instance.game_id), Rules(32))
    observation, info = env.reset(options={"instance_id": instance.instance_id})
    past = info["past_frames"]
    assert past.shape == (len(info["past_actions"]), 32, 32, 3)
    assert np.array_equal(past, replayed.briefing.frames) and (past / 255).max() <= 1
    assert np.array_equal(past[-1, :, :, 0], replayed.briefing.frames[-1, :, :, 0])
    while "record" not in info:
        assert np.array_equal(observation["frame"], replayed.observe().frame)
        observation["frame"][:] = 0  # it is the user's own
        action = info["expert_action"]
        replayed.take(Move(ACTIONS[action["action"]], point=tuple(action["point"].tolist())))
        observation, *_, info = env.step(action)
    assert np.array_equal(observation["frame"], replayed.observe().frame)


def test_masks_and_depth_show_the_object_that_the_expert_clicks(data):
    env = make(data, benchmark="tfd", frame_size=128, expert=True, masks=True, depth=True)
    observation, info = env.reset(seed=0)
    while not info["expert_action"]["object"]:
        observation, *_, info = env.step(info["expert_action"])
    column, row = (info["expert_action"]["point"] * 128).astype(int)
    assert observation["masks"][row, column] == info["expert_action"]["object"]
    assert 0 < observation["depth"][row, column] < 1.5
    is_it = observation["instances"] == observation["instances"][row, column]
    assert set(observation["masks"][is_it]) == {info["expert_action"]["object"]}
    assert make(data).observation_space.keys() == {"frame", "dialogue"}


@pytest.mark.parametrize("answerer", ["goal", "commander"])
def test_a_question_costs_no_step_and_its_answer_joins_the_dialogue(data, answerer):
    env = make(data, answerer=answerer, budget=1, question_cost=0.25)
    before, _ = env.reset(seed=0)
    after, reward, *_ = ask(env, "So — what should I do next?")
    assert (reward, after["questions_left"]) == (-0.25, 0) and after in env.observation_space
    beyond, reward, *_ = ask(env, "What next?")
    assert (reward, beyond["dialogue"]) == (0, after["dialogue"])
    record = env.step({"action": 0})[-1]["record"]
    assert (record["questions_consulted"], record["num_api_fails"], record["traj_len"]) == (1, 1, 2)
    answer = record["consultations"][0]["chosen"]["answer"]["text"]
    added = f"\nDriver: So — what should I do next?\nCommander: {answer}"
    assert after["dialogue"] == before["dialogue"] + added


def test_the_scene_answers_words_about_the_room_and_nothing_else(data):
    env = make(data, answerer="scene")
    env.reset(seed=0)
    assert "\nCommander: The floor is" in ask(env, "where's the floor")[0]["dialogue"]
    assert ask(env, "What next?")[0]["dialogue"].endswith("Driver: What next?")


def test_an_answerer_may_be_the_users_own_and_its_exception_ends_only_the_episode(data):
    class Echo:
        def answer(self, question, scene):
            return Answer(question.text[0].upper(), "echo")

    env = make(data, answerer=Echo)
    env.reset(seed=0)
    assert ask(env, "why?")[0]["dialogue"].endswith("Commander: W")
    *_, truncated, info = ask(env, "")
    assert truncated and info["record"]["ended_by"] == "crashed"


def test_importing_the_environments_needs_no_torch():
    script = "import sys, elba_pl.twin; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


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
    exec(code_in("extending.md", "Gymnasium").replace('"data/teach"', repr(str(data))), {})
    assert capsys.readouterr().out.splitlines()[0] == "1.0 stop"
