"""Checks of the Planner, the QA Generator and the QA Evaluator, each apart from rollouts."""

from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import torch

from elba_pl.apps.checks.assess_belief import assess_belief
from elba_pl.apps.checks.assess_filter import assess_filter
from elba_pl.contracts.timeline import briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.language.questions import GENERATED
from elba_pl.learning.batches import chunks
from elba_pl.learning.data import TRAIN_SPLIT
from elba_pl.learning.rouge import rouge_l
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.models import PaperModels
from elba_pl.paper_agent.planner.baselines import constant_plan, nearest_plans
from elba_pl.paper_agent.planner.t5.data import plan_examples
from elba_pl.paper_agent.proposer import Topic
from elba_pl.teach.subgoals import SEPARATOR
from elba_pl.training.job import Sources, recipes_of

Figures = dict[str, float]

_BATCH = 32  # pairs among which recall is measured


def assess_planner(config: PaperConfig, corpus: Corpus, models: PaperModels) -> Figures:
    """Rouge-L beside look-ups that learn nothing, all scored on the same strings."""
    train, held_out = plan_examples(corpus, TRAIN_SPLIT), plan_examples(corpus, config.split)
    briefings = [briefing_of(each) for each in corpus.edh_instances(config.split)]
    with models.running(["planner"]):
        plans = models.planner(config).plan(briefings)
    predictions = {
        "Rouge-L": [SEPARATOR.join(plan) for plan in plans],
        "Rouge-L, best constant plan": [constant_plan(train)] * len(held_out),
        "Rouge-L, nearest dialogue": nearest_plans(train, held_out, None),
        "Rouge-L, nearest last two utterances": nearest_plans(train, held_out, 2),
    }
    references = [example.plan for example in held_out]
    return {name: fmean(map(rouge_l, texts, references)) for name, texts in predictions.items()}


def assess_generator(config: PaperConfig, corpus: Corpus, models: PaperModels) -> Figures:
    """Whether the question depends on the answer, for the answers that plans really supply."""
    briefings = [briefing_of(each) for each in corpus.edh_instances(config.split)]
    with models.running(["planner", "generator"]):
        plans = zip(briefings, models.planner(config).plan(briefings), strict=True)
        proposals = models.proposer(config).candidates([Topic(*each) for each in plans])
    asked = [
        [c.question.text for c in candidates if c.question.kind == GENERATED.name]
        for candidates in proposals
    ]
    changes = [a != b for texts in asked for a, b in combinations(texts, 2)]
    everything = [text for texts in asked for text in texts]
    return {
        "question changes with the answer": _mean(changes),
        "distinct questions within an instance": _mean([len(set(t)) / len(t) for t in asked if t]),
        "distinct questions over the split": len(set(everything)) / max(1, len(everything)),
    }


def assess_evaluator(config: PaperConfig, corpus: Corpus, models: PaperModels) -> Figures:
    """The figures of its validation curves, on the examples that its training would make."""
    models.require(["actioner", "evaluator"])
    module = models.bundle.load("evaluator", EvaluatorModule)
    sources = Sources(corpus, models.train_config, models.bundle)
    data: Any = recipes_of(models.train_config).job("evaluator", module.config, sources).data
    with torch.no_grad():
        return module.means_over(map(data.collate, chunks(data.examples(config.split), _BATCH)))


ASSESSMENTS: dict[str, Callable[[Any, Corpus, Any], Figures]] = {
    "planner": assess_planner,
    "generator": assess_generator,
    "filter": assess_filter,
    "evaluator": assess_evaluator,
    "belief": assess_belief,
}


def _mean(values: Sequence[float]) -> float:
    return fmean(values) if values else 0.0
