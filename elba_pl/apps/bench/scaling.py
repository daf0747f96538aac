"""Ten times the episodes, and ten times the games: time and memory, each in a new process."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from elba_pl.apps.bench.finding import Finding, Report
from elba_pl.apps.config import EvalConfig
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.batches import spread
from elba_pl.storage.errors import ElbaError

_PREPARE = """import pathlib, sys
from elba_pl.corpus.corpus import Corpus
corpus = Corpus(pathlib.Path(sys.argv[1]))
corpus.prepare("train", [game.tfd.game_id for game in corpus.cut_games("train")], None)
"""


def bench_scaling(config: EvalConfig, corpus: Corpus) -> Report:
    instances, files = corpus.instances(config.split).instances, corpus.folder.game_files()
    episodes, games = len(instances) // 10, min(len(files) // 10, 100)
    if not episodes or not games:
        raise ElbaError(f"{config.split} has under ten instances. Choose a larger --split.")
    corpus.prepare(config.split, sorted({each.game_id for each in instances}), None)
    with TemporaryDirectory() as scratch:
        rollouts = [_evaluate(config, corpus, n, Path(scratch)) for n in (episodes, 10 * episodes)]
        preparations = [_prepare(spread(files, n), Path(scratch)) for n in (games, 10 * games)]
    return Report(
        f"The {config.preset} preset's agent on {corpus.kind} games in the twin, without the time "
        "to load; and mapping, cutting and replaying games into an empty cache",
        [*_tenfold("episodes", episodes, rollouts), *_tenfold("games", games, preparations)],
    )


def _tenfold(what: str, count: int, costs: Sequence[tuple[float, float]]) -> list[Finding]:
    (few, small), (many, large) = costs
    return [
        Finding(f"{what}_few_s", f"{count} {what}", few, "s"),
        Finding(f"{what}_many_s", f"{10 * count} {what}", many, "s"),
        Finding(f"{what}_time_ratio", "Ratio", many / few, "×"),
        Finding(f"{what}_few_gb", f"Largest process, {count} {what}", small, "GB"),
        Finding(f"{what}_many_gb", f"Largest process, {10 * count} {what}", large, "GB"),
    ]


def _evaluate(config: EvalConfig, corpus: Corpus, limit: int, scratch: Path) -> tuple[float, float]:
    out = scratch / f"run-{limit}"
    flags = {"data": corpus.folder.root, "split": config.split, "preset": config.preset}
    flags |= {"weights": config.weights, "limit": limit, "out": out, "cache": "memory"}
    given = [f"--{name}={value}" for name, value in flags.items() if value]
    _, memory = _cost(["-m", "elba_pl", "eval", *given], {})
    (spent,) = json.loads((out / "timing.json").read_text())["seconds_by_rank"]
    return sum(spent.values()) - spent["loading"] - spent["other"], memory


def _prepare(files: Sequence[Path], scratch: Path) -> tuple[float, float]:
    root = scratch / f"games-{len(files)}"
    (folder := root / "games" / "train").mkdir(parents=True)
    for path in files:
        (folder / path.name).symlink_to(path.absolute())
    return _cost(["-c", _PREPARE, str(root)], {"ELBA_CACHE": str(root / "cache")})


def _cost(arguments: list[str], environment: Mapping[str, str]) -> tuple[float, float]:
    """Seconds, and the gigabytes of its largest process."""
    start = time.perf_counter()
    command = [sys.executable, *arguments]
    process = subprocess.Popen(
        command, env={**os.environ, **environment}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise ElbaError("A measured process failed, as it says above. Mend that, and run again.")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e9
