"""The settings that every command with a dataset has."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from elba_pl.storage.errors import ElbaError

Preset = Literal["tiny", "tiny-stream", "cpu", "cpu-et", "paper"]


@dataclass(frozen=True)
class DataConfig:
    """The games and the model sizes.

    Args:
        data: Dataset folder, which holds games/. Default: the synthetic sample.
        preset: cpu is our method, for a laptop. cpu-et is the paper's at that size, and paper
            the same for GPUs. tiny and tiny-stream are the two methods for tests.
        sample_games: Training games in the synthetic sample.
        devices: Processes on each node, one for each GPU, or sharing the cores. Default: those
            that torchrun or srun started, or else 1.
        nodes: Nodes. Default: those of torchrun or srun, or else 1.
        precision: Default: 32-true on a CPU, and on a GPU the fastest that the models bear.
    """

    section: ClassVar[str] = "data"  # of a preset file
    data: Path | None = None
    preset: Preset = "cpu"
    sample_games: int = 192
    devices: int | None = None
    nodes: int | None = None
    precision: Literal["32-true", "64-true", "16-mixed", "bf16-mixed"] | None = None

    def __post_init__(self) -> None:
        for name in ("sample_games", "devices", "nodes"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise ElbaError(f"--{name.replace('_', '-')} is {value}. Give 1 or more.")
