"""A script that trains in forks and kills them, for training/test_survival.py.

A fork saves the ten seconds of a new process's imports.
"""

import json
import os
import signal
import sys
from functools import partial
from pathlib import Path

from elba_pl.cli.main import main
from elba_pl.paper_agent.actioner.listening.module import ListeningModule
from elba_pl.paper_agent.dagger.play import Round
from elba_pl.training import training

_LIKE_THE_OTHERS = ("planner", "generator", "pointer")  # modules that are not worth more kills


def start(command, sabotage=None):
    if pid := os.fork():
        return pid
    try:
        if sabotage:
            sabotage()
        os._exit(main(command))
    finally:
        os._exit(99)


def status(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def signal_before(owner, function, number, moment):
    """At those calls of a function whose arguments `moment` accepts."""
    original = getattr(owner, function)

    def sabotaged(*arguments):
        if moment(*arguments):
            os.kill(os.getpid(), number)
        return original(*arguments)

    setattr(owner, function, sabotaged)


def kill_at_each_new_moment(out, diary):
    """Before each file takes its place, in a round of DAgger, in a step, and before tidying."""

    def is_new(moment):
        if moment in diary.read_text().splitlines():
            return False
        with diary.open("a") as file:
            return file.write(f"{moment}\n")

    def publishing(_, target):
        target = Path(target)
        is_ours = target.is_relative_to(out) and target.parts[-2] not in _LIKE_THE_OTHERS
        return is_ours and is_new(f"{target.relative_to(out)}{' again' * again(target)}")

    def again(target):
        return target.exists() and target.suffix == ".ckpt"

    def playing(_):
        return (out / "actioner/last.ckpt").exists() and is_new("a round")

    moments = [
        (os, "replace", publishing),
        (Round, "_tick", playing),
        (ListeningModule, "loss", lambda module, _: module.global_step == 3 and is_new("a step")),
        (training, "tidy", lambda *_: is_new("tidying")),
    ]
    for owner, function, moment in moments:
        signal_before(owner, function, signal.SIGKILL, moment)


def run(data, out):
    def command(name, folder, *flags):
        where = ["--data", str(data), "--out", str(out / folder)]
        return ["train", name, "--preset", "tiny", *where, *flags]

    assert main(command("all", "unbroken")) == 0
    (diary := out / "moments.txt").touch()
    sabotage, killed = partial(kill_at_each_new_moment, out / "killed", diary), []
    while not killed or killed[-1] == -signal.SIGKILL:
        killed.append(status(start(command("all", "killed"), sabotage)))
    terminate = partial(signal_before, Round, "_tick", signal.SIGTERM, lambda _: True)
    found = {"killed": killed, "terminated": status(start(command("actioner", "term"), terminate))}
    for folder, seeds in {"twins": "00", "rivals": "01"}.items():
        flags = [("--actioner.schedule.seed", seed) for seed in seeds]
        found[folder] = list(map(status, [start(command("actioner", folder, *f)) for f in flags]))
    (out / "statuses.json").write_text(json.dumps(found))


if __name__ == "__main__":
    run(*map(Path, sys.argv[1:]))
