"""Ten times the episodes, and ten times the games: time and memory, each in a new process."""

import json
import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory

import psutil

from elba_pl.apps.bench.finding import Finding, Report
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.batches import spread
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.errors import ElbaError

# It prints its own time, once its workers have started and loaded their compiled code.
_PREPARE = """import pathlib, sys, time
from elba_pl.corpus.corpus import Corpus
for root in sys.argv[1:]:
    start, corpus = time.perf_counter(), Corpus(pathlib.Path(root))
    corpus.prepare("train", [game.tfd.game_id for game in corpus.cut_games("train")], None)
print(time.perf_counter() - start)
"""
_GAMES, _BATCH = 100, 8  # enough on the small side to use every core, and to fill many batches


def bench_scaling(config: EvalConfig, corpus: Corpus) -> Report:
    instances, files = corpus.instances(config.split).instances, corpus.folder.game_files()
    episodes, games = len(instances) // 10, min(len(files) // 10, _GAMES)
    if not episodes or not games:
        raise ElbaError(f"{config.split} has under ten instances. Choose a larger --split.")
    corpus.prepare(config.split, sorted({each.game_id for each in instances}), None)
    with TemporaryDirectory() as scratch:
        rollouts = [_evaluate(config, corpus, n, Path(scratch)) for n in (episodes, 10 * episodes)]
        preparations = [
            _prepare(spread(files, n), files[: games - 1], Path(scratch))
            for n in (games, 10 * games)
        ]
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
        Finding(f"{what}_few_gb", f"Peak memory, {count} {what}", small, "GB"),
        Finding(f"{what}_many_gb", f"Peak memory, {10 * count} {what}", large, "GB"),
    ]


def _evaluate(config: EvalConfig, corpus: Corpus, limit: int, scratch: Path) -> tuple[float, float]:
    out = scratch / f"run-{limit}"
    flags = {"data": corpus.folder.root, "split": config.split, "preset": config.preset}
    flags |= {
        "weights": getattr(config, "weights", None),
        "limit": limit,
        "out": out,
        "cache": "memory",
    }
    flags |= {"batch_size": _BATCH}
    given = [f"--{name}={value}" for name, value in flags.items() if value]
    _, memory = _watch(["-m", "elba_pl", "eval", *given], {})
    (spent,) = json.loads((out / "timing.json").read_text())["seconds_by_rank"]
    return sum(spent.values()) - spent["loading"] - spent["other"], memory


def _prepare(files: Sequence[Path], warm_up: Sequence[Path], scratch: Path) -> tuple[float, float]:
    roots = [scratch / f"{len(files)}-{name}" for name in ("warm-up", "timed")]
    for root, games in zip(roots, (warm_up, files), strict=True):
        (folder := root / "games" / "train").mkdir(parents=True)
        for path in games:
            (folder / path.name).symlink_to(path.absolute())
    cache = {"ELBA_CACHE": str(roots[1] / "cache")}
    said, memory = _watch(["-c", _PREPARE, *map(str, roots)], cache)
    return float(said), memory


def _watch(arguments: list[str], environment: Mapping[str, str]) -> tuple[str, float]:
    """What a process prints, and the most gigabytes that it and its workers hold together."""
    command, peak = [sys.executable, *arguments], 0
    with psutil.Popen(
        command, env={**os.environ, **environment}, stdout=PIPE, text=True
    ) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)
        if process.returncode:
            raise ElbaError("A measured process failed, as it says above. Mend that first.")
        return process.stdout.read(), peak / 1e9
