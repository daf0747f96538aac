"""The settings of `elba eval` and `elba experiment` that do not belong to one agent.

Each agent's config inherits from these and adds its own, so it has no field for another's flag.
`storage/settings.py` says how a setting is declared.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from elba_pl.llm.config import REACT, LLMConfig
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.perception.config import PerceptionConfig
from elba_pl.settings.base import LOADING, DataConfig
from elba_pl.sim.thor.config import ThorConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import PluginSpec
from elba_pl.storage.settings import HIGHEST_SEED, LOWEST_SEED, Need, Settings, setting
from elba_pl.teach.archives import DETECTOR_FILE
from elba_pl.teach.instance import Benchmark
from elba_pl.teach.progress import MAX_API_FAILS, MAX_TRAJ_STEPS

Timing = Literal["never", "entropy", "gradient", "fixed", "random", "start", "subgoal", "always"]
Choice = Literal["evaluator", "gain", "likeliest", "script", "routine", "random"]

KNOWS_GOAL = Need(lambda c: c.answerer != "scene", "an --answerer that knows the goal")
BY_ENTROPY = Need(lambda c: c.ask == "entropy" and not c.confusion, "--ask entropy")
BY_GRADIENT = Need(lambda c: c.ask == "gradient" and not c.confusion, "--ask gradient")
_AT_INTERVALS = Need(lambda c: c.ask in ("fixed", "random"), "--ask fixed or random")
_EVALUATES = Need(lambda c: c.choice == "evaluator", "--choice evaluator")
_IN_UNITY = Need(lambda c: c.sim == "thor", "--sim thor")
_NOT_KEYED: Any = {"in_run_key": False, "in_experiment_key": False}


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
class RunConfig(Settings):
    """Which agent is run, where, and where its results go.

    Args:
        out: Folder for the results. Default: under runs/<dataset>/<preset>/eval.
        agent: elba (the preset's or the bundle's), stop, random, human (replays the recorded
            future), expert (carries out the recorded sub-goals), react (a language model), or a
            CLASS, which may be a text agent or a model class for TEACh's runner.
        ask: When to ask: by entropy or gradient confusion, at a fixed interval, at random, once
            at the start, at each new sub-goal of the paper's agent, or always. never silences any
            agent, whatever the other settings of asking are.
        budget: Most questions that an episode may put to the answerer.
        price: What each unit of an answer's cost takes from an episode's success. It lifts the
            preset's budget. Report 0.03, with --answerer goal (docs/asking.md).
        seed: Seed of every random draw.
        batch_size: Episodes that run at once in the twin.
        cache: Where plans, questions and embeddings are kept: on disk for later runs, or in
            memory. none also replays histories and recomputes E.T., as a baseline for speed.
        sim: The simulator: the twin; the rough twin, which refuses actions as often as Unity did
            and has the flaws of its images; or AI2-THOR.
        teach_files: Also write each episode's files in TEACh's form, under teach/ in --out.
        max_traj_steps: Steps after which an episode ends.
        max_api_fails: Failed actions after which an episode ends.
    """

    out: Path | None = setting(
        None, **_NOT_KEYED, in_experiment_file=False, commands=("chat", "verify")
    )
    agent: PluginSpec = setting("elba", built_in=("elba", "stop", "random", "human", "expert"))
    ask: Timing = setting("entropy", commands=("chat", "serve"))
    budget: int | None = setting(None, least=0, commands=("chat",))
    price: float | None = setting(None, least=0, most=1)
    seed: int = setting(
        0, least=LOWEST_SEED, most=HIGHEST_SEED, in_experiment_key=False, commands=("chat", "serve")
    )
    batch_size: int = setting(64, least=1, most=1_000_000, **_NOT_KEYED, commands=("calibrate",))
    cache: Literal["disk", "memory", "none"] = setting(
        "disk", **_NOT_KEYED, in_experiment_file=False
    )
    sim: Literal["twin", "rough", "thor"] = "twin"
    thor: ThorConfig = setting(
        ThorConfig(), **_NOT_KEYED, needs=(_IN_UNITY,), commands=("doctor", "verify")
    )
    teach_files: bool = False
    max_traj_steps: int = setting(MAX_TRAJ_STEPS, least=1, commands=("calibrate", "chat", "verify"))
    max_api_fails: int = setting(MAX_API_FAILS, least=1, commands=("calibrate",))


@dataclass(frozen=True)
class EvalConfig(LLMConfig, AnswererConfig, RunConfig, InstancesConfig, DataConfig):
    """An evaluation. A CLASS is an import path, or a mapping with class_path and init_args."""

    section: ClassVar[str] = "eval"
    kind: ClassVar[str | None] = None  # of the agent, as results name it
    models: ClassVar[str]  # the path of the `Models` that builds it, which imports torch

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.answerer == "llm":
            self.require_llm("--answerer llm")
        if (self.answerer, self.tamper) == ("commander", "foreign"):
            raise ElbaError("--tamper foreign swaps rooms, not goals. Use --answerer scene.")
        if self.budget == 0:
            object.__setattr__(self, "ask", "never")

    @property
    def asks(self) -> bool:
        return self.ask != "never"

    @property
    def uses_llm(self) -> bool:
        return self.answerer == "llm"

    @property
    def plugins(self) -> dict[str, PluginSpec]:
        """The settings that name a class of the user's."""
        plugins = {}
        for name, traits in self.traits().items():
            spec = getattr(self, name)
            if "built_in" in traits and spec and spec not in traits["built_in"]:
                plugins[name] = spec
        return plugins

    def asking_settings(self) -> list[str]:
        """Return the settings that only an agent that asks reads."""
        return ["budget", *AnswererConfig.traits()]

    def unread(self) -> dict[str, str | None]:
        unread = super().unread()
        if self.data:
            unread["sample_games"] = "the synthetic sample in place of --data"
        if self.sim == "thor":
            unread["batch_size"] = "--sim twin, as AI2-THOR has --thor.simulators"
        if not self.uses_llm:
            unread |= dict.fromkeys(LLMConfig.traits(), "a part that uses a language model")
        return unread | dict.fromkeys(() if self.asks else self.asking_settings())


