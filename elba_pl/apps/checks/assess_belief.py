"""The belief over goals, scored against the true goals with no rollout."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from elba_pl.contracts.coverage import canonical, covers
from elba_pl.contracts.decision import coverage, decide
from elba_pl.contracts.goals import Goal, GoalBelief, TaskCall
from elba_pl.contracts.timeline import briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.models import Models
from elba_pl.oracle.goals import conditions_of, true_goal
from elba_pl.planner.goal.data import until_first_instruction
from elba_pl.planner.goal.slots import PUT, PUT_TOGETHER
from elba_pl.teach.game import read_game

_QUARTILES = 4


def assess_belief(config: EvalConfig, corpus: Corpus, models: Models) -> dict[str, float]:
    """Score the beliefs for EDH, for whole dialogues, and for their first instructions."""
    edh, games = corpus.edh_instances(config.split), corpus.instances(config.split, "tfd").instances
    files = [corpus.folder.game_file(config.split, each.game_id) for each in games]
    tasks = [true_goal(each, read_game(file)) for each, file in zip(games, files, strict=True)]
    tasks = [Goal(task=goal.task and canonical(goal.task)) for goal in tasks]
    whole = list(map(briefing_of, games))
    first = [replace(b, dialogue=tuple(until_first_instruction(b.dialogue))) for b in whole]
    cases = {
        "EDH": (
            list(map(briefing_of, edh)),
            [Goal(conditions_of(i.state_changes.objects)) for i in edh],
        ),
        "TfD": (whole, tasks),
        "first instruction": (first, tasks),
    }
    with models.running(["belief"]):
        planner = models.goal_planner(config)
        return {
            f"{case}, {label}": value
            for case, (briefings, truths) in cases.items()
            for label, value in figures_of(planner.beliefs(briefings), truths).items()
        }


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
