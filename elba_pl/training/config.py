"""The settings of `elba train`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal, get_args

from elba_pl.contracts.timeline import FrameKind
from elba_pl.goal_agent.belief.config import BeliefConfig
from elba_pl.goal_agent.evaluator.config import GoalEvaluatorConfig
from elba_pl.goal_agent.reader.config import ReaderConfig
from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.evaluator.config import EvaluatorConfig
from elba_pl.paper_agent.generator.config import GeneratorConfig
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.settings.base import DataConfig
from elba_pl.storage.settings import setting

ModuleName = Literal[
    "actioner", "planner", "generator", "evaluator", "belief", "reader", "goal_evaluator"
]
ALL_MODULES: tuple[ModuleName, ...] = get_args(ModuleName)
# Every bundle has the paper's four. The rest are our method's, and a bundle may lack them.
MODULES = ALL_MODULES[:4]
# These read no other module's state, so a bundle that lacks one uses the shipped one.
PORTABLE: tuple[ModuleName, ...] = ("reader", "goal_evaluator")


@dataclass(frozen=True)
class TrainConfig(DataConfig):
    """Training.

    Args:
        out: Folder of the weight bundle. Default: runs/<dataset>/<preset>.
        start: reference copies the modules that the bundle lacks from the reference weights,
            and starts the one in training from them if it has their shape; scratch does neither.
        frames: twin renders the games, official reads images/. Default: twin for the Actioner,
            and for the Evaluator the kind that its Actioner was trained on.
        alfred: ALFRED's json_2.1.0 folder, for the reader. Without it, it learns from the rest.
        with_synthetic: E.T., the T5 Planner and the pair Evaluator also learn from the synthetic
            sample, so that their weights serve it too. Our method's modules need no flag.
        curve_episodes: Validation episodes that the agent plays after each epoch of the
            Evaluator, for its SR and Rouge-L curves; 0 for none. The goal Evaluator plays a
            quarter as many.
    """

    section: ClassVar[str] = "train"
    out: Path | None = None
    start: Literal["scratch", "reference"] = "scratch"
    frames: FrameKind | None = None
    actioner: ActionerConfig = field(default_factory=ActionerConfig)
    planner: PlannerConfig = field(default_factory=PlannerConfig)
    generator: GeneratorConfig = field(default_factory=GeneratorConfig)
    evaluator: EvaluatorConfig = field(default_factory=EvaluatorConfig)
    belief: BeliefConfig = field(default_factory=BeliefConfig)
    reader: ReaderConfig = field(default_factory=ReaderConfig)
    goal_evaluator: GoalEvaluatorConfig = field(default_factory=GoalEvaluatorConfig)
    alfred: Path | None = None
    with_synthetic: bool = False
    curve_episodes: int = setting(96, least=0)

    @property
    def modules(self) -> tuple[ModuleName, ...]:
        """The modules of this method, which `elba train all` trains.

        Without ALFRED the reader is not among them, since the shipped one would be the better.
        Nor is the goal Evaluator, which serves any belief, and is trained only by name.
        """
        ours = ALL_MODULES if self.actioner.architecture == "stream" else MODULES
        return tuple(
            name for name in ours if name not in PORTABLE or (name == "reader" and self.alfred)
        )