@dataclass(frozen=True)
class AskingConfig(Settings):
    """How either agent asks.

    Args:
        interval: Steps between questions for --ask fixed, and their mean for --ask random.
        policy: A CLASS in place of the timing and keep rule that --ask chooses.
        confusion: A CLASS in place of the entropy or gradient measure.
        evaluator: A CLASS that scores the candidate questions, in place of the agent's own.
        gap: Fewest steps from one question about the room to the next.
        wait: Steps spent on a search before confusion counts.
        choice: Who picks among the candidates: the evaluator, or a random draw. The goal agent's
            evaluator, also called gain, is computed from its belief. That agent also has likeliest
            (the likeliest object or condition first), script (always "What next?") and routine
            ("What next?", then about that object, then once at the end).
    """

    interval: int = setting(3, least=1, needs=(_AT_INTERVALS,), commands=("chat", "serve"))
    policy: PluginSpec | None = setting(None, built_in=(), commands=("chat", "serve"))
    confusion: PluginSpec | None = setting(None, built_in=(), commands=("chat", "serve"))
    evaluator: PluginSpec | None = setting(None, built_in=(), needs=(_EVALUATES,))
    gap: int = setting(1, least=1, commands=("calibrate", "chat"))
    wait: int = setting(0, least=0, commands=("calibrate", "chat"))
    choice: Choice = setting("evaluator", commands=("chat",))


@dataclass(frozen=True)
class AgentConfig(AskingConfig, EvalConfig):
    """An evaluation of one of our two agents.

    Args:
        weights: A weight bundle, which also chooses the agent. Default: the reference weights of
            cpu or cpu-et, unless you trained a cpu-et into runs/<dataset>/cpu-et. The other
            presets use their folder there, and train what it lacks.
    """

    weights: Path | None = setting(None, in_run_key=False, commands=LOADING)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.policy and self.ask not in ("never", "entropy", "gradient"):
            raise ElbaError(f"--policy takes the place of --ask {self.ask}. Leave one of them out.")

    def asking_settings(self) -> list[str]:
        return [*super().asking_settings(), *AskingConfig.traits()]

    def for_chat(self) -> "AgentConfig":
        """Return the settings under which the agent talks with a person."""
        raise NotImplementedError


@dataclass(frozen=True)
class PointingConfig(Settings):
    """How an agent that names only an object's class clicks.

    Args:
        pointer: By the class's true mask, by the paper's agent's learned pointer, or by TEACh's
            Mask R-CNN. Default: the detector if --detector is given, or for the paper preset in
            AI2-THOR; else masks.
        detector: The Mask R-CNN's file, maskrcnn_model.pth. Evaluations find it under --data.
    """

    pointer: Literal["masks", "learned", "detector"] | None = setting(None, commands=("verify",))
    detector: Path | None = setting(
        None,
        in_run_key=False,
        needs=(Need(lambda c: c.pointer in (None, "detector"), "--pointer detector"),),
        commands=("serve",),
    )


def detector_file(config: Any) -> Path | None:
    """Return the detector that points under an evaluation's `PointingConfig`, if one does."""
    by_default = config.detector or (config.preset == "paper" and config.sim == "thor")
    if config.pointer == "detector" if config.pointer else by_default:
        return Path(config.detector or (config.data or Path()) / DETECTOR_FILE)
    return None


@dataclass(frozen=True)
class OtherConfig(PointingConfig, PerceptionConfig, EvalConfig):
    """An evaluation of a baseline, or of an agent of the user's."""

    models: ClassVar[str] = "elba_pl.evaluation.agents:OtherAgents"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.agent == "react":  # a text agent like any other
            object.__setattr__(self, "agent", REACT)
        if self.agent == REACT:
            self.require_llm("--agent react")
        if (self.agent, self.sim) == ("expert", "thor"):
            raise ElbaError("--agent expert plans in the twin. In AI2-THOR, use --agent human.")

    @property
    def uses_llm(self) -> bool:
        return "agent" in self.plugins

    def unread(self) -> dict[str, str | None]:
        unread = super().unread()
        if self.asks:  # `never` is for any agent
            unread["ask"] = "--agent elba, which alone is told when to ask"
        if self.pointer == "learned":
            unread["pointer"] = "--preset cpu-et in place of --agent, if it is learned"
        if "agent" in self.plugins:
            return unread
        names = [*self.asking_settings(), *PointingConfig.traits(), *PerceptionConfig.traits()]
        return unread | dict.fromkeys(names, "an --agent that looks and asks")
