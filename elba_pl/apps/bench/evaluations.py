"""Whole evaluations: with their caches against none, and at ten times the size."""

import json
import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory

import psutil

from elba_pl.apps.bench.measuring import Finding, Report
from elba_pl.assembly.models import open_models
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.evaluate import evaluate_with
from elba_pl.learning.batches import spread
from elba_pl.report.comparison import differing_share
from elba_pl.report.run_folder import RunFolder
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.errors import ElbaError

_SETTING_UP = ("loading", "other")  # the same on both sides, and once however long the run is


def bench_rollouts(config: EvalConfig, corpus: Corpus) -> Report:
    with TemporaryDirectory() as scratch:

        def run(name: str, settings: EvalConfig) -> tuple[float, list[EpisodeRecord]]:
            out = Path(scratch, name)
            models = open_models(corpus, settings, memos=Path(scratch, "memos"))
            evaluate_with(replace(settings, out=out), corpus, models)
            (spent,) = json.loads((out / "timing.json").read_text())["seconds_by_rank"]
            seconds = sum(each for phase, each in spent.items() if phase not in _SETTING_UP)
            return seconds, RunFolder(out).records()

        run(
            "starts", replace(config, ask="never", max_traj_steps=1)
        )  # which are made once for a dataset
        (cold, records), (warm, _) = run("cold", config), run("warm", config)
        plain, plain_records = run("plain", replace(config, batch_size=1, cache="none"))
    differ = differing_share(records, plain_records)
    return Report(
        f"--preset {config.preset}: {len(records)} instances of {corpus.kind} games in the "
        f"twin, of at most {config.max_traj_steps} steps, without the time to load",
        [
            Finding("rollout_plain_s", "Batch 1, no cache", plain, "s"),
            Finding("rollout_cold_s", "Default, from cold question caches", cold, "s"),
            Finding("rollout_warm_s", "Default, from warm ones", warm, "s"),
            Finding("rollout_speedup", "Speed-up, cold", plain / cold, "×"),
            Finding("rollout_warm_speedup", "Speed-up, warm", plain / warm, "×"),
            Finding("rollout_differing_share", "Share of episodes that differ", differ),
        ],
    )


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
