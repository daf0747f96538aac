"""TEACh's tasks as a few choices: a family of tasks, and then a value for each of its slots."""

from collections.abc import Sequence
from typing import NamedTuple

from elba_pl.contracts.coverage import (
    BREAKFAST,
    BREAKFAST_PARTS,
    CLEAN,
    PUT,
    PUT_TOGETHER,
    canonical,
)
from elba_pl.contracts.goals import TaskCall
from elba_pl.teach.lexicon import OBJECT_CLASSES, classes_of

TYPES = OBJECT_CLASSES[1:]
GROUPS = tuple(sorted({group for name in TYPES for group in classes_of(name) if group not in TYPES
                       and not group.endswith("Basin")}))  # fmt: skip
NAMES = (*TYPES, *GROUPS)  # all that a task's parameter can name
PLACES = tuple(
    """ArmChair Bathtub Bed Bowl Box Cabinet Chair CoffeeMachine CoffeeTable CounterTop Cup Desk
    DiningTable DogBed Drawer Dresser Floor Fridge GarbageCan LaundryHamper Microwave Mug Ottoman
    Pan Plate Pot Safe Shelf SideTable Sink Sofa Stool StoveBurner TVStand Toaster Toilet Chairs
    Furniture Tables""".split()
)


class Slot(NamedTuple):
    """A parameter with a few values. `topic` is what the words about it would name."""

    topic: str
    values: tuple[str, ...]
    is_count: bool = False


def _count(topic: str, most: int = 3) -> Slot:
    return Slot(topic, tuple(map(str, range(most + 1))), is_count=True)


_DISHES = ("Plate", "Bowl")
_FOODS = ("Potato", "Tomato", "Lettuce", "Apple", "Bread")
_SLICES = (_count("slice", 6), Slot("slice", _FOODS), "on", Slot("slice", _DISHES))
_SANDWICH = (_count("Lettuce"), _count("Tomato"))
_SALAD = (*_SANDWICH, _count("Potato"))

# By task id, its parameters. Those of PUT and CLEAN are any of `NAMES`, and are scored apart.
FAMILIES: dict[int, tuple[Slot | str, ...]] = {
    102: (), 106: (), 107: _SLICES, 108: _SLICES, PUT: (), 112: ("Potato",), 114: (), CLEAN: (),
    BREAKFAST: (
        _count("coffee"), _count("Bread"), _count("Potato", 2), Slot("Potato", _DISHES),
        _count("Apple"), Slot("Apple", _DISHES), _count("sandwich", 2), *_SANDWICH,
        _count("salad", 2), *_SALAD, Slot("all", ("CounterTop", "DiningTable")),
    ),
    302: _SANDWICH, 303: _SALAD,
}  # fmt: skip
FAMILY_IDS = tuple(FAMILIES)
SLOTS = {
    (family, position): slot
    for family, parameters in FAMILIES.items()
    for position, slot in enumerate(parameters)
    if isinstance(slot, Slot)
}
UNSET = -100  # a choice that the task does not make; cross-entropy passes over it


def is_read(family: int, position: int, params: Sequence[str]) -> bool:
    """Return whether a parameter matters, given those before it."""
    parts = BREAKFAST_PARTS if family == BREAKFAST else {}
    return all(params[count] != "0" for count, details in parts.items() if position in details)


def put_call(choice: int) -> TaskCall:
    """Return the task at an index into the flattened (2, `NAMES`, `PLACES`)."""
    rest, place = divmod(choice, len(PLACES))
    is_together, name = divmod(rest, len(NAMES))
    return canonical(TaskCall(PUT + is_together, (NAMES[name], "on", PLACES[place])))


def choices_of(task: TaskCall) -> list[int] | None:
    """Return the index of the family, the putting, the thing to clean and each slot's value.

    None for a task that these choices cannot express.
    """
    family, params = PUT if task.task_id == PUT_TOGETHER else task.task_id, task.params
    put = clean = UNSET
    try:
        if family == PUT:
            row = (task.task_id - PUT) * len(NAMES) + NAMES.index(params[0])
            put = row * len(PLACES) + PLACES.index(params[2])
        elif family == CLEAN:
            clean = NAMES.index(params[0])
        values = [
            slot.values.index(params[at]) if of == family and is_read(of, at, params) else UNSET
            for (of, at), slot in SLOTS.items()
        ]
        return [FAMILY_IDS.index(family), put, clean, *values]
    except (ValueError, IndexError):
        return None
