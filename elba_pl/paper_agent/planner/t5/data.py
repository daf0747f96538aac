"""The Planner's examples: an EDH instance's dialogue and its future sub-goals."""

from collections.abc import Sequence
from typing import NamedTuple

from elba_pl.contracts.timeline import Utterance, dialogue_of, transcript
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.data import ExampleData, sources_of
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.teach.subgoals import future_plan

_CHARACTERS_A_TOKEN = 4


class PlanExample(NamedTuple):
    dialogue: tuple[Utterance, ...]
    plan: str


def plan_examples(corpus: Corpus, split: str) -> list[PlanExample]:
    instances = corpus.edh_instances(split)
    return [PlanExample(dialogue_of(each.history), future_plan(each)) for each in instances]


class PlannerData(ExampleData[PlanExample]):
    def __init__(self, corpora: Sequence[Corpus], config: PlannerConfig) -> None:
        super().__init__(config.schedule)
        self.corpora = corpora
        self.model = config.model

    def examples(self, split: str) -> list[PlanExample]:
        corpora = sources_of(split, self.corpora)
        return [example for corpus in corpora for example in plan_examples(corpus, split)]

    def length(self, example: PlanExample) -> int:
        # Not the plan's length: batches of only long or only short plans make noisy gradients.
        characters = len(transcript(example.dialogue))
        return min(characters // _CHARACTERS_A_TOKEN, self.model.dialogue_tokens)
