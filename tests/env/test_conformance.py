"""Every public environment plays the same episodes singly and in each vector environment."""

from contextlib import closing
from copy import deepcopy

import gymnasium
import numpy as np
import pytest
from gymnasium.vector.utils import concatenate, create_empty_array, iterate

import elba_pl.twin
from elba_pl.storage.errors import ElbaError

SLOTS, SEED = 2, 3
MODES = (None, "async")  # the default is sync


def twin_policy(step, observation, info):
    if step % 5 == 1 and observation["questions_left"]:
        return info["expert_action"] | {"action": elba_pl.twin.ASK, "question": "What next, René?"}
    return info["expert_action"]


def text_policy(step, observation, info):
    commands = info["commands"]
    return ("What next, René?", commands[step % len(commands)], "stop")[step % 3]


def ask_policy(step, observation, info):
    return step % 3


# Each environment's arguments, how many steps it is given, and a policy that ends episodes.
TWIN = {"frame_size": 16, "expert": True, "masks": True, "depth": True, "progress_reward": 1}
CASES = {
    "ELBA/Twin-v0": (TWIN | {"answerer": "goal", "question_cost": 0.1}, 60, twin_policy),
    "ELBA/Text-v0": ({"question_cost": 0.1}, 8, text_policy),
    "ELBA/Ask-v0": ({}, 10, ask_policy),
}


def play_singly(env, seed, steps, policy):
    """Return the actions, and what followed each. After an end it resets, as a slot does."""
    observation, info = env.reset(seed=seed)
    actions, results = [], [(observation, 0.0, False, False, info)]
    for step in range(steps):
        observation, _, terminated, truncated, info = results[-1]
        if terminated or truncated:
            actions.append(actions[-1])
            observation, info = env.reset()
            results.append((observation, 0.0, False, False, info))
        else:
            actions.append(policy(step, observation, info))
            results.append(env.step(actions[-1]))
    return actions, results


def info_of(infos, slot):
    """Return one slot's info from a vector environment's."""
    keys = [key for key in infos if f"_{key}" in infos and infos[f"_{key}"][slot]]
    return {
        key: info_of(infos[key], slot) if isinstance(infos[key], dict) else infos[key][slot]
        for key in keys
    }


def plain(value):
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return value.tolist() if hasattr(value, "tolist") else value


def test_every_public_environment_has_a_case():
    assert {name for name in gymnasium.registry if name.startswith("ELBA/")} == CASES.keys()


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_single_sync_and_async_play_the_same_episodes(data, name):
    settings, steps, policy = CASES[name]
    single = gymnasium.make(name, data=data, **settings)
    played = [play_singly(single, SEED + slot, steps, policy) for slot in range(SLOTS)]
    for _, results in played:
        records = [info["record"] for *_, info in results[:-1] if "record" in info]
        assert any(record["questions_consulted"] for record in records)
    for mode in MODES:
        with closing(gymnasium.make_vec(name, SLOTS, mode, data=data, **settings)) as envs:
            observations, infos = envs.reset(seed=SEED)
            batches = [(observations, [0] * SLOTS, [False] * SLOTS, [False] * SLOTS, infos)]
            space = envs.single_action_space
            for actions in zip(*(actions for actions, _ in played), strict=True):
                batch = concatenate(space, actions, create_empty_array(space, SLOTS))
                batches.append(envs.step(batch))
        for step, (observations, *columns, infos) in enumerate(batches):
            assert observations in envs.observation_space
            for slot, observation in enumerate(iterate(envs.observation_space, observations)):
                got = observation, *(each[slot] for each in columns), info_of(infos, slot)
                assert [*map(plain, got)] == [*map(plain, played[slot][1][step])], (mode, step)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_a_copy_in_mid_episode_goes_on_as_the_original_does(data, name):
    settings, steps, policy = CASES[name]
    env = gymnasium.make(name, data=data, wrong_answers=0.5, **settings)
    actions, results = play_singly(env, SEED, steps, policy)
    env.reset(seed=SEED)
    env.step(actions[0])
    assert "record" not in results[1][-1]
    for each in (deepcopy(env), env):
        for action, before, after in zip(actions[1:], results[1:], results[2:], strict=False):
            got = each.reset() if "record" in before[-1] else each.step(action)
            assert [plain(got[0]), plain(got[-1])] == [plain(after[0]), plain(after[-1])]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "asks"), [("ELBA/Text-v0", "What next?"), ("ELBA/Ask-v0", 1)])
def test_the_seed_of_a_reset_draws_the_wrong_answers(data, name, asks):
    limit = {"max_turns": 1} if "Text" in name else {"max_traj_steps": 1}
    env = gymnasium.make(name, data=data, wrong_answers=0.5, **limit).unwrapped

    def answer(seed):
        _, info = env.reset(seed=seed, options={"instance_id": env.instance_ids[0]})
        while "record" not in info:
            info = env.step(asks)[-1]
        return info["record"]["consultations"][0]["chosen"]["answer"]["text"]

    answers = [*map(answer, range(6))]
    assert len(set(answers)) > 1 and answers == [*map(answer, range(6))]


def test_max_episode_steps_truncates(data):
    envs = gymnasium.make_vec("ELBA/Text-v0", 1, data=data, max_episode_steps=2)
    envs.reset(seed=0)
    assert [envs.step(("sing",))[3][0] for _ in range(5)] == [False, True, False, False, True]


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
def test_pasts_of_different_lengths_and_their_dialogues_come_as_a_batch(data, corpus, mode):
    with closing(gymnasium.make_vec("elba_pl.twin:ELBA/Twin-v0", 3, mode, data=data)) as envs:
        observations, infos = envs.reset(seed=0)
        assert envs.step(envs.action_space.sample())[0]["frame"].shape == (3, 64, 64, 3)
    lengths = [len(actions) for actions in infos["past_actions"]]
    assert len(set(lengths)) > 1
    assert [np.asarray(each).shape for each in infos["past_frames"]] == [
        (length, 64, 64, 3) for length in lengths
    ]
    instances = {each.instance_id: each for each in corpus.edh_instances("train")}
    assert isinstance(observations["dialogue"], tuple)
    for name, dialogue in zip(infos["instance_id"], observations["dialogue"], strict=True):
        assert dialogue.endswith(": ".join(instances[name].dialog_history[-1]))


def test_a_vector_resets_only_the_slots_of_its_mask(data):
    envs = gymnasium.make_vec("ELBA/Twin-v0", 2, data=data, render_mode="rgb_array")
    envs.reset(seed=[5, 1])
    envs.step({"action": [3, 0], "object": [0, 0], "point": np.zeros((2, 2))})
    turned, _ = envs.render()
    _, infos = envs.reset(options={"reset_mask": np.array([False, True])})
    assert infos["_instance_id"].tolist() == [False, True]
    assert np.array_equal(envs.render()[0], turned)


@pytest.mark.parametrize(
    ("name", "stop"), [("ELBA/Twin-v0", {"action": 0}), ("ELBA/Text-v0", "stop")]
)
def test_only_a_running_episode_takes_steps_and_a_refused_action_takes_none(data, name, stop):
    env = gymnasium.make(name, data=data).unwrapped
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(stop)
    env.reset(seed=0)
    with pytest.raises(ElbaError, match="Give"):
        env.step(None)
    assert env.step(stop)[-1]["record"]["traj_len"] == 1
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(stop)
