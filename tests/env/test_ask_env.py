"""`ELBA/Ask-v0`, and a policy that decides from the same contexts in an evaluation."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import elba_pl
from elba_pl.goal_agent.belief.module import is_held_out
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.game import game_id_of
from elba_pl.twin import ASK_ACTIONS

pytestmark = pytest.mark.slow

WHAT_NEXT = ASK_ACTIONS.index("what_next")


def make(data, **settings):
    return gymnasium.make("elba_pl.twin:ELBA/Ask-v0", data=data, **settings).unwrapped


def evaluate(data, out, **settings):
    return elba_pl.evaluate(data=data, split="train", limit=3, out=out, **settings)


@pytest.fixture(scope="module")
def env(data):
    return make(data, question_cost=0.125, render_mode="rgb_array")


def play(env, name, action):
    """Return the observations at which it decided, the return and the record."""
    observation, info = env.reset(options={"instance_id": name})
    observations, total = [], 0
    while "record" not in info:
        observations.append(observation)
        observation, reward, *_, info = env.step(action)
        total += reward
    return observations, total, info["record"]


def test_gymnasiums_checker_passes_without_a_warning(env):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env)


def test_acting_on_plays_the_silent_agents_episodes_in_a_few_decisions(env, data, tmp_path):
    for silent in evaluate(data, tmp_path, ask="never").episodes:
        observations, total, record = play(env, silent.instance_id, 0)
        assert (total, record["traj_len"]) == (silent.success, silent.traj_len)
        assert len(observations) <= 4 and record["questions_consulted"] == 0


def test_the_chosen_question_is_asked_and_paid_for(env):
    _, info = env.reset(seed=0)
    about = ASK_ACTIONS.index("about")
    assert info["action_mask"][about] and not info["action_mask"][ASK_ACTIONS.index("location")]
    _, total, record = play(env, info["instance_id"], about)
    asked = [each["chosen"]["question"] for each in record["consultations"]]
    assert asked[0]["text"] == info["questions"][about]
    assert {each["kind"] for each in asked} == {"about"} and len(asked) <= 3
    assert total == record["success"] - 0.125 * len(asked)
    env.reset(seed=0)
    with pytest.raises(ElbaError, match="The action is -1"):
        env.step(-1)


def test_a_policy_in_an_evaluation_sees_what_the_learner_saw(env, data, tmp_path):
    seen = []

    class Mine:
        def choose(self, contexts):
            seen.extend(contexts)
            return ["what_next"] * len(contexts)

    result = evaluate(data, tmp_path, policy=Mine, answerer="goal", budget=3, ask="entropy")
    assert result.questions > 0
    for episode in result.episodes:
        observations, _, record = play(env, episode.instance_id, WHAT_NEXT)
        own = [each.features() for each in seen if each.episode_id == episode.instance_id]
        assert np.allclose(own, observations, atol=1e-5)
        assert (record["success"], record["traj_len"]) == (episode.success, episode.traj_len)
    first: elba_pl.AskContext = seen[0]
    assert (first.step, first.questions_left) == (0, 3) and 0 <= first.doubt < 1
    assert first.hidden.ndim == 1 and first.hidden.any() and "goal_entropy" in first.confusion


def test_a_policy_that_names_no_kind_is_refused(data, tmp_path):
    class Wrong:
        def choose(self, contexts):
            return ["why"] * len(contexts)

    with pytest.raises(ElbaError, match="choose gave .*what_next"):
        evaluate(data, tmp_path, policy=Wrong, answerer="goal")


def test_held_out_keeps_the_games_that_the_belief_did_not_learn_from(env, data):
    wanted = [name for name in env.instance_ids if is_held_out(game_id_of(name))]
    assert list(make(data, held_out=True).instance_ids) == wanted


@pytest.mark.parametrize("settings", [{"ask": "never"}, {"sim": "thor"}, {"budgit": 1}])
def test_a_setting_that_it_cannot_honour_is_refused(data, settings):
    with pytest.raises(ElbaError, match=next(iter(settings))):
        make(data, **settings)
