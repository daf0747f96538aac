"""Our Planner: an ensemble that also reads what the agent has done."""

from elba_pl.contracts.questioner import Planner
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.paper_agent.planner.progress.data import GameData
from elba_pl.paper_agent.planner.progress.module import ProgressModule
from elba_pl.paper_agent.planner.progress.planning import Forecast, ProgressPlanner
from elba_pl.training.architectures.base import Job, PlanMemos, PlannerArchitecture, Sources


class ProgressArchitecture(PlannerArchitecture[ProgressModule]):
    module = ProgressModule
    unread = ("model",)
    measures_rouge_l = False  # its examples are games, not plans

    def job(self, config: PlannerConfig, sources: Sources) -> Job:
        return Job(ProgressModule(config), GameData(sources.all_corpora(), config.schedule))

    def planner(
        self, module: ProgressModule, samples: int, memos: PlanMemos | None = None, seed: int = 0
    ) -> Planner:
        return ProgressPlanner(
            module.network, samples, memos(Forecast, samples) if memos else None, seed
        )
