"""The QA Generator's LightningModule."""

from typing import Any

from elba_pl.learning.module import as_config
from elba_pl.learning.t5_module import T5Module
from elba_pl.paper_agent.generator.config import GeneratorConfig
from elba_pl.paper_agent.generator.data import QuestionExample
from elba_pl.paper_agent.generator.network import T5QuestionGenerator


class GeneratorModule(T5Module):
    network: T5QuestionGenerator

    def __init__(self, config: GeneratorConfig | dict[str, Any]) -> None:
        config = as_config(config, GeneratorConfig)
        super().__init__(config.schedule, config=config)
        self.network = T5QuestionGenerator(config.model)

    def texts(self, batch: list[QuestionExample]) -> tuple[list[str], list[str]]:
        return [self.network.source(e.dialogue, e.answer) for e in batch], [
            e.question for e in batch
        ]
