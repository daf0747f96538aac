"""The belief over goals, scored against the true goals with no rollout."""

from collections.abc import Sequence

import numpy as np

from elba_pl.contracts.coverage import PUT, PUT_TOGETHER, canonical, covers
from elba_pl.contracts.decision import coverage, decide
from elba_pl.contracts.goals import Goal, GoalBelief, TaskCall
from elba_pl.contracts.timeline import briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.models import GoalModels
from elba_pl.oracle.goals import conditions_of, true_goal
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.teach.game import read_game
from elba_pl.teach.instance import Benchmark, EdhInstance, Instance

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
