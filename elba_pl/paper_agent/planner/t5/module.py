"""The examples of the paper's Planner, and its LightningModule."""

from typing import Any, NamedTuple

from elba_pl.contracts.timeline import Utterance, dialogue_of, transcript
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.data import CorpusData
from elba_pl.learning.module import as_config
from elba_pl.learning.t5 import T5Module
from elba_pl.paper_agent.module_configs import PlannerConfig
from elba_pl.paper_agent.planner.t5.network import T5Planner
from elba_pl.teach.subgoals import future_plan

_CHARACTERS_A_TOKEN = 4


class PlanExample(NamedTuple):
    dialogue: tuple[Utterance, ...]
    plan: str


def plan_examples(corpus: Corpus, split: str) -> list[PlanExample]:
    instances = corpus.edh_instances(split)
    return [PlanExample(dialogue_of(each.history), future_plan(each)) for each in instances]


class PlannerData(CorpusData[PlanExample]):
    def examples_in(self, corpus: Corpus, split: str) -> list[PlanExample]:
        return plan_examples(corpus, split)

    def length(self, example: PlanExample) -> int:
        # Not the plan's length: batches of only long or only short plans make noisy gradients.
        characters = len(transcript(example.dialogue))
        return min(characters // _CHARACTERS_A_TOKEN, self.config.model.dialogue_tokens)


class PlannerModule(T5Module):
    network: T5Planner

    def __init__(self, config: PlannerConfig | dict[str, Any]) -> None:
        super().__init__(as_config(config, PlannerConfig))
        self.network = T5Planner(self.config.model)

    def texts(self, batch: list[PlanExample]) -> tuple[list[str], list[str]]:
        return [self.network.source(e.dialogue) for e in batch], [e.plan for e in batch]
