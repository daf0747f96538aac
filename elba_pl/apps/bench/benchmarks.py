"""Runs the benchmarks, and has those of whole evaluations: their caches, their size, a GPU."""

import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median
from subprocess import PIPE
from tempfile import TemporaryDirectory

import psutil
import torch

from elba_pl.apps.bench.actioner import TINY, Load, bench_actioner
from elba_pl.apps.bench.measuring import Finding, Report
from elba_pl.apps.bench.twin import bench_twin, check_miniworld
from elba_pl.assembly.models import open_models
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.evaluate import evaluate_with
from elba_pl.learning.batches import spread
from elba_pl.report.run import differing_share
from elba_pl.report.run_folder import RunFolder
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)


_EPISODES, _STEPS = 8, 100  # without caches, a confused step takes about a second
_SETTING_UP = ("loading", "other")  # the same on both sides, and once however long the run is


def measure(config: EvalConfig, names: Sequence[str]) -> Iterator[tuple[str, Report]]:
    """Yield each benchmark's report. What is lacking is said before anything is measured."""
    if "twin" in names:
        check_miniworld()
    if "gpu" in names and not torch.cuda.is_available():
        raise ElbaError(
            "PyTorch sees no GPU. Run this where `elba doctor` finds one, with a CUDA build."
        )
    corpus = cache(lambda: open_corpus(config))
    load = TINY if config.preset.startswith("tiny") else Load()
    benchmarks = {
        "actioner": lambda: bench_actioner(load),
        "rollout": lambda: bench_rollouts(config, corpus()),
        "twin": lambda: bench_twin(corpus(), config.split),
        "scaling": lambda: bench_scaling(config, corpus()),
        "gpu": lambda: bench_gpu(load, config.devices or 1),
    }
    for name in dict.fromkeys(names):
        log.info("Measuring: %s", name)
        yield name, benchmarks[name]()


def bench_rollouts(config: EvalConfig, corpus: Corpus) -> Report:
    """Set evaluations with their caches against one with none."""
    steps = min(config.max_traj_steps, _STEPS)
    config = replace(config, limit=config.limit or _EPISODES, max_traj_steps=steps)
    with TemporaryDirectory() as scratch:

        def run(name: str, settings: EvalConfig) -> tuple[float, list[EpisodeRecord]]:
            out = Path(scratch, name)
            models = open_models(corpus, settings, memos=Path(scratch, "memos"))
            evaluate_with(replace(settings, out=out), corpus, models)
            return _playing_seconds(out), RunFolder(out).records()

        run("starts", replace(config, ask="never", max_traj_steps=1))  # made once for a dataset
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


def _playing_seconds(run: Path) -> float:
    (spent,) = json.loads((run / "timing.json").read_text())["seconds_by_rank"]
    return float(sum(each for phase, each in spent.items() if phase not in _SETTING_UP))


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
    """Evaluate, and prepare games, at one size and at ten times that."""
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
    flags |= {"weights": getattr(config, "weights", None), "limit": limit, "batch_size": _BATCH}
    given = [f"--{name}={value}" for name, value in flags.items() if value]
    _, memory = _python("-m", "elba_pl", "eval", *given, "--cache=memory", f"--out={out}")
    return _playing_seconds(out), memory


def _prepare(files: Sequence[Path], warm_up: Sequence[Path], scratch: Path) -> tuple[float, float]:
    roots = [scratch / f"{len(files)}-{name}" for name in ("warm-up", "timed")]
    for root, games in zip(roots, (warm_up, files), strict=True):
        (folder := root / "games" / "train").mkdir(parents=True)
        for path in games:
            (folder / path.name).symlink_to(path.absolute())
    said, memory = _python("-c", _PREPARE, *map(str, roots), ELBA_CACHE=str(roots[1] / "cache"))
    return float(said), memory


def _python(*arguments: str, **environment: str) -> tuple[str, float]:
    """What a process prints, and the most gigabytes that it and its workers hold together."""
    command, peak = [sys.executable, *arguments], 0
    with psutil.Popen(command, env=os.environ | environment, stdout=PIPE, text=True) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)
        if process.returncode:
            raise ElbaError("A measured process failed, as it says above. Mend that first.")
        return process.stdout.read(), peak / 1e9


_LOGIT_TOLERANCE = 1e-2  # convolutions are in TF32 by default
_CONFUSION_TOLERANCE = 0.05  # the median, as a share of the CPU's; bf16 has three digits
_MOST_DIFFERING = 0.25  # of a few episodes; a fault on the device changes nearly all


def bench_gpu(load: Load, devices: int) -> Report:
    """Train and roll out the paper's agent in mixed precision. Raise if it strays from the CPU."""
    device = "cuda" if torch.cuda.is_available() else "cpu"  # the tests have only the latter
    actioner = bench_actioner(load, device)
    findings = [each._replace(key=f"gpu_{each.key}") for each in actioner.findings]
    _require(findings, "gpu_actioner_logit_error", _LOGIT_TOLERANCE)
    with TemporaryDirectory() as scratch:
        findings += _train_and_roll_out(Path(scratch), devices)
    name = torch.cuda.get_device_name() if device == "cuda" else "CPU"
    return Report(f"{devices} × {name}, on synthetic games. {actioner.caption}", findings)


def _train_and_roll_out(folder: Path, devices: int) -> list[Finding]:
    ranks = ["--preset", "tiny", "--devices", str(devices)]
    _elba("train", "all", *ranks, "--out", str(folder))

    def play(name: str, *flags: str, hides_gpus: bool = False) -> list[EpisodeRecord]:
        settings = ["--weights", str(folder), "--ask", "gradient", "--gradient-threshold", "0"]
        _elba("eval", *settings, "--out", str(folder / name), *flags, hides_gpus=hides_gpus)
        records = RunFolder(folder / name).records()  # which refuses a figure that is not finite
        if not any(record.consultations for record in records):
            raise ElbaError(f"The agent asked nothing in {name}, so the check is void.")
        return records

    cpu, findings = play("cpu", "--preset", "tiny", hides_gpus=True), []
    for name, flags in {"fp32": ["--precision", "32-true"], "mixed": []}.items():
        key, records = f"gpu_tiny_{name}", play(name, *ranks, *flags)
        firsts = ([r.confusion_trace["gradient"][0] for r in run] for run in (cpu, records))
        error = median(
            abs(ours - theirs) / (theirs + 1e-3) for theirs, ours in zip(*firsts, strict=True)
        )
        share = differing_share(cpu, records)
        findings += [
            Finding(f"{key}_confusion_error", f"{name}: first confusion, off by", error),
            Finding(f"{key}_differing_share", f"{name}: episodes that differ", share),
        ]
        _require(findings, f"{key}_confusion_error", _CONFUSION_TOLERANCE)
    _require(findings, "gpu_tiny_fp32_differing_share", _MOST_DIFFERING)
    return findings


def _elba(*words: str, hides_gpus: bool = False) -> None:
    environment = {**os.environ, **({"CUDA_VISIBLE_DEVICES": ""} if hides_gpus else {})}
    command = [sys.executable, "-m", "elba_pl", *words]
    if subprocess.run(command, env=environment, stdout=sys.stderr.fileno()).returncode:
        raise ElbaError(f"`elba {' '.join(words)}` failed, as it says above. Please report it.")


def _require(findings: list[Finding], key: str, most: float) -> None:
    (finding,) = (each for each in findings if each.key == key)
    if not finding.value <= most:
        raise ElbaError(f"{finding.label} is {finding.value:.3g}, over {most}. Please report it.")
