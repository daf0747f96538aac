"""The settings of `elba train`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal, get_args

from elba_pl.actioner.config import ActionerConfig
from elba_pl.contracts.timeline import FrameKind
from elba_pl.planner.config import PlannerConfig
from elba_pl.qa_evaluator.config import EvaluatorConfig
from elba_pl.qa_generator.config import GeneratorConfig
from elba_pl.storage.errors import ElbaError

Preset = Literal["tiny", "tiny-stream", "cpu", "cpu-et", "paper"]
ModuleName = Literal["actioner", "planner", "generator", "evaluator"]
MODULES: tuple[ModuleName, ...] = get_args(ModuleName)
PATIENCE = 10  # of validation rollouts, and the default of `elba eval --patience`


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


@dataclass(frozen=True)
class TrainConfig(DataConfig):
    """Training.

    Args:
        out: Folder of the weight bundle. Default: runs/<dataset>/<preset>.
        start: reference copies the modules that the bundle lacks from the reference weights,
            and starts the one in training from them if it has their shape; scratch does neither.
        frames: twin renders the games, official reads images/. Default: twin for the Actioner,
            and for the Evaluator the kind that its Actioner was trained on.
        with_synthetic: E.T., the T5 Planner and the pair Evaluator also learn from the synthetic
            sample, so that their weights serve it too. Our method's modules need no flag.
    """

    section: ClassVar[str] = "train"
    out: Path | None = None
    start: Literal["scratch", "reference"] = "scratch"
    frames: FrameKind | None = None
    actioner: ActionerConfig = field(default_factory=ActionerConfig)
    planner: PlannerConfig = field(default_factory=PlannerConfig)
    generator: GeneratorConfig = field(default_factory=GeneratorConfig)
    evaluator: EvaluatorConfig = field(default_factory=EvaluatorConfig)
    with_synthetic: bool = False
