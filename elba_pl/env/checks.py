"""Checks of the arguments and the actions that a user gives an environment."""

import math
import operator
import reprlib
from numbers import Real
from typing import Any

from elba_pl.storage.errors import ElbaError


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
    if not isinstance(value, str):
        raise ElbaError(f"{name} is {reprlib.repr(value)}. Give a string.")
    return str(value)
