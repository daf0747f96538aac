"""The settings of `elba eval`, `elba experiment` and `elba assess`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from elba_pl.agent.asking.config import QuestionerConfig
from elba_pl.agent.executors.config import ExecutorConfig
from elba_pl.settings.base import DataConfig
from elba_pl.sim.thor.config import ThorConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import PluginSpec
from elba_pl.teach.archives import DETECTOR_FILE
from elba_pl.teach.instance import Benchmark
from elba_pl.teach.scores import MAX_API_FAILS, MAX_TRAJ_STEPS


@dataclass(frozen=True)
class AssessConfig(DataConfig):
    """Trained modules on a split.

    Args:
        split: A folder under games/, or one of TEACh's divided splits.
        weights: A weight bundle. Default: the reference weights of cpu or cpu-et, unless
            you trained a cpu-et into runs/<dataset>/cpu-et. The other presets use their folder
            there, and train what it lacks.
        plan_samples: The Planner draws this many plans and keeps the most central; 0 is greedy.
    """

    split: str = "divided_val_seen"
    weights: Path | None = None
    plan_samples: int = 24


@dataclass(frozen=True)
class EvalConfig(ExecutorConfig, QuestionerConfig, AssessConfig):
    """An evaluation. A CLASS is an import path, or a mapping with class_path and init_args.

    Args:
        out: Folder for the results. Default: under runs/<dataset>/<preset>/eval.
        agent: elba, stop, random, human (replays the recorded future), expert (carries out the
            recorded sub-goals), or a CLASS, which may be a model class for TEACh's runner.
        ask: When to ask: by entropy or gradient confusion, at a fixed interval, at random, once
            at the start, or always.
        qa: oracle asks the templates, generated the QA Generator's questions, combined both.
        answerer: scene (the paper's oracle), commander (who knows the goal too), or a CLASS.
        fit_filter: Drop generated questions that their answer does not fit.
        colours: paper names colours by Appendix D's ranges; steady is less swayed by shade.
        tamper: A control: answers are blank, foreign (another episode's), or reworded in ways
            that training never saw.
        confusion: A CLASS in place of the entropy or gradient measure.
        policy: A CLASS in place of the timing and keep rule that --ask chooses.
        planner: A CLASS in place of the trained Planner, or recorded: the humans' sub-goals.
        generator: A CLASS in place of the trained QA Generator.
        sim: The simulator: the twin, or AI2-THOR.
        pointer: How an object class becomes a click: by its true mask, or by TEACh's Mask R-CNN.
            Default: the detector if --detector is given, or for the paper preset in AI2-THOR.
        detector: The Mask R-CNN's file, maskrcnn_model.pth. Evaluations find it under --data.
        teach_files: Also write each episode's files in TEACh's form, under teach/ in --out.
        benchmark: Execution from Dialogue History, or Trajectory from Dialogue.
        instances: official reads instance files, cut makes them from the games. Default: files
            if there are any.
        limit: Evaluate this many instances, evenly spaced through the split.
        batch_size: Episodes that run at once in the twin.
        cache: Where plans, questions and embeddings are kept: on disk for later runs, or in
            memory. none also replays histories and recomputes E.T., as a baseline for speed.
        seed: Seed of every random draw.
        action_threshold: Entropy of the action, in nats, above which the agent is confused.
            Default, for all three: what `elba calibrate` stored for the budget; for an E.T.
            that has none, the paper's 0.9, 0.9 and 1.2.
        object_threshold: The same for the object of an interaction.
        gradient_threshold: Gradient norm above which the agent is confused.
        interval: Steps between questions for --ask fixed, and their mean for --ask random.
        spacy_pipeline: A spaCy pipeline to find nouns with, in place of the object lexicon.
        max_traj_steps: Steps after which an episode ends.
        max_api_fails: Failed actions after which an episode ends.
    """

    section: ClassVar[str] = "eval"
    out: Path | None = None
    agent: PluginSpec = "elba"
    ask: Literal["never", "entropy", "gradient", "fixed", "random", "start", "always"] = "entropy"
    qa: Literal["oracle", "generated", "combined"] = "combined"
    answerer: PluginSpec = "scene"
    fit_filter: bool = False
    colours: Literal["paper", "steady"] = "paper"
    tamper: Literal["blank", "foreign", "reworded"] | None = None
    confusion: PluginSpec | None = None
    policy: PluginSpec | None = None
    planner: PluginSpec | None = None
    generator: PluginSpec | None = None
    sim: Literal["twin", "thor"] = "twin"
    thor: ThorConfig = field(default_factory=ThorConfig)
    pointer: Literal["masks", "detector"] | None = None
    detector: Path | None = None
    teach_files: bool = False
    benchmark: Benchmark = "edh"
    instances: Literal["cut", "official"] | None = None
    limit: int | None = None
    batch_size: int = 64
    seed: int = 0
    action_threshold: float | None = None
    object_threshold: float | None = None
    gradient_threshold: float | None = None
    interval: int = 3
    spacy_pipeline: str | None = None
    max_traj_steps: int = MAX_TRAJ_STEPS
    max_api_fails: int = MAX_API_FAILS
    cache: Literal["disk", "memory", "none"] = "disk"

    def __post_init__(self) -> None:
        super().__post_init__()
        counts = ("limit", "batch_size", "interval", "top_k", "max_traj_steps", "max_api_fails")
        ones = dict.fromkeys((*counts, "gap", "subgoal_steps"), 1)
        zeros = dict.fromkeys(
            (
                "plan_samples",
                "patience",
                "budget",
                "wait",
                "replans",
                "repeat_penalty",
                "door_urge",
            ),
            0,
        )
        for name, least in (ones | zeros).items():
            if (value := getattr(self, name)) is not None and value < least:
                raise ElbaError(f"--{name.replace('_', '-')} is {value}. Give {least} or more.")
        if (self.answerer, self.tamper) == ("commander", "foreign"):
            raise ElbaError("--tamper foreign swaps rooms, not goals. Use --answerer scene.")
        if (self.agent, self.sim) == ("expert", "thor"):
            raise ElbaError("--agent expert plans in the twin. In AI2-THOR, use --agent human.")

    @property
    def asks(self) -> bool:
        return self.agent == "elba" and self.ask != "never" and self.budget != 0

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
        built_in = {
            "agent": ("elba", "stop", "random", "human", "expert"),
            "answerer": ("scene", "commander"),
            "planner": ("recorded",),
        }
        names = ("agent", "answerer", "confusion", "policy", "planner", "generator")
        specs = {name: getattr(self, name) for name in names}
        return {name: s for name, s in specs.items() if s and s not in built_in.get(name, ())}
