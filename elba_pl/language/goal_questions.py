"""A goal's conditions in words, for the questions that name them."""

from collections.abc import Sequence

from elba_pl.contracts.goals import ALL, Condition
from elba_pl.language.names import noun, place_text, plural

_VERBS = {
    "in": "put {x} {y}", "taken": "pick up {x}", "held": "hold {x}", "clean": "clean {x}",
    "sliced": "slice {x}", "cooked": "cook {x}", "boiled": "boil {x}", "empty": "empty {x}",
    "coffee": "make coffee in {x}", "water": "fill {x} with water", "on": "turn on {x}",
    "off": "turn off {x}", "open": "open {x}", "closed": "close {x}",
}  # fmt: skip
_OWN_VERBS = {("HousePlant", "water"): "water {x}", ("Egg", "sliced"): "crack {x}"}


def action(condition: Condition, subject: str | None = None) -> str:
    """Return the doing of a condition, such as `put the mug in the sink`."""
    place = condition.place and place_text(condition.place)
    verb = _OWN_VERBS.get(condition[:2], _VERBS[condition.state])
    return verb.format(x=f"the {noun(condition.object)}" if subject is None else subject, y=place)


def alternatives(conditions: Sequence[Condition]) -> str:
    """Return one action, or several as `a, b or c`."""
    *others, last = map(action, conditions)
    return f"{', '.join(others)} or {last}" if others else last


def counting(condition: Condition) -> str:
    """Return what follows "How many", such as `mugs should I put in the sink`."""
    return " ".join(f"{plural(noun(condition.object))} should I {action(condition, '')}".split())


def instruction(condition: Condition) -> str:
    """Return a condition with its number, such as `put 2 tomato slices on the plate`."""
    if condition.number == 1:
        return action(condition)
    number = "all the" if condition.number == ALL else condition.number
    return action(condition, f"{number} {plural(noun(condition.object))}")
