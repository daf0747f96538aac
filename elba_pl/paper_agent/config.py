"""The settings of the paper's agent: how it plays, and how its modules are trained."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

from elba_pl.contracts.timeline import FrameKind
from elba_pl.paper_agent.module_configs import (
    ActionerConfig,
    EvaluatorConfig,
    GeneratorConfig,
    PlannerConfig,
    PointerConfig,
)
from elba_pl.settings.evaluation import (
    BY_ENTROPY,
    BY_GRADIENT,
    KNOWS_GOAL,
    AgentConfig,
    PointingConfig,
)
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.migrations import actioner_in
from elba_pl.storage.plugins import PluginSpec
from elba_pl.storage.settings import Need, Settings, setting
from elba_pl.training.config import TrainConfig

_TRACKS = Need(lambda c: c.track is not False, "--track true")
_GENERATES = Need(lambda c: c.qa != "oracle", "a --qa that has generated questions")
_RANKS = Need(
    lambda c: c.choice == "evaluator" and not c.evaluator, "--choice evaluator, and no --evaluator"
)
_WHEN_CONFUSED = Need(lambda c: c.ask in ("entropy", "gradient"), "--ask entropy or gradient")
_THRESHOLD: Any = {"may_be_infinite": True, "commands": ("chat", "serve")}
_PLANNING = ("planner", "plan_samples", "subgoal_steps", "replans")
_CHAT_BUDGET = 6  # a person would not answer at every step


@dataclass(frozen=True)
class ExecutorConfig(Settings):
    """How the paper's agent moves and plans.

    Args:
        patience: It stops once it has seen one frame more often than this; 0 for never.
        planner: A CLASS in place of the trained Planner, or a ceiling: recorded gives the paper's
            agent the humans' sub-goals, and goal gives the goal agent the true goal.
        plan_samples: The Planner draws this many plans and keeps the most acceptable; 0 is greedy.
        subgoal_steps: Steps after which a sub-goal's object is given up.
        replans: How often it plans again because the plan ran out or failed.
    """

    patience: int = setting(10, least=0, commands=("calibrate", "serve"))
    planner: PluginSpec | None = setting(None, built_in=("recorded",), commands=("serve",))
    plan_samples: int = setting(
        32,
        least=0,
        most=10_000,
        needs=(Need(lambda c: not c.planner, "the trained Planner"),),
        commands=("assess", "serve"),
    )
    subgoal_steps: int = setting(100, least=1, needs=(_TRACKS,))
    replans: int = setting(2, least=0, needs=(_TRACKS,))

    @property
    def has_flicker(self) -> bool:
        return False


@dataclass(frozen=True)
class QuestionerConfig(Settings):
    """What the paper's agent asks, and when it counts as confused.

    Args:
        qa: oracle asks the templates, generated the QA Generator's questions, and combined both.
            planner is combined without the questions that only the answerer can answer.
        generator: A CLASS in place of the trained QA Generator.
        fit_filter: Drop generated questions that their answer does not fit.
        spacy_pipeline: A spaCy pipeline to find nouns with, in place of the object lexicon.
        track: Tick sub-goals off, and ask about the current one. false asks about the first plan
            as a whole, as the paper does. Default: true, but for an E.T. of the paper's recipe.
        ask_first: Rank questions alone, so that no answer is previewed.
        repeat: Allow a question whose answer cannot have changed since it was asked.
        keep: fell keeps a pair only if confusion fell. all keeps even one with a blank answer.
        top_k: A question is drawn from this many best candidates.
        plan_doubt: The Planner's doubt above which the agent begins by asking what to do. Doubt
            runs from 0 to 1, so 1 is never and below 0 is always.
        action_threshold: Entropy of the action, in nats, above which the agent is confused.
            Default, for all three: what `elba calibrate` stored; for an Actioner that has none,
            the paper's 0.9, 0.9 and 1.2.
        object_threshold: The same for the object of an interaction.
        gradient_threshold: Gradient norm above which the agent is confused.
    """

    qa: Literal["oracle", "generated", "combined", "planner"] = setting(
        "combined", commands=("serve",)
    )
    generator: PluginSpec | None = setting(
        None, built_in=(), needs=(_GENERATES,), commands=("serve",)
    )
    fit_filter: bool = setting(False, needs=(_GENERATES,))
    spacy_pipeline: str | None = setting(None, needs=(_GENERATES,), commands=("serve",))
    track: bool | None = None
    ask_first: bool = False
    repeat: bool = True
    keep: Literal["fell", "all"] = setting("fell", needs=(_WHEN_CONFUSED,))
    top_k: int = setting(5, least=1, needs=(_RANKS,), commands=("serve",))
    plan_doubt: float = setting(
        0.1, most=1, may_be_infinite=True, needs=(KNOWS_GOAL, _TRACKS), commands=("chat",)
    )
    action_threshold: float | None = setting(None, needs=(BY_ENTROPY,), **_THRESHOLD)
    object_threshold: float | None = setting(None, needs=(BY_ENTROPY,), **_THRESHOLD)
    gradient_threshold: float | None = setting(None, needs=(BY_GRADIENT,), **_THRESHOLD)


@dataclass(frozen=True)
class PaperConfig(QuestionerConfig, ExecutorConfig, PointingConfig, AgentConfig):
    """An evaluation of the paper's agent."""

    kind: ClassVar[str] = "paper"
    models: ClassVar[str] = "elba_pl.paper_agent.models:PaperModels"

    @property
    def has_flicker(self) -> bool:
        return self.sim != "twin"

    def __post_init__(self) -> None:
        super().__post_init__()
        foreign = {
            "planner": ("goal", "blind"),
            "choice": ("gain", "likeliest", "script", "routine"),
        }
        for name, values in foreign.items():
            if (value := getattr(self, name)) in values:
                raise ElbaError(f"--{name} {value} is the goal agent's. Use --preset cpu.")
        if self.questions == "closed":
            raise ElbaError("Only the goal agent asks closed questions. Use --preset cpu.")
        if (self.ask, self.track) == ("subgoal", False):
            raise ElbaError("--ask subgoal needs to know the current one. Drop --track false.")

    def asking_settings(self) -> list[str]:
        return [*super().asking_settings(), *QuestionerConfig.traits()]

    def unread(self) -> dict[str, str | None]:
        unread = super().unread()
        if self.asks and not _WHEN_CONFUSED.holds(self):
            unread["wait"] = _WHEN_CONFUSED.words
        if not (self.asks or (self.weights and actioner_in(self.weights) == "stream")):
            unread |= dict.fromkeys(_PLANNING, "an --ask, as only answers tell an E.T. its plan")
        return unread

    def for_chat(self) -> "PaperConfig":
        return replace(self, ask_first=True, budget=self.budget or _CHAT_BUDGET)


