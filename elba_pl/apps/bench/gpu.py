"""The checks that only a GPU can run: training and rollouts in mixed precision, against the CPU."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from elba_pl.apps.bench.actioner import Load, bench_actioner
from elba_pl.apps.bench.finding import Finding, Report
from elba_pl.report.run_folder import RunFolder
from elba_pl.storage.errors import ElbaError

_LOGIT_TOLERANCE = 1e-2  # convolutions are in TF32 by default
_MOST_DIFFERING = 0.25  # of a few episodes; a fault on the device changes nearly all


def check_gpu() -> None:
    if not torch.cuda.is_available():
        raise ElbaError(
            "PyTorch sees no GPU. Run this where `elba doctor` finds one, with a CUDA build."
        )


def bench_gpu(
    load: Load, devices: int, presets: tuple[str, ...] = ("tiny", "tiny-stream")
) -> Report:
    """Both methods' modules are trained and rolled out with no download. Raises if one fails."""
    device = "cuda" if torch.cuda.is_available() else "cpu"  # the tests have only the latter
    actioner = bench_actioner(load, device)
    findings = [each._replace(key=f"gpu_{each.key}") for each in actioner.findings]
    _require(findings, "gpu_actioner_logit_error", _LOGIT_TOLERANCE)
    with TemporaryDirectory() as scratch:
        for preset in presets:
            findings += _train_and_roll_out(preset, Path(scratch, preset), devices)
    name = torch.cuda.get_device_name() if device == "cuda" else "CPU"
    return Report(f"{devices} × {name}, on synthetic games. {actioner.caption}", findings)


def _train_and_roll_out(preset: str, folder: Path, devices: int) -> list[Finding]:
    ranks = ["--preset", preset, "--devices", str(devices)]
    _elba("train", "all", *ranks, "--out", str(folder))

    def actions(name: str, *flags: str, hides_gpus: bool = False) -> list[object]:
        settings = ["--weights", str(folder), "--ask", "gradient", "--gradient-threshold", "0"]
        _elba("eval", *settings, "--out", str(folder / name), *flags, hides_gpus=hides_gpus)
        if not json.loads((folder / name / "metrics.json").read_text())["questions"]["tried"]:
            raise ElbaError(f"The {preset} agent asked nothing in {name}, so the check is void.")
        return [record.pred_actions for record in RunFolder(folder / name).records()]

    cpu = actions("cpu", "--preset", preset, hides_gpus=True)
    runs = {
        "fp32": actions("fp32", *ranks, "--precision", "32-true"),
        "mixed": actions("mixed", *ranks),
    }
    findings = [
        Finding(
            f"gpu_{preset}_{name}_differing_share",
            f"{preset}, {name}: share of episodes unlike the CPU's",
            sum(a != b for a, b in zip(cpu, run, strict=True)) / len(cpu),
        )
        for name, run in runs.items()
    ]
    _require(findings, findings[0].key, _MOST_DIFFERING)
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
