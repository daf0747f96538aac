"""When one goal covers another, and the goal to act on: the one that covers most of a belief."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np

from elba_pl.contracts.goals import (
    ALL,
    OPPOSITE,
    STATE_OF,
    Condition,
    Goal,
    GoalBelief,
    Target,
    TaskCall,
)
from elba_pl.teach.lexicon import CLASS_INDEX, preposition, uncut_type
from elba_pl.teach.objects import FILLABLE, SLICEABLE, is_a, is_piece
from elba_pl.teach.tasks import Component, Task, build_task

PUT, PUT_TOGETHER, CLEAN, BREAKFAST = 110, 111, 115, 301  # task ids
_WORKING_ORDER = """open taken clean sliced water boiled cooked empty coffee in on off closed
held""".split()
_SLICES = (107, 108)
# By the position of a breakfast's count: the parameters that a count of 0 leaves unread.
BREAKFAST_PARTS = {
    2: {3: "Plate"},
    4: {5: "Plate"},
    6: {7: "0", 8: "0"},
    9: {10: "0", 11: "0", 12: "0"},
}
# A state is also reached by bringing one of these about.
IMPLYING = {"taken": ("in", "held"), "cooked": ("boiled",)}
_STOVE, _TAP = ("StoveBurner", "StoveKnob"), ("Sink", "Faucet")
# The tools and appliances that serve to reach a state: for any object, and for some types.
_MEANS = {
    "sliced": ("Knives",), "clean": _TAP, "water": _TAP, "coffee": ("CoffeeMachine",),
    "cooked": (*_STOVE, "Microwave", "Pan"), "boiled": (*_STOVE, *_TAP, "Microwave", "Pot"),
}  # fmt: skip
_OWN_MEANS = {("BreadSliced", "cooked"): ("Toaster",), ("HousePlant", "water"): (*_TAP, *FILLABLE)}


def working_rank(condition: Condition) -> tuple[int, int]:
    """Return a key that sorts conditions so that none undoes or prevents another."""
    rank = _WORKING_ORDER.index(condition.state)
    if condition.object in SLICEABLE and condition.state in ("boiled", "cooked", "in"):
        return _WORKING_ORDER.index("clean"), rank  # once it is cut, the whole food is gone
    return rank, condition.object != uncut_type(condition.object)


def canonical(task: TaskCall) -> TaskCall:
    """Return a task with set values for what is never read, so that equal tasks compare equal.

    That is the preposition, and the details of a dish of which a breakfast has none.
    """
    params = list(task.params)
    if task.task_id in (*_SLICES, PUT, PUT_TOGETHER):
        params[-2] = preposition(params[-1])
    if task.task_id == BREAKFAST:
        for count, details in BREAKFAST_PARTS.items():
            if params[count] == "0":
                params = [details.get(at, value) for at, value in enumerate(params)]
    return TaskCall(task.task_id, tuple(params))


def targets_in(task: Task) -> list[Target]:
    """Return a task's targets, that of its anchor first."""
    parts = {
        key: _of_component(component)
        for key, component in task.components.items()
        if component.determiner != "0"
    }
    for relation in task.relations:
        tail = relation.tail_entity_list[0]
        heads = [key for key in relation.head_entity_list if key in parts]
        if task.components[tail].task:  # a dish, which has states of its own
            load = tuple(parts[key].pop(0) for key in heads)
            parts[tail][0] = parts[tail][0]._replace(holds=load)
            continue
        place, is_together = parts[tail][0].object, relation.tail_determiner_list[0] == "the"
        for key in heads:
            parts[key][0] = parts[key][0]._replace(place=place, is_together=is_together)
    keys = sorted(parts, key=lambda key: key != task.task_anchor_object)
    # A sink or a knife need only exist.
    return [
        target
        for key in keys
        for target in parts[key]
        if target.states or target.place or target.holds or is_piece(target.object)
    ]


def _of_component(component: Component) -> list[Target]:
    count = {"a": 1, "all": ALL}.get(component.determiner) or int(component.determiner)
    if component.task:
        return [each._replace(number=each.number * count) for each in targets_in(component.task)]
    wanted = ((name, bool(value)) for name, value in component.conditions.items())
    states = tuple(sorted(STATE_OF[pair] for pair in wanted if pair in STATE_OF))
    return [Target(component.wanted, states, number=count)]


