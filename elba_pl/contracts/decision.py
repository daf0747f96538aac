"""From a belief to the goal to act on: the one that meets most of what may be wanted."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from elba_pl.contracts.coverage import (
    CLEAN,
    IMPLYING,
    PUT,
    PUT_TOGETHER,
    brings_about,
    covers,
)
from elba_pl.contracts.goals import OPPOSITE, Condition, Goal, GoalBelief, TaskCall
from elba_pl.teach.lexicon import CLASS_INDEX

# What more work costs, as a share of the belief: it takes steps, and may fail or undo something.
COST = 0.02  # for each change in a set of conditions
_TASK_COST = 0.1  # for each unit of `_effort` beyond that of the likeliest task
_GROUP_EFFORT = 3
_STARTS = 4  # the likeliest goals from which the search for conditions sets out
_CLASHES = (*OPPOSITE.items(), ("water", "empty"), ("coffee", "empty"))


def decide(belief: GoalBelief, cost: float = COST) -> Goal:
    """Return the goal that covers the most weight, less the cost of the work that it takes.

    Args:
        belief: Over tasks or over conditions. Of one over targets, the likeliest is returned.
        cost: Of each change in a set of conditions. A lower one covers more, with larger goals.
    """
    if likeliest := belief.goals[0].task:
        kinds = (likeliest.task_id, PUT_TOGETHER)  # `_effort` compares only tasks of one kind
        alike = (goal for goal in belief.goals if goal.task and goal.task.task_id in kinds)
        tried = [goal for goal in alike if covers(goal, belief.goals[0])]
        return max(tried, key=lambda goal: coverage(goal, belief) - _TASK_COST * _effort(goal.task))
    if belief.goals[0].targets:
        return belief.goals[0]
    return _best_union(belief, cost)


def coverage(done: Goal, belief: GoalBelief) -> float:
    """Return the belief's probability that bringing `done` about meets the wanted goal."""
    return sum(weight for goal, weight in zip(*belief, strict=True) if covers(done, goal))


def is_consistent(conditions: Collection[Condition]) -> bool:
    """Return whether all these can hold at once.

    A whole object is taken to be the only one of its type, unless a condition counts several.
    """
    if sum(each.number for each in conditions if each.state == "held") > 1:
        return False
    states = {(each.object, each.state) for each in conditions}
    if any({(name, a), (name, b)} <= states for name, _ in states for a, b in _CLASHES):
        return False
    ends = Counter(each.object for each in conditions if each.state in ("in", "held"))
    return all(count == 1 or name.endswith("Sliced") for name, count in ends.items())


def _effort(task: TaskCall | None) -> int:
    """Count slices and dishes, and what makes a task stricter: one place, a type, a whole group."""
    if task is None:
        return 0
    effort = sum(int(param) for param in task.params if param.isdigit())
    if task.task_id in (PUT, PUT_TOGETHER):
        effort += (task.task_id == PUT_TOGETHER) + (task.params[2] in CLASS_INDEX)
    is_group = task.task_id in (PUT, PUT_TOGETHER, CLEAN) and task.params[0] not in CLASS_INDEX
    return effort + _GROUP_EFFORT * is_group


@lru_cache(maxsize=64)  # an episode that asks begins with the silent agent's decision
def _best_union(belief: GoalBelief, cost: float) -> Goal:
    """Begin with a likely goal, and keep joining the goal that adds most for what it costs."""
    named = dict.fromkeys(each[:3] for goal in belief.goals for each in goal.conditions)
    changes, column = [Condition(*each) for each in named], {c: at for at, c in enumerate(named)}
    stated = np.zeros((len(belief.goals), len(changes)), np.int16)
    for row, goal in zip(stated, belief.goals, strict=True):
        for each in goal.conditions:
            row[column[each[:3]]] = each.number
    implies = np.zeros((len(changes), len(changes)), np.float32)  # the first brings the second
    for at in (at for at, each in enumerate(changes) if each.state in IMPLYING):
        implies[:, at] = [e is not changes[at] and brings_about(e, changes[at]) for e in changes]
    # Each goal has a few needs, of the form "more than so many of this change".
    levels = np.array([(c, n) for c in range(len(changes)) for n in range(stated[:, c].max())], int)
    of_change, above = levels.reshape(-1, 2).T
    needs, weights = (stated[:, of_change] > above).astype(np.float32), np.array(belief.weights)

    def values(unions: np.ndarray) -> np.ndarray:
        reached = np.maximum(unions, unions @ implies)
        is_met = (reached[:, of_change] <= above).astype(np.float32) @ needs.T == 0
        return np.asarray(is_met @ weights - cost * unions.sum(1))

    def grow(start: int) -> tuple[float, list[Condition]]:
        union, value = stated[start], values(stated[start : start + 1])[0]
        # A believed goal may put two mugs in two places, and is then taken at its word.
        is_open = np.ones(len(stated), bool)
        while True:
            unions = np.maximum(union, stated)
            gains = np.where(is_open, values(unions) - value, 0)
            for best in np.argsort(-gains / np.maximum((unions - union).sum(1), 1), kind="stable"):
                if gains[best] <= 1e-9:
                    return value, _conditions(changes, union)
                is_open[best] = False
                if is_consistent(_conditions(changes, unions[best])):
                    union, value = unions[best], value + gains[best]
                    break

    _, conditions = max(map(grow, range(min(_STARTS, len(stated)))), key=lambda found: found[0])
    moves = Goal(tuple(each for each in conditions if each.state != "taken"))
    kept = [c for c in conditions if c.state != "taken" or not covers(moves, Goal((c,)))]
    return Goal(tuple(sorted(kept)))


def _conditions(changes: Sequence[Condition], numbers: np.ndarray) -> list[Condition]:
    return [changes[at]._replace(number=int(numbers[at])) for at in numbers.nonzero()[0].tolist()]
