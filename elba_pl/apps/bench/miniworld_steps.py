"""A script that prints the seconds of a step in Miniworld. It needs a display of its own."""

import random
import sys
import time

import gymnasium

ROOM = "MiniWorld-OneRoom-v0"  # its lightest: four walls and a box


def step_seconds(size: int, steps: int) -> float:
    """Resets are not timed, as the twin's are not."""
    world = gymnasium.make(f"miniworld:{ROOM}", obs_width=size, obs_height=size)
    world.reset(seed=0)
    rng, spent = random.Random(0), 0.0
    for _ in range(steps):
        action, start = rng.randrange(3), time.perf_counter()
        _, _, has_ended, was_cut_off, _ = world.step(action)
        spent += time.perf_counter() - start
        if has_ended or was_cut_off:
            world.reset()
    return spent / steps


if __name__ == "__main__":
    print(step_seconds(*map(int, sys.argv[1:])))