@dataclass(frozen=True)
class PaperTrainConfig(TrainConfig):
    """Training the paper's agent.

    Args:
        frames: twin renders the games, official reads images/. Default: twin for the Actioner,
            and for the Evaluator the kind that its Actioner was trained on.
        with_synthetic: The modules also learn from the synthetic sample, so that their weights
            serve it too. The Generator never does.
    """

    module_names: ClassVar[tuple[str, ...]] = (
        *("actioner", "planner", "generator", "evaluator", "pointer"),
    )
    portable: ClassVar[tuple[str, ...]] = ("pointer",)
    shipped = "cpu-et"
    evaluation = PaperConfig
    recipes = "elba_pl.paper_agent.recipes:PaperRecipes"

    frames: FrameKind | None = None
    with_synthetic: bool = False
    actioner: ActionerConfig = field(default_factory=ActionerConfig)
    planner: PlannerConfig = field(default_factory=PlannerConfig)
    generator: GeneratorConfig = field(default_factory=GeneratorConfig)
    evaluator: EvaluatorConfig = field(default_factory=EvaluatorConfig)
    pointer: PointerConfig = field(default_factory=PointerConfig)

    def check_together(self, names: Collection[str]) -> None:
        is_deaf = self.actioner.architecture == "et"
        if is_deaf and self.evaluator.objective == "gain" and {"actioner", "evaluator"} <= {*names}:
            raise ElbaError(
                "--evaluator.objective gain learns from an Actioner that listens. With "
                "--actioner.architecture et, add --evaluator.objective pairs."
            )
