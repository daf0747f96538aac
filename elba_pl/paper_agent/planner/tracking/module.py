"""The tracking Planner's LightningModule."""

from typing import Any

from torch import Tensor

from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.paper_agent.planner.tracking.data import TrackingExample
from elba_pl.paper_agent.planner.tracking.network import TrackingT5


class TrackingModule(LearnedModule):
    survives_fp16 = False  # T5's activations overflow
    network: TrackingT5

    def __init__(self, config: PlannerConfig | dict[str, Any]) -> None:
        config = as_config(config, PlannerConfig)
        super().__init__(config.schedule, config=config)
        self.network = TrackingT5(config.model)

    def loss(self, batch: list[TrackingExample]) -> Tensor:
        sources = [self.network.source(each.briefing) for each in batch]
        loss = self.network.plan_loss(sources, [each.plan for each in batch])
        return self.weighted(loss, len(batch))

    def measure(self, batch: list[TrackingExample]) -> Figures:
        return {"loss": (self.loss(batch), len(batch))}
