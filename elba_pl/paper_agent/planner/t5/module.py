"""The Planner's LightningModule."""

from typing import Any

from elba_pl.learning.module import as_config
from elba_pl.learning.t5_module import T5Module
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.paper_agent.planner.t5.data import PlanExample
from elba_pl.paper_agent.planner.t5.network import T5Planner


class PlannerModule(T5Module):
    network: T5Planner

    def __init__(self, config: PlannerConfig | dict[str, Any]) -> None:
        config = as_config(config, PlannerConfig)
        super().__init__(config.schedule, config=config)
        self.network = T5Planner(config.model)

    def texts(self, batch: list[PlanExample]) -> tuple[list[str], list[str]]:
        return [self.network.source(e.dialogue) for e in batch], [e.plan for e in batch]
