"""The settings of the goal agent: how it plays, and how its modules are trained."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from elba_pl.learning.config import Schedule
from elba_pl.perception.config import PerceptionConfig
from elba_pl.settings.evaluation import BY_ENTROPY, BY_GRADIENT, KNOWS_GOAL, AgentConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import PluginSpec
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Need, Settings, setting
from elba_pl.training.config import TrainConfig

_WEIGHS_WORDS = Need(
    lambda c: c.choice in ("evaluator", "gain") and not (c.price or c.evaluator),
    "--choice evaluator or gain, and neither --price nor --evaluator",
)
_PRICED = Need(lambda c: c.price, "a --price")
_THRESHOLD: Any = {"may_be_infinite": True, "commands": ("chat",)}


@dataclass(frozen=True)
class ActingConfig(PerceptionConfig):
    """How the goal agent acts.

    Args:
        planner: goal is a ceiling, which gives it the true goal. blind is a floor, which guesses
            nothing, and knows only what answers tell it.
        memory: False is an ablation: before each sub-goal it forgets the objects that are out of
            view, unless it moved them, and where it has looked.
        replanning: False is an ablation: it plans again only after a search, and tries nothing
            twice.
    """

    planner: PluginSpec | None = setting(None, built_in=("goal", "blind"))
    memory: bool = True
    replanning: bool = True


@dataclass(frozen=True)
class GoalAskingConfig(Settings):
    """How the goal agent asks about the goal.

    Args:
        goal_entropy: Entropy of the belief over goals, in nats, above which the agent is confused.
        goal_gradient: The same for the norm of the posterior's gradient, under --ask gradient.
        answer_error: The share of answers that the agent takes to be wrong. Default: 0.05, or
            0.01 under a price, where a doubt of its own makes it pay for an answer again.
        word_cost: The chance of success that one word of an answer must be worth.
        sure: While it may still ask, the agent acts only on what it was told, and on conditions
            at least this likely. At 0 it acts on its whole guess.
        hedge: Under a price, it acts on the conditions that promise the best net success: also
            unlikely ones that do no harm, but no doubtful one that cannot be undone.
        told_if_wrong: A ceiling, in place of confusion: it is told whether its guess is right.
        reader: Who reads the answers: the learned reader, or the llm.
    """

    goal_entropy: float = setting(0.1, needs=(KNOWS_GOAL, BY_ENTROPY), **_THRESHOLD)
    goal_gradient: float = setting(0.04, needs=(KNOWS_GOAL, BY_GRADIENT), **_THRESHOLD)
    answer_error: float | None = setting(
        None, above=0, below=0.5, needs=(KNOWS_GOAL,), commands=("chat",)
    )
    word_cost: float = setting(
        0.002, least=0, needs=(KNOWS_GOAL, _WEIGHS_WORDS), commands=("chat",)
    )
    sure: float = setting(0.0, least=0, most=1)
    hedge: bool = setting(True, needs=(KNOWS_GOAL, _PRICED))
    told_if_wrong: bool = setting(False, needs=(KNOWS_GOAL, BY_ENTROPY))
    reader: Literal["learned", "llm"] = "learned"


@dataclass(frozen=True)
class GoalConfig(GoalAskingConfig, ActingConfig, AgentConfig):
    """An evaluation of the goal agent."""

    kind: ClassVar[str] = "goal"
    models: ClassVar[str] = "elba_pl.goal_agent.models:GoalModels"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.planner not in (None, "goal", "blind"):
            raise ElbaError("That --planner is for the paper's agent. Use --preset cpu-et.")
        if self.ask == "subgoal":
            raise ElbaError("--ask subgoal is for the paper's agent. Use --preset cpu-et.")
        if self.reader == "llm":
            self.require_llm("--reader llm")
        if self.choice in ("script", "routine") and self.questions == "closed":
            raise ElbaError(
                f"--choice {self.choice} asks an open question. Leave out --questions closed."
            )

    @property
    def uses_llm(self) -> bool:
        return super().uses_llm or self.reader == "llm"

    def asking_settings(self) -> list[str]:
        return [*super().asking_settings(), *GoalAskingConfig.traits()]

    def unread(self) -> dict[str, str | None]:
        unread: dict[str, str | None] = {"colours": "--preset cpu-et, whose agent asks about looks"}
        if not KNOWS_GOAL.holds(self):
            unread |= dict.fromkeys(("choice", "evaluator"), KNOWS_GOAL.words)
        elif self.price and not self.policy:
            unread["wait"] = "no --price, under which the goal agent does not ask where things are"
        if self.told_if_wrong:
            unread["goal_entropy"] = "no --told-if-wrong"
        return unread | super().unread()

    def for_chat(self) -> "GoalConfig":
        """Only the agent that can ask can listen, so a silent one is built to ask too."""
        return self if self.asks else replace(self, ask="entropy", budget=None)


@dataclass(frozen=True)
class BeliefShape(Settings):
    """The shape of the two heads.

    Args:
        width: Width of the condition head's hidden state.
        word_buckets: Rows of its table of hashed words.
        members: Networks in its ensemble.
        dropout: Its dropout.
        cue_buckets: Rows of the task head's table of hashed cues.
        cue_dropout: Share of the cues that the task head is not shown in training.
    """

    width: int = setting(128, least=4, most=LARGEST_SIZE)
    word_buckets: int = setting(2048, least=1, most=2**24)
    members: int = setting(3, least=1, most=1000)
    dropout: float = setting(0.4, **SHARE)
    cue_buckets: int = setting(16384, least=1, most=2**24)
    cue_dropout: float = setting(0.3, **SHARE)


@dataclass(frozen=True)
class BeliefConfig(Settings):
    """The belief over goals.

    Args:
        samples: Sets of conditions that are drawn for a belief.
        cue_penalty: Weight of the squared weights of the task head in its loss.
    """

    model: BeliefShape = field(default_factory=BeliefShape)
    schedule: Schedule = field(default_factory=Schedule)
    samples: int = setting(384, least=1, most=100_000)
    cue_penalty: float = setting(2e-4, least=0)


@dataclass(frozen=True)
class ReaderModelConfig(Settings):
    """The reader's shape.

    Args:
        pretrained: Width to which the pretrained encoder's vectors are reduced. With 0 it does
            without them, and cannot tell what it leaves unread.
        buckets: Rows of the table of hashed words and letter triples.
        embedding: Width of that table.
        width: Width of each direction of the LSTM.
        dropout: Dropout.
        members: Networks of this shape, trained side by side. Where they differ, it is unsure.
    """

    pretrained: int = setting(0, least=0, most=LARGEST_SIZE)
    buckets: int = setting(7040, least=1, most=2**24)
    embedding: int = setting(56, least=1, most=LARGEST_SIZE)
    width: int = setting(96, least=1, most=LARGEST_SIZE)
    dropout: float = setting(0.1, **SHARE)
    members: int = setting(1, least=1, most=16)


@dataclass(frozen=True)
class ReaderConfig(Settings):
    """The reader.

    Args:
        sentences: The most sentences to draw from the grammar. A short training draws fewer.
    """

    sentences: int = setting(150_000, least=1)
    model: ReaderModelConfig = ReaderModelConfig(pretrained=96, members=3)
    schedule: Schedule = Schedule(
        steps=26_000,
        sample_steps=26_000,
        batch_size=48,
        learning_rate=5e-3,
        weight_decay=0.05,
        val_examples=512,
    )


@dataclass(frozen=True)
class GoalTrainConfig(TrainConfig):
    """Training the goal agent.

    Args:
        alfred: ALFRED's json_2.1.0 folder, for the reader. Without it, it learns from the rest.
    """

    module_names: ClassVar[tuple[str, ...]] = ("belief", "reader")
    portable = module_names
    shipped = "cpu"
    evaluation = GoalConfig
    recipes = "elba_pl.goal_agent.recipes:GoalRecipes"

    alfred: Path | None = None
    belief: BeliefConfig = field(default_factory=BeliefConfig)
    reader: ReaderConfig = field(default_factory=ReaderConfig)

    @property
    def modules(self) -> tuple[str, ...]:
        """Without ALFRED the reader is left out, since the shipped one would be the better."""
        return tuple(name for name in self.module_names if name != "reader" or self.alfred)