def changes_for(wanted: Condition | Target) -> list[Condition]:
    """Return all that a target takes: its conditions for every serving, and cutting its source."""
    if isinstance(wanted, Condition):
        return [wanted]
    parts = (p._replace(place=wanted.object, number=p.number * wanted.number) for p in wanted.holds)
    found = [each for part in parts if part.number for each in changes_for(part)]
    found += [Condition(uncut_type(wanted.object), "sliced")] * is_piece(wanted.object)
    return found + wanted._replace(holds=()).conditions()


def names_in(conditions: Iterable[Condition], with_means: bool) -> set[str]:
    """Return what conditions name, and perhaps the tools and appliances that would serve them."""
    names: set[str] = set()
    for each in conditions:
        names |= {each.object, uncut_type(each.object), each.place or each.object}
        if with_means:
            names.update(_OWN_MEANS.get(each[:2], _MEANS.get(each.state, ())))
    return names


def brings_about(done: Condition, wanted: Condition) -> bool:
    """Return whether making one change also makes another."""
    is_enough = done.number == ALL or done.number >= wanted.number != ALL
    return is_enough and _counts_towards(done, wanted)


def covers(done: Goal, wanted: Goal) -> bool:
    """Return whether bringing `done` about is sure to meet `wanted`, in any room."""
    if not all(_reaches(done, each) for each in changes_of(wanted)):
        return False
    spare = list(_groups_of(done))
    for group in reversed(_groups_of(wanted)):  # the largest takes the smallest that will do
        fitting = (e for e in spare if all(any(brings_about(d, w) for d in e) for w in group))
        if (found := next(fitting, None)) is None:
            return False
        spare.remove(found)
    return True


@lru_cache(maxsize=16384)
def changes_of(goal: Goal) -> tuple[Condition, ...]:
    """Return all that a goal takes, with each change once, for all the objects that need it."""
    totals: dict[Condition, int] = {}
    for each in (*goal.conditions, *(c for t in _end_states(goal) for c in changes_for(t))):
        so_far = totals.get(change := each._replace(number=1), 0)
        if not (so_far and each == change and each.state == "sliced"):  # one yields many pieces
            totals[change] = ALL if ALL in (so_far, each.number) else so_far + each.number
    return tuple(change._replace(number=number) for change, number in totals.items())


@lru_cache(maxsize=16384)
def _end_states(goal: Goal) -> tuple[Target, ...]:
    return (*goal.targets, *(targets_in(build_task(*goal.task)) if goal.task else ()))


@lru_cache(maxsize=16384)
def _groups_of(goal: Goal) -> list[list[Condition]]:
    """Return the conditions of each set of objects that share one receptacle, smallest first."""
    groups = []
    for target in _end_states(goal):
        if sum(part.number for part in target.holds) > 1:
            groups += [target._replace(number=1).conditions()] * target.number
        elif target.is_together and target.number != 1:
            groups.append(target.conditions())
    return sorted(groups, key=lambda group: sum(each.number for each in group))


def _counts_towards(done: Condition, wanted: Condition) -> bool:
    # All silverware includes all forks, and one fork is one piece of silverware.
    narrow, broad = (wanted, done) if wanted.number == ALL else (done, wanted)
    if not is_a(narrow.object, broad.object):
        return False
    if wanted.place:
        return done.place is not None and is_a(done.place, wanted.place)
    return done.state == wanted.state or done.state in IMPLYING.get(wanted.state, ())


@lru_cache(maxsize=65536)
def _reaches(done: Goal, wanted: Condition) -> bool:
    """Add up the changes that count towards one. The mug that is taken may be the one placed."""
    own = [each for each in changes_of(done) if _counts_towards(each, wanted)]
    stated = sum(each.number for each in own if each.state == wanted.state)
    implied = sum(each.number for each in own) - stated
    return any(each.number == ALL for each in own) or max(stated, implied) >= wanted.number != ALL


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
