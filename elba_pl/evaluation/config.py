"""The settings of `elba eval`, `elba experiment` and `elba assess`.

Most are declared beside the component that reads them; `storage/settings.py` says how.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from elba_pl.agent.asking.config import GoalAskingConfig, ProposerConfig, QuestionerConfig
from elba_pl.agent.config import ConfusionConfig, TimingConfig
from elba_pl.agent.executors.config import ExecutorConfig
from elba_pl.llm.config import REACT, LLMConfig
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.paper_agent.planner.config import PlanningConfig
from elba_pl.perception.config import PerceptionConfig
from elba_pl.settings.base import DataConfig
from elba_pl.sim.thor.config import ThorConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import PluginSpec
from elba_pl.storage.settings import HIGHEST_SEED, LOWEST_SEED, Settings, setting
from elba_pl.teach.archives import DETECTOR_FILE
from elba_pl.teach.instance import Benchmark
from elba_pl.teach.scores import MAX_API_FAILS, MAX_TRAJ_STEPS


@dataclass(frozen=True)
class InstancesConfig(Settings):
    """Which episodes are played.

    Args:
        split: A folder under games/, or one of TEACh's divided splits.
        benchmark: edh is Execution from Dialogue History, and tfd Trajectory from Dialogue. live
            is our own: a whole task, from the Commander's first instruction alone.
        instances: official reads instance files, cut makes them from the games. Default: files
            if there are any.
        limit: Evaluate this many instances, evenly spaced through the split.
        ids: Evaluate just these instances, whatever --limit says. Separate them by commas.
    """

    split: str = setting(
        "divided_val_seen", in_experiment_key=False, commands=("assess", "bench", "chat", "verify")
    )
    benchmark: Benchmark = setting("edh", commands=("chat",))
    instances: Literal["cut", "official"] | None = setting(None, commands=("chat",))
    limit: int | None = setting(None, least=1, commands=("bench", "calibrate", "chat", "verify"))
    ids: tuple[str, ...] | str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ids is not None:  # in one spelling, so that the same instances are the same run
            given = self.ids.split(",") if isinstance(self.ids, str) else self.ids
            object.__setattr__(self, "ids", tuple(sorted({*map(str.strip, given)} - {""})))
            if not self.ids:
                raise ElbaError("--ids is empty. Give an instance's id, or leave it out.")


@dataclass(frozen=True)
class AssessConfig(PlanningConfig, InstancesConfig, DataConfig):
    """Trained modules on a split.

    Args:
        weights: A weight bundle. Default: the reference weights of cpu or cpu-et, unless
            you trained a cpu-et into runs/<dataset>/cpu-et. The other presets use their folder
            there, and train what it lacks.
    """

    weights: Path | None = setting(
        None,
        in_run_key=False,
        in_experiment_file="rows",
        commands=("assess", "bench", "calibrate", "chat", "doctor", "serve"),
    )


@dataclass(frozen=True)
class RunConfig(Settings):
    """Which agent is run, and where its results go.

    Args:
        out: Folder for the results. Default: under runs/<dataset>/<preset>/eval.
        agent: elba, stop, random, human (replays the recorded future), expert (carries out the
            recorded sub-goals), react (a language model), or a CLASS, which may be a text agent
            or a model class for TEACh's runner.
        seed: Seed of every random draw.
        batch_size: Episodes that run at once in the twin.
        cache: Where plans, questions and embeddings are kept: on disk for later runs, or in
            memory. none also replays histories and recomputes E.T., as a baseline for speed.
        text_precision: Of the T5s' and DistilBERT's products on a CPU. bf16 is an approximation,
            which is faster only if the CPU has bf16 instructions.
    """

    out: Path | None = setting(
        None,
        in_run_key=False,
        in_experiment_key=False,
        in_experiment_file="nowhere",
        commands=("chat", "verify"),
    )
    agent: PluginSpec = setting(
        "elba",
        built_in=("elba", "stop", "random", "human", "expert"),
        draws=lambda agent: agent == "random",
    )
    seed: int = setting(
        0, least=LOWEST_SEED, most=HIGHEST_SEED, in_experiment_key=False, commands=("chat", "serve")
    )
    batch_size: int = setting(
        64,
        least=1,
        most=1_000_000,
        in_run_key=False,
        in_experiment_key=False,
        commands=("calibrate",),
    )
    cache: Literal["disk", "memory", "none"] = setting(
        "disk", in_run_key=False, in_experiment_key=False, in_experiment_file="nowhere"
    )
    text_precision: Literal["fp32", "bf16"] = setting("fp32", in_experiment_file="nowhere")


@dataclass(frozen=True)
class WorldConfig(PerceptionConfig):
    """The simulator and its rules.

    Args:
        sim: The simulator: the twin, or AI2-THOR.
        pointer: How an object class becomes a click: by its true mask, or by TEACh's Mask R-CNN.
            Default: the detector if --detector is given, or for the paper preset in AI2-THOR.
        detector: The Mask R-CNN's file, maskrcnn_model.pth. Evaluations find it under --data.
        teach_files: Also write each episode's files in TEACh's form, under teach/ in --out.
        max_traj_steps: Steps after which an episode ends.
        max_api_fails: Failed actions after which an episode ends.
    """

    # Unity does not repeat itself exactly, so there each seed is a fresh try.
    sim: Literal["twin", "thor"] = setting("twin", draws=lambda sim: sim == "thor")
    thor: ThorConfig = setting(
        ThorConfig(), in_run_key=False, in_experiment_key=False, commands=("doctor", "verify")
    )
    pointer: Literal["masks", "detector"] | None = setting(None, commands=("verify",))
    detector: Path | None = setting(None, in_run_key=False, commands=("serve",))
    teach_files: bool = False
    max_traj_steps: int = setting(MAX_TRAJ_STEPS, least=1, commands=("calibrate", "chat", "verify"))
    max_api_fails: int = setting(MAX_API_FAILS, least=1, commands=("calibrate",))


# Help lists the settings of the last base first, here and below.
@dataclass(frozen=True)
class AskingConfig(
    GoalAskingConfig,
    ProposerConfig,
    QuestionerConfig,
    TimingConfig,
    ConfusionConfig,
    AnswererConfig,
):
    """The settings that a silent run never reads."""


@dataclass(frozen=True)
class EvalConfig(LLMConfig, WorldConfig, ExecutorConfig, AskingConfig, RunConfig, AssessConfig):
    """An evaluation. A CLASS is an import path, or a mapping with class_path and init_args."""

    section: ClassVar[str] = "eval"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.agent == "react":  # a text agent like any other
            object.__setattr__(self, "agent", REACT)
        if self.agent == REACT:
            self.require_llm("--agent react")
        for name in ("answerer", "reader"):
            if getattr(self, name) == "llm":
                self.require_llm(f"--{name} llm")
        if (self.answerer, self.tamper) == ("commander", "foreign"):
            raise ElbaError("--tamper foreign swaps rooms, not goals. Use --answerer scene.")
        if (self.choice, self.questions) == ("script", "closed"):
            raise ElbaError("--choice script asks an open question. Leave out --questions closed.")
        if (self.agent, self.sim) == ("expert", "thor"):
            raise ElbaError("--agent expert plans in the twin. In AI2-THOR, use --agent human.")

    @property
    def asks(self) -> bool:
        return self.agent == "elba" and self.ask != "never" and self.budget != 0

    @property
    def evaluates_goal_questions(self) -> bool:
        """Whether an agent that follows goals may need its Evaluator. The scene knows no goal."""
        return self.asks and self.choice == "evaluator" and self.answerer != "scene"

    @property
    def detector_file(self) -> Path | None:
        """The detector that points for this agent, if one does."""
        by_default = self.detector or (self.preset == "paper" and self.sim == "thor")
        is_chosen = self.pointer == "detector" if self.pointer else by_default
        if not is_chosen or not (self.agent == "elba" or "agent" in self.plugins):
            return None
        return self.detector or (self.data or Path()) / DETECTOR_FILE

    @property
    def plugins(self) -> dict[str, PluginSpec]:
        """The settings that name a class of the user's."""
        plugins = {}
        for name, traits in self.traits().items():
            spec = getattr(self, name)
            if "built_in" in traits and spec and spec not in traits["built_in"]:
                plugins[name] = spec
        return plugins
