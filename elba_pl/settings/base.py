"""The settings that every command with a dataset has."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from elba_pl.storage.settings import Command, Settings, setting
from elba_pl.teach.dataset import DatasetFolder

Preset = Literal["tiny", "tiny-stream", "cpu", "cpu-et", "paper"]
Precision = Literal["32-true", "64-true", "16-mixed", "bf16-mixed"]
# The commands that load an agent, and those of them that may use the synthetic sample.
LOADING: tuple[Command, ...] = ("assess", "bench", "calibrate", "chat", "doctor", "serve")
_SAMPLING: tuple[Command, ...] = ("assess", "bench", "calibrate", "chat")
_ONLY_A_FLAG: Any = {"in_run_key": False, "in_experiment_key": False, "in_experiment_file": False}


@dataclass(frozen=True)
class DataConfig(Settings):
    """The games and the model sizes.

    Args:
        data: Dataset folder, which holds games/. Default: the synthetic sample.
        preset: Chooses the agent and its size. cpu, the default, is the goal agent. cpu-et is the
            paper's agent for a laptop, and paper its literal recipe for GPUs. For tests, tiny is
            the paper's agent and tiny-stream the goal agent.
        sample_games: Training games in the synthetic sample.
        devices: Processes on each node, one for each GPU, or sharing the cores. Default: those
            that torchrun or srun started, or else 1.
        nodes: Nodes. Default: those of torchrun or srun, or else 1.
        precision: Default: 32-true on a CPU, and on a GPU the fastest that the models bear.
    """

    section: ClassVar[str] = "data"  # of a preset file
    data: Path | None = setting(None, **_ONLY_A_FLAG, commands=(*LOADING, "verify"))
    preset: Preset = setting("cpu", commands=LOADING)
    sample_games: int = setting(192, least=1, most=1_000_000, **_ONLY_A_FLAG, commands=_SAMPLING)
    devices: int | None = setting(None, least=1, most=1024, **_ONLY_A_FLAG, commands=("bench",))
    nodes: int | None = setting(None, least=1, **_ONLY_A_FLAG)
    precision: Precision | None = setting(None, in_experiment_file=False)

    def check_data(self, split: str) -> None:
        """Find a wrong `--data` or split in a moment, before torch is imported."""
        if self.data:
            DatasetFolder(self.data).check(split)
