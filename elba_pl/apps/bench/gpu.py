"""The checks that only a GPU can run: training and rollouts in mixed precision, against the CPU."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import torch

from elba_pl.apps.bench.actioner import Load, bench_actioner
from elba_pl.apps.bench.measuring import Finding, Report
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.report.comparison import differing_share
from elba_pl.report.run_folder import RunFolder
from elba_pl.storage.errors import ElbaError

_LOGIT_TOLERANCE = 1e-2  # convolutions are in TF32 by default
_CONFUSION_TOLERANCE = 0.05  # the median, as a share of the CPU's; bf16 has three digits
_MOST_DIFFERING = 0.25  # of a few episodes; a fault on the device changes nearly all


def check_gpu() -> None:
    if not torch.cuda.is_available():
        raise ElbaError(
            "PyTorch sees no GPU. Run this where `elba doctor` finds one, with a CUDA build."
        )


def bench_gpu(load: Load, devices: int) -> Report:
    """The paper's agent is trained and rolled out with no download. Raises if that fails."""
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
