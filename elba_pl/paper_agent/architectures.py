"""The table of the Actioner's and the Planner's architectures, by the names that bundles use."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from elba_pl.contracts.questioner import TypedPlanner
from elba_pl.contracts.timeline import FrameKind
from elba_pl.learning.module import LearnedModule
from elba_pl.paper_agent.actioner.et.inference import ETExecutor
from elba_pl.paper_agent.actioner.et.module import ActionerData, ActionerModule
from elba_pl.paper_agent.actioner.listening.module import ListeningModule
from elba_pl.paper_agent.actioner.listening.network import ListeningExecutor
from elba_pl.paper_agent.actioner.stream.executor import StreamExecutor
from elba_pl.paper_agent.actioner.stream.network import StreamModule
from elba_pl.paper_agent.dagger.rounds import Rounds
from elba_pl.paper_agent.executor import Executor
from elba_pl.paper_agent.module_configs import ActionerConfig
from elba_pl.paper_agent.planner.progress.module import GameData, ProgressModule
from elba_pl.paper_agent.planner.progress.network import ProgressPlanner
from elba_pl.paper_agent.planner.t5.module import PlannerData, PlannerModule
from elba_pl.paper_agent.planner.t5.network import ConsensusPlanner
from elba_pl.paper_agent.planner.tracking.module import TrackingData, TrackingModule
from elba_pl.paper_agent.planner.tracking.network import TrackingPlanner
from elba_pl.storage.errors import ElbaError
from elba_pl.training.job import Job, Sources

Entry = TypeVar("Entry")


class ActionerArchitecture(NamedTuple):
    """One kind of Actioner.

    Attributes:
        label: Its name in results.
        module: Its LightningModule, whose `actioner` the executor steps.
        executor: Turns its output into moves.
        job: Makes a new module with its data. None if it is no longer trained.
        listens: Whether it learned to use answers. Its questions then follow the tracker, and its
            thresholds are calibrated.
        sees_history: Whether it is shown the frames of the past.
        sees_masks: Whether it is shown the simulator's masks, and told its sub-goal at each step.
    """

    label: str
    module: type[LearnedModule]
    executor: type[Executor]
    job: Callable[[ActionerConfig, Sources], Job] | None
    listens: bool = True
    sees_history: bool = False
    sees_masks: bool = False


class PlannerArchitecture(NamedTuple):
    """One kind of Planner.

    Attributes:
        module: Its LightningModule, made from a `PlannerConfig`.
        data: Its DataModule, made from a list of corpora and that config.
        planner: Made from the module's network, the number of samples, a `Memo` of `Forecast`s
            (None while the weights still change) and a seed.
    """

    module: Callable[..., LearnedModule]
    data: Callable[..., Any]
    planner: Callable[..., TypedPlanner]


def _cloning(config: ActionerConfig, sources: Sources) -> Job:
    frames: FrameKind = sources.config.frames or "twin"
    corpora = sources.corpora(sources.config.with_synthetic and frames == "twin")
    data = ActionerData(corpora, config)
    module = ActionerModule(config, data.words)
    data.frame_kind, data.encoder = frames, module.network.visual
    return Job(module, data, frames, len(corpora) > 1)


def _dagger(config: ActionerConfig, sources: Sources) -> Job:
    if sources.config.frames == "official":
        raise ElbaError(
            "The listening E.T. learns by playing in the twin, not from TEACh's images. Leave "
            "--frames out, or pass --actioner.architecture et."
        )
    module, corpora = ListeningModule(config), sources.corpora(sources.config.with_synthetic)
    return Job(module, Rounds(corpora, module, sources.scratch), with_synthetic=len(corpora) > 1)


# The first of each table is that of weights that are older than the setting.
ACTIONERS = {
    "et": ActionerArchitecture(
        "E.T.", ActionerModule, ETExecutor, _cloning, listens=False, sees_history=True
    ),
    "listening": ActionerArchitecture(
        "listening E.T.", ListeningModule, ListeningExecutor, _dagger
    ),
    "stream": ActionerArchitecture("stream", StreamModule, StreamExecutor, None, sees_masks=True),
}
PLANNERS = {
    "t5": PlannerArchitecture(PlannerModule, PlannerData, ConsensusPlanner),
    "tracking": PlannerArchitecture(TrackingModule, TrackingData, TrackingPlanner),
    "progress": PlannerArchitecture(ProgressModule, GameData, ProgressPlanner),
}


def entry_for(table: Mapping[str, Entry], arguments: Mapping[str, Any]) -> Entry:
    """Return the architecture that the arguments of a module's recipe name."""
    key = arguments.get("config", {}).get("architecture") or next(iter(table))
    if key not in table:
        raise ElbaError(
            f"These weights have the architecture {key!r}, and this release has "
            f"{', '.join(table)}. Upgrade elba_pl."
        )
    return table[key]
