"""A script that evaluates in forks and cuts them short, for test_survival.py.

A fork saves the ten seconds of a new process's imports.
"""

import json
import os
import random
import resource
import signal
import sys
import time
from pathlib import Path

from killed import signal_before, start, status

from elba_pl.cli.main import main
from elba_pl.corpus import corpus
from elba_pl.rollout.engine import Engine

KILLS = 20


def fill_disk_at(size):
    """Writes past this size of a file are cut short and then fail, as on a full disk."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def run(data, weights, out):
    def command(name, cache=None):
        """With a cache of its own, so that kills also fall in preparation."""
        os.environ["ELBA_CACHE"] = str(out / f"{cache or name}-cache")
        flags = {"data": data, "weights": weights, "out": out / name, "preset": "tiny"}
        flags |= {"split": "train", "limit": 9, "max_traj_steps": 5, "batch_size": 3}
        return ["eval", "--precision=64-true", *(f"--{k}={v}" for k, v in flags.items())]

    assert main(command("whole")) == 0
    began = time.monotonic()
    assert status(start(command("again"))) == 0
    length, rng = time.monotonic() - began, random.Random(0)
    kills = rounds = 0
    while kills < KILLS:  # each folder is killed at random until a run gets through
        while True:
            child = start(command(f"killed{rounds}"))
            time.sleep(rng.uniform(0, 0.4 * length) if kills < KILLS else 0)
            if kills < KILLS:
                os.kill(child, signal.SIGKILL)
            if (ending := status(child)) == 0:
                break
            assert ending == -signal.SIGKILL, ending
            kills += 1
        rounds += 1

    ticks = iter(range(10**6))
    half = (out / "whole/episodes.jsonl").stat().st_size // 2
    troubles = {
        "terminated": lambda: signal_before(
            Engine, "tick", signal.SIGTERM, lambda _: next(ticks) == 7
        ),
        "full": lambda: fill_disk_at(half),
    }
    found = {"rounds": rounds}
    for name, trouble in troubles.items():
        found[name] = status(start(command(name, "whole"), trouble))
        found[f"{name} files"] = [path.name for path in (out / name).iterdir()]
        assert main(command(name, "whole")) == 0

    cuts = iter(range(10**6))
    cutting = lambda: signal_before(corpus, "cut_game", signal.SIGKILL, lambda *_: next(cuts) == 5)  # noqa: E731
    found["cutting"] = status(start(command("prepared"), cutting))
    found["cut"] = len([*out.glob("prepared-cache/corpus/*/cuts/*.msgpack")])
    assert main(command("prepared")) == 0

    found["sharing"] = [*map(status, [start(command(name, "shared")) for name in ("a", "b", "b")])]
    (out / "found.json").write_text(json.dumps(found))


if __name__ == "__main__":
    run(*map(Path, sys.argv[1:]))
