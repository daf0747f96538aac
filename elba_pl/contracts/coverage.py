"""When bringing one goal about also brings another about."""

from collections import Counter
from collections.abc import Iterable

from elba_pl.contracts.goals import Condition, Goal, TaskCall
from elba_pl.teach.affordances import SLICEABLE
from elba_pl.teach.lexicon import classes_of, preposition, uncut_type

Change = tuple[str, str, str | None]  # a condition without its number

PUT, PUT_TOGETHER, CLEAN, BREAKFAST = 110, 111, 115, 301  # task ids
_WORKING_ORDER = """open taken clean sliced water boiled cooked empty coffee in on off closed
held""".split()
_SLICES = (107, 108)
# By task, the positions of the parameters of which more meets a wish for fewer.
_COUNTS = {
    107: {0},
    108: {0},
    301: {0, 1, 2, 4, 6, 7, 8, 9, 10, 11, 12},
    302: {0, 1},
    303: {0, 1, 2},
}
# By the position of a breakfast's count: the parameters that a count of 0 leaves unread.
BREAKFAST_PARTS = {
    2: {3: "Plate"},
    4: {5: "Plate"},
    6: {7: "0", 8: "0"},
    9: {10: "0", 11: "0", 12: "0"},
}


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


def covers(done: Goal, wanted: Goal) -> bool:
    """Return whether bringing `done` about is sure to meet `wanted`, in any room."""
    if wanted.task and not (done.task and _covers_task(done.task, wanted.task)):
        return False
    changes = changes_of(done.conditions)
    has_all = all(changes[each[:3]] >= each.number for each in wanted.conditions)
    return has_all and set(wanted.targets) <= set(done.targets)


def changes_of(conditions: Iterable[Condition]) -> Counter[Change]:
    """Return how many objects undergo each change, with the changes that these imply."""
    stated: Counter[Change] = Counter()
    implied: Counter[Change] = Counter()
    for each in conditions:
        stated[each[:3]] += each.number
        if each.state in ("in", "held"):
            implied[each.object, "taken", None] += each.number
        elif each.state == "boiled":
            implied[each.object, "cooked", None] += each.number
    return stated | implied


def _covers_task(done: TaskCall, wanted: TaskCall) -> bool:
    done, wanted = canonical(done), canonical(wanted)
    if wanted.task_id in (PUT, PUT_TOGETHER) and done.task_id in (wanted.task_id, PUT_TOGETHER):
        things, places = classes_of(wanted.params[0]), classes_of(done.params[2])
        return done.params[0] in things and wanted.params[2] in places
    if done.task_id != wanted.task_id:
        return False
    if done.task_id == CLEAN:
        return done.params[0] in classes_of(wanted.params[0])
    parts = BREAKFAST_PARTS if done.task_id == BREAKFAST else {}
    unread = {
        at for count, details in parts.items() if wanted.params[count] == "0" for at in details
    }
    return all(
        have == want
        or (
            at in _COUNTS.get(done.task_id, ())
            and (have + want).isdigit()
            and int(have) >= int(want)
        )
        for at, (have, want) in enumerate(zip(done.params, wanted.params, strict=True))
        if at not in unread
    )
