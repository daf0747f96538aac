"""Setting the stand-in for Unity up, and reading what it saw."""

import json
import os
import shlex
import sys
import time
from pathlib import Path

import psutil

from elba_pl.sim.thor.config import ThorConfig


def write_program(path, command):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)


class StandIn:
    def __init__(self, folder, data, patch):
        """Its folder is also HOME, where `ai2thor` writes. No X server is ever contacted."""
        self.folder, self.data = folder, data
        self.program = folder / "a build" / "stand-in"
        script = Path(__file__).with_name("stand_in_unity.py")
        write_program(
            self.program, f'exec {shlex.join(map(str, (sys.executable, script, folder)))} "$@"'
        )
        write_program(folder / "bin" / "xdpyinfo", "true")
        patch.setenv("PATH", f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
        patch.setenv("HOME", str(folder))
        patch.setenv("DISPLAY", ":777")
        for name in ("TEACH_AI2THOR_BASE_DIR", "ELBA_DISPLAYS", "CUDA_VISIBLE_DEVICES"):
            patch.delenv(name, raising=False)
        self.plan()

    def plan(self, *faults, float_depth=False):
        """A (fault, when) for each of the first launches. Later builds send `float_depth`."""
        (self.folder / "plan.json").write_text(
            json.dumps({"data": str(self.data), "faults": faults, "float_depth": float_depth})
        )

    def config(self, **changes):
        return ThorConfig(executable=self.program, **changes)

    @property
    def flags(self):
        return ["--data", str(self.data), "--sim", "thor", "--thor.executable", str(self.program)]

    @property
    def launches(self):
        """The calls that each launch got."""
        logs = sorted(self.folder.glob("*.jsonl"), key=lambda path: int(path.stem))
        return [[*map(json.loads, path.read_text().split("\n")[:-1])] for path in logs]

    def survivors(self):
        """Stand-ins and workers that still run, once a signal has had time to arrive."""

        def runs(pid):
            try:
                return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        pids = [pid for calls in self.launches for call in calls[:1] for pid in call["pids"]]
        wait_until(lambda: not any(map(runs, pids)), 30)
        return list(filter(runs, pids))


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()
