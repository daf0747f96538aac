"""What this machine can run, and the remedy for each lack. Nothing is downloaded or written."""

import ctypes.util
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from elba_pl.agents import train_config
from elba_pl.assembly.models import open_models
from elba_pl.learning.precision import choose_precision, default_accelerator
from elba_pl.learning.pretrained import is_stored
from elba_pl.perception.detector import import_torchvision
from elba_pl.settings.evaluation import AgentConfig
from elba_pl.sim.backend import SCREEN
from elba_pl.sim.thor import build
from elba_pl.sim.thor.config import ThorConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.archives import FOLDERS, Archives
from elba_pl.teach.dataset import DIVIDED_SPLITS, DatasetFolder
from elba_pl.training.job import recipes_of

_USUAL_DATA = Path("data/teach")  # where `make data` puts it

# What each kind of run needs.
ABILITIES = {
    "The twin on TEACh's games": ("games",),
    "Training on official images": ("games", "images"),
    "AI2-THOR": ("games", "ai2thor", "Unity build", "renderer"),
    "The paper's Table 2": (
        *("GPU", "games", "instances", "images", "weights", "torchvision"),
        *("ai2thor", "Unity build", "renderer"),
    ),
}


class Diagnosis(NamedTuple):
    subject: str
    is_fine: bool
    text: str  # what was found, or what is lacking and its remedy


def examine(config: AgentConfig) -> Iterator[Diagnosis]:
    data = config.data or _USUAL_DATA
    checks: dict[str, Callable[[], str]] = {
        "GPU": _gpu,
        "precision": _precision,
        "ai2thor": partial(build.package_version, config.thor),
        "Unity build": partial(_unity, config.thor),
        "renderer": _vulkan
        if config.thor.platform == "CloudRendering"
        else partial(_x, config.thor),
        "torchvision": lambda: import_torchvision().__version__,
        "games": partial(_games, data),
        **{choice: partial(_unpacked, data, choice) for choice in FOLDERS if choice != "games"},
        "pretrained": partial(_pretrained, config),
    }
    if config.weights:
        checks["bundle"] = partial(_bundle, config)
    for subject, check in checks.items():
        try:
            yield Diagnosis(subject, True, check())
        except ElbaError as error:
            yield Diagnosis(subject, False, str(error))


def _gpu() -> str:
    if not torch.cuda.is_available():
        raise ElbaError(
            f"torch {torch.__version__} sees none, so everything runs on the CPU. For the paper "
            "preset, install NVIDIA's driver and a CUDA build of torch."
        )
    return ", ".join(map(torch.cuda.get_device_name, range(torch.cuda.device_count())))


def _precision() -> str:
    usual, for_t5 = (choose_precision(default_accelerator(), fp16) for fp16 in (True, False))
    return usual if usual == for_t5 else f"{usual}, and {for_t5} for T5"


def _unity(config: ThorConfig) -> str:
    path = build.require_build(config)
    if build.provenance(config)["comparable"]:
        return str(path)
    return f"{path}; it is not TEACh's build, so its scores are not comparable"


def _x(config: ThorConfig) -> str:
    try:
        names = build.displays(config)
    except ElbaError as error:
        has_vulkan = ctypes.util.find_library("vulkan")
        cloud = " Vulkan is here, for --thor.platform CloudRendering." if has_vulkan else ""
        raise ElbaError(f"{error}{cloud}") from error
    if not shutil.which("xdpyinfo"):
        raise ElbaError("There is no xdpyinfo to try the display with. Install x11-utils.")
    for name in names:
        try:
            command = ["xdpyinfo", "-display", name]
            told = subprocess.run(command, capture_output=True, text=True, timeout=20).stdout
        except subprocess.TimeoutExpired:
            told = ""
        size = re.search(r"dimensions:\s+(\d+)x(\d+)", told)
        if not size or min(map(int, size.groups())) < SCREEN or "GLX" not in told.split():
            raise ElbaError(
                f"No X server with GLX and {SCREEN}×{SCREEN} pixels answers at {name}. Start one "
                "with cluster/with-x."
            )
    return f"X at {', '.join(names)}"


def _vulkan() -> str:
    if not (library := ctypes.util.find_library("vulkan")) or not shutil.which("vulkaninfo"):
        raise ElbaError("CloudRendering needs Vulkan. Install libvulkan1 and vulkan-tools.")
    return f"Vulkan, from {library}"


def _games(data: Path) -> str:
    _unpacked(data, "games")
    folder = DatasetFolder(data)
    for split, whole in DIVIDED_SPLITS.items():
        if whole in folder.folders:
            folder.game_files(split)  # it fails without the lists, or a game that they name
    return ", ".join(f"{len(folder.game_files(split))} {split}" for split in folder.folders)


def _unpacked(data: Path, choice: Archives) -> str:
    folders = [data / name for name in FOLDERS[choice]]
    if missing := [str(folder) for folder in folders if not folder.is_dir()]:
        raise ElbaError(
            f"No {' or '.join(missing)}. Run `elba data download --out {data} --archives {choice}`."
        )
    return ", ".join(map(str, folders))


def _pretrained(config: AgentConfig) -> str:
    training = train_config({"preset": config.preset})
    bases = recipes_of(training).pretrained(training)
    if missing := [base for base in bases if not is_stored(base)]:
        raise ElbaError(
            f"{', '.join(missing)} will be downloaded on first use. For an offline node, first run "
            f"`elba fetch models --preset {config.preset}`."
        )
    return ", ".join(bases) or "none needed"


def _bundle(config: AgentConfig) -> str:
    models = open_models(None, config)
    return ", ".join(models.require(models.used_by(models.settled(config))))
