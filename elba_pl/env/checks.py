"""Checks of the arguments and the actions that a user gives an environment."""

import math
import operator
import reprlib
from collections.abc import Sequence
from numbers import Real
from typing import Any, TypeVar

from elba_pl.storage.errors import ElbaError

T = TypeVar("T")


def checked_integer(name: str, value: Any, least: int, most: int) -> int:
    """Return an integer of Python's, NumPy's or torch's as an `int`, if it is in the range."""
    try:
        number = operator.index(value)
    except TypeError:
        number = least - 1
    if not least <= number <= most:
        raise ElbaError(f"{name} is {reprlib.repr(value)}. Give an integer from {least} to {most}.")
    return number


def checked_weight(name: str, value: object) -> float:
    """Return a cost or a reward's weight, if it is finite and not negative."""
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise ElbaError(f"{name} is {reprlib.repr(value)}. Give a finite number, 0 or more.")
    return float(value)


def checked_text(name: str, value: object) -> str:
    """Return a string of Python's or NumPy's as a `str`."""
    if not isinstance(value, str):
        raise ElbaError(f"{name} is {reprlib.repr(value)}. Give a string.")
    return str(value)


def checked_choice(name: str, value: object, choices: Sequence[T]) -> T:
    """Return the choice that a value is, or spells in another case or with `_` for `-`."""
    spelt = value.lower().replace("_", "-") if isinstance(value, str) else value
    for choice in choices:
        if choice in (value, spelt):
            return choice
    raise ElbaError(f"{name} is {reprlib.repr(value)}. Give {' or '.join(map(repr, choices))}.")


def checked_flag(name: str, value: object) -> bool:
    """Return a truth value. A text such as "false" is refused."""
    return checked_choice(name, value, (True, False))


def checked_sim(value: object) -> str:
    """Return the name of one of the two twins."""
    return checked_choice("sim", value, ("twin", "rough"))
