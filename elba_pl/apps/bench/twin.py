"""The twin's steps with frames, against Farama's Miniworld at the same frame size."""

import random
import shutil
import subprocess
import sys
from importlib.util import find_spec
from itertools import islice
from statistics import fmean

from elba_pl.apps.bench import miniworld_steps
from elba_pl.apps.bench.measuring import Finding, Report, seconds
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.batches import spread
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import Action
from elba_pl.teach.game import game_id_of

_SIZES = {64: "", 224: "_224"}  # the cpu and the paper preset's, with the ending of their keys
_MOVES = (Action.FORWARD, Action.TURN_LEFT, Action.TURN_RIGHT)  # Miniworld's three
_KITCHENS = 10
_TRIES = 3  # each side's best counts


def check_miniworld() -> None:
    if not (find_spec("miniworld") and shutil.which("xvfb-run")):
        raise ElbaError(
            "The twin's baseline needs Miniworld and xvfb-run. Run `make install EXTRAS=bench` and "
            "install Xvfb, Mesa and GLU, or name other benchmarks: `elba bench actioner rollout`."
        )


def bench_twin(corpus: Corpus, split: str, steps: int = 1000) -> Report:
    files = spread(corpus.folder.game_files(split), 4 * _KITCHENS)
    twins = (corpus.twin(split, game_id_of(path.name))[1] for path in files)
    kitchens = list(islice(filter(_is_kitchen, twins), _KITCHENS))
    if not kitchens:
        raise ElbaError(f"{corpus.folder.root}: {split} has no kitchen. Choose another --split.")
    findings = []
    for size, ending in _SIZES.items():
        each = steps // len(kitchens)
        walks = ([_walk(twin, size, each) for twin in kitchens] for _ in range(_TRIES))
        ours = min(map(fmean, walks)) / each
        theirs = min(_miniworld(size, steps) for _ in range(_TRIES))
        findings += [
            Finding(f"miniworld_step_ms{ending}", f"Miniworld, {size} px", 1e3 * theirs, "ms"),
            Finding(f"twin_step_ms{ending}", f"Twin, {size} px", 1e3 * ours, "ms"),
            Finding(f"twin_speedup{ending}", f"Speed-up, {size} px", theirs / ours, "×"),
        ]
    return Report(
        f"Random walks with a frame at each step: {len(kitchens)} kitchens of {corpus.kind} games, "
        f"against {miniworld_steps.ROOM} under Xvfb, which multisamples",
        findings,
    )


def _is_kitchen(twin: Twin) -> bool:
    return any(obj["objectType"] == "Fridge" for obj in twin.objects)


def _walk(twin: Twin, size: int, steps: int) -> float:
    driver, moves = Driver(twin), random.Random(0).choices(_MOVES, k=steps)

    def walk(moves: list[Action]) -> None:
        for move in moves:
            driver.step(move)
            twin.render(size)

    walk([Action.FORWARD])  # builds the room
    return seconds(lambda: walk(moves))


def _miniworld(size: int, steps: int) -> float:
    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1024x768x24"]
    script = [sys.executable, "-m", miniworld_steps.__name__, str(size), str(steps)]
    done = subprocess.run([*screen, *script], capture_output=True, text=True)
    if done.returncode:
        said = (done.stdout + done.stderr).strip().splitlines()[-1:]
        raise ElbaError(f"Miniworld did not run: {''.join(said)}. Install Mesa and GLU.")
    return float(done.stdout.split()[-1])
