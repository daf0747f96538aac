"""Prints `Twin-v0`'s steps a CPU-second, resets included: `env_steps.py KIND DATA SPLIT EPISODES`.

It is run as a file, and uses only what the first release had, so that it can time another checkout.
"""

import math
import sys
import time
from typing import Any

import gymnasium
import numpy as np

_ENV = "elba_pl.twin:ELBA/Twin-v0"
_MOTIONS = 1, 9  # the range of their indices
_NUM_ENVS = 16
_STEPS = 100  # at most, between resets


def play(env: Any, episodes: int, seed: int) -> int:
    """Follow the expert if there is one, and else move at random. Return the number of steps."""
    rng, steps = np.random.default_rng(seed), 0
    for episode in range(episodes):
        _, info = env.reset(seed=None if episode else seed)
        for motion in rng.integers(*_MOTIONS, _STEPS).tolist():
            *_, terminated, truncated, info = env.step(
                info.get("expert_action") or {"action": motion}
            )
            steps += 1
            if terminated or truncated:
                break
    return steps


def play_vector(envs: Any, episodes: int, seed: int) -> int:
    """Move at random, and return the number of steps. An automatic reset is not one."""
    rng, steps = np.random.default_rng(seed), 0
    for turn in range(math.ceil(episodes / _NUM_ENVS)):
        envs.reset(seed=None if turn else seed)
        resetting = 0
        for motions in rng.integers(*_MOTIONS, (_STEPS, _NUM_ENVS)):
            _, _, terminated, truncated, _ = envs.step({"action": motions})
            steps += _NUM_ENVS - resetting
            resetting = int((terminated | truncated).sum())
    return steps


def steps_a_second(kind: str, data: str, split: str, episodes: int) -> float:
    """`kind` is `motions`, `vector` or `expert`."""
    if kind == "vector":
        env: Any = gymnasium.make_vec(_ENV, _NUM_ENVS, data=data, split=split)
    else:
        env = gymnasium.make(_ENV, data=data, split=split, expert=kind == "expert")
    run = play_vector if kind == "vector" else play
    run(env, 2, seed=1)  # loads the compiled code
    start = time.process_time()
    return run(env, episodes, seed=0) / (time.process_time() - start)


if __name__ == "__main__":
    print(steps_a_second(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4])))
