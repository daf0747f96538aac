"""`ELBA/Text-v0`."""

import warnings

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from elba_pl.goal_agent.text.commands import type_name
from elba_pl.storage.errors import ElbaError


def make(data, **settings):
    return gymnasium.make("elba_pl.twin:ELBA/Text-v0", data=data, **settings)


def test_gymnasiums_checker_passes_without_a_warning(data):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(data, render_mode="rgb_array").unwrapped)


def test_a_question_and_a_command_meet_a_goal(data, corpus):
    goals = {
        each.instance_id: corpus.goal("train", each).conditions
        for each in corpus.edh_instances("train")
    }
    name, (*_, wanted) = next(
        (name, goal)
        for name, goal in goals.items()
        if {(each.object, each.number) for each in goal} == {(goal[0].object, 1)}
        and {each.state for each in goal} <= {"taken", "held"}
    )
    thing = type_name(wanted.object)
    env = make(data, question_cost=0.25, progress_reward=0.5)
    env.reset(options={"instance_id": name})
    observation, reward, *_ = env.step(f"ask should I pick up the {thing}")
    assert (reward, observation["questions_left"]) == (-0.25, 2)
    assert observation["dialogue"].endswith(f"Commander: {observation['feedback']}")
    observation, reward, *_, info = env.step(f"pick up the {thing}")
    assert (reward, info["failure"]) == (0.5, None)
    assert f"Holding: {thing}" in observation["look"] and "stop" in info["commands"]
    _, reward, terminated, _, info = env.step("stop")
    assert (reward, terminated, info["record"]["questions_consulted"]) == (1, True, 1)


def test_turns_that_take_no_step_are_explained_and_limited(data):
    env = make(data, budget=0, max_turns=3).unwrapped
    assert env.reset(seed=0)[1]["history"].startswith(("Commander: ", "Driver"))
    assert env.step("sing")[-1]["failure"] == "not_understood"
    assert env.step("What next?")[-1]["failure"] == "no_questions_left"
    with pytest.raises(ElbaError, match="Give a string"):
        env.step(3)
    *_, terminated, truncated, info = env.step("")
    assert (terminated, truncated, info["record"]["traj_len"]) == (False, True, 1)
    assert (info["record"]["ended_by"], info["record"]["predicted_stop"]) == ("max_turns", 0)


def test_a_choice_is_read_in_any_case(data):
    def answer(**settings):
        env = make(data, **settings)
        env.reset(seed=0)
        return env.step("What next?")[0]["feedback"]

    meant = answer(questions="closed", wording="held-out")
    assert answer(questions="Closed", wording="held_out") == meant != answer(wording="held-out")
