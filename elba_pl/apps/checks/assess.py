"""Checks of the trained modules, each apart from rollouts."""

from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
import torch

from elba_pl.apps.checks.assess_filter import assess_filter
from elba_pl.contracts.coverage import PUT, PUT_TOGETHER, canonical, coverage, covers, decide
from elba_pl.contracts.goals import Goal, GoalBelief, TaskCall
from elba_pl.contracts.timeline import briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.models import GoalModels
from elba_pl.language.questions import GENERATED
from elba_pl.learning.batches import chunks
from elba_pl.learning.data import TRAIN_SPLIT
from elba_pl.learning.rouge import rouge_l
from elba_pl.oracle.goals import conditions_of, true_goal
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.models import PaperModels
from elba_pl.paper_agent.planner.baselines import constant_plan, nearest_plans
from elba_pl.paper_agent.planner.t5.module import plan_examples
from elba_pl.paper_agent.proposer import Topic
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.teach.game import read_game
from elba_pl.teach.instance import Benchmark, EdhInstance, Instance
from elba_pl.teach.subgoals import SEPARATOR
from elba_pl.training.job import Sources, recipes_of

_BENCHMARKS: dict[Benchmark, str] = {"edh": "EDH", "tfd": "TfD", "live": "live"}
_QUARTILES = 4


def assess_belief(config: EvalConfig, corpus: Corpus, models: GoalModels) -> dict[str, float]:
    """Score the beliefs on each benchmark."""
    figures: dict[str, float] = {}
    for benchmark, title in _BENCHMARKS.items():
        instances = corpus.instances(config.split, benchmark).instances
        with models.running(["belief"]):
            beliefs = models.belief(config.seed).beliefs(list(map(briefing_of, instances)))
        truths = [_truth(corpus, config.split, instance) for instance in instances]
        figures |= {f"{title}, {k}": value for k, value in figures_of(beliefs, truths).items()}
    return figures


def _truth(corpus: Corpus, split: str, instance: Instance) -> Goal:
    if isinstance(instance, EdhInstance):  # which spares reading its game
        return Goal(conditions_of(instance.state_changes.objects))
    task = true_goal(instance, read_game(corpus.folder.game_file(split, instance.game_id))).task
    return Goal(task=task and canonical(task))


def figures_of(beliefs: Sequence[GoalBelief], truths: Sequence[Goal]) -> dict[str, float]:
    """Return how often the beliefs are right, and whether they know how often."""
    pairs, decided = list(zip(beliefs, truths, strict=True)), list(map(decide, beliefs))
    predicted = np.array(list(map(coverage, decided, beliefs)))
    covered = np.array(list(map(covers, decided, truths)))
    figures = {
        "the decided goal covers the true one": covered.mean(),
        "the likeliest goal is the true one": np.mean([b.goals[0] == true for b, true in pairs]),
        "the true goal is in the belief": np.mean([true in b.goals for b, true in pairs]),
    }
    if truths[0].task:
        figures['the likeliest is true, or is "in one" for "on any"'] = np.mean(
            [b.goals[0] in (true, _in_one(true)) for b, true in pairs]
        )
    else:
        figures["conditions in the decided goal"] = np.mean([len(g.conditions) for g in decided])
    error = 0.0
    quartiles = np.array_split(np.argsort(predicted, kind="stable"), min(_QUARTILES, len(pairs)))
    for number, rows in enumerate(quartiles, 1):
        figures[f"quartile {number}: predicted coverage"] = predicted[rows].mean()
        figures[f"quartile {number}: real coverage"] = covered[rows].mean()
        error += abs(predicted[rows].sum() - covered[rows].sum()) / len(pairs)
    return {label: float(value) for label, value in (figures | {"ECE": error}).items()}


def _in_one(goal: Goal) -> Goal:
    is_put = goal.task and goal.task.task_id == PUT
    return Goal(task=TaskCall(PUT_TOGETHER, goal.task.params)) if goal.task and is_put else goal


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
