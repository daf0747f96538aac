"""The paper's Planner: a T5 that reads the dialogue."""

from collections.abc import Callable
from functools import partial

from elba_pl.contracts.questioner import Plan, Planner
from elba_pl.learning.t5 import TextToText
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.paper_agent.planner.t5.consensus import ConsensusPlanner
from elba_pl.paper_agent.planner.t5.data import PlannerData
from elba_pl.paper_agent.planner.t5.module import PlannerModule
from elba_pl.training.architectures.base import Job, PlanMemos, PlannerArchitecture, Sources


class T5Architecture(PlannerArchitecture[PlannerModule]):
    module = PlannerModule
    unread = ("progress",)
    measures_rouge_l = True

    def job(self, config: PlannerConfig, sources: Sources) -> Job:
        return Job(PlannerModule(config), PlannerData(sources.chosen_corpora(), config))

    def planner(
        self, module: PlannerModule, samples: int, memos: PlanMemos | None = None, seed: int = 0
    ) -> Planner:
        if samples:
            return ConsensusPlanner(
                module.network, samples, memos(Plan, samples) if memos else None, seed
            )
        if memos:
            module.network.memo = memos(str, "greedy")
        return module.network

    def pretrained(self, config: PlannerConfig) -> dict[str, Callable[[], object]]:
        return {config.model.base: partial(TextToText, config.model)}
