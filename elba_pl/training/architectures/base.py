"""What an entry in the table of architectures must say."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from lightning import LightningDataModule

from elba_pl.contracts.questioner import Planner
from elba_pl.contracts.timeline import FrameKind
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.synthetic.sample import sample_folder
from elba_pl.learning.module import LearnedModule
from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.evaluator.config import EvaluatorConfig
from elba_pl.paper_agent.executor import Executor
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.storage.memo import Memo
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.thresholds import Thresholds
from elba_pl.training.config import TrainConfig

Module = TypeVar("Module", bound=LearnedModule)


class Job(NamedTuple):
    """A module and its data, ready for a Trainer."""

    module: LearnedModule
    data: LightningDataModule
    frames: FrameKind = "twin"  # the kind that the data holds
    unread: tuple[str, ...] = ()  # groups of the module's settings that it ignores


@dataclass(frozen=True)
class Sources:
    """What a job is made from.

    Args:
        corpus: The games.
        config: The training's settings.
        bundle: Holds the modules that this one reads, as the Evaluator reads the Actioner.
        scratch: A folder for what the training plays, so that it can resume. None keeps nothing.
    """

    corpus: Corpus
    config: TrainConfig
    bundle: Bundle
    scratch: Path | None = None

    def all_corpora(self) -> list[Corpus]:
        """Return the games, and with real ones the synthetic sample, so that weights serve both."""
        if self.corpus.folder.is_synthetic:
            return [self.corpus]
        return [self.corpus, Corpus(sample_folder(self.config.sample_games))]

    def chosen_corpora(self, frames: FrameKind = "twin") -> list[Corpus]:
        """Return the corpora that `with_synthetic` asks for. The sample has no official frames."""
        is_joined = self.config.with_synthetic and frames == "twin"
        return self.all_corpora() if is_joined else [self.corpus]


class PlanMemos(Protocol):
    def __call__(self, kind: Any, *settings: object) -> Memo[Any]:
        """Return a store for values of this type, made by these weights under these settings."""


class ActionerArchitecture(ABC, Generic[Module]):
    """One kind of Actioner.

    Attributes:
        title: Its name in a sentence.
        label: Its name in a table.
        module: Its LightningModule.
        executor: Turns its output into moves.
        unread: The groups of `ActionerConfig` that it ignores.
        sees_masks: Whether it is shown the simulator's masks. No detector can then stand in.
        needs_planner: Whether it needs a Planner even when it asks nothing.
        refuses: Settings of an evaluation that it cannot honour, and so must be off.
        thresholds: Its confusion thresholds until it is calibrated. None if it must be.
        evaluator_objective: How an Evaluator learns from it.
    """

    title: ClassVar[str]
    label: ClassVar[str]
    module: type[Module]
    executor: ClassVar[type[Executor]]
    unread: ClassVar[tuple[str, ...]]
    sees_masks: ClassVar[bool]
    needs_planner: ClassVar[bool]
    refuses: ClassVar[tuple[str, ...]]
    thresholds: ClassVar[Thresholds | None]
    evaluator_objective: ClassVar[str]

    @abstractmethod
    def job(self, config: ActionerConfig, sources: Sources) -> Job:
        """Return a new module with its data."""

    @abstractmethod
    def evaluator_job(self, config: EvaluatorConfig, trained: Module, sources: Sources) -> Job:
        """Return a new Evaluator, with data made from this trained Actioner's hidden states."""

    @abstractmethod
    def actioner(self, module: Module, recomputes: bool = False) -> Any:
        """Return the `Actioner` that an executor steps. `recomputes` asks for no reuse of work."""

    def identity(self, actioner: Any) -> dict[str, Any]:
        """Return what a run's key must hold of this Actioner, besides its weights."""
        return {}

    def pretrained(self, config: ActionerConfig) -> dict[str, Callable[[], object]]:
        """Return the pretrained models that it needs, each with a function that fetches it."""
        return {}


class PlannerArchitecture(ABC, Generic[Module]):
    """One kind of Planner.

    Attributes:
        module: Its LightningModule.
        unread: The groups of `PlannerConfig` that it ignores.
        measures_rouge_l: Whether the module's own validation gives Rouge-L. If not, a callback
            scores its plans.
    """

    module: type[Module]
    unread: ClassVar[tuple[str, ...]]
    measures_rouge_l: ClassVar[bool]

    @abstractmethod
    def job(self, config: PlannerConfig, sources: Sources) -> Job:
        """Return a new module with its data."""

    @abstractmethod
    def planner(
        self, module: Module, samples: int, memos: PlanMemos | None = None, seed: int = 0
    ) -> Planner:
        """Return the Planner that these weights make.

        Args:
            module: Holds the weights.
            samples: How many plans to draw and choose from; 0 is greedy.
            memos: Where to remember plans. None while the weights still change.
            seed: Of the draws.
        """

    def pretrained(self, config: PlannerConfig) -> dict[str, Callable[[], object]]:
        """Return the pretrained models that it needs, each with a function that fetches it."""
        return {}
