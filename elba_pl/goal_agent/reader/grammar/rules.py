"""Reads the grammar's files, and expands a rule into words and directives.

Each file maps a rule's name to its templates, of which one is drawn. In a template:

    3* ...        at the start, makes it three times as likely
    (a|b c)       one of these;  [a|b] one of these, or half of the time nothing
    <rule x y>    another rule, in whose templates % stands for "x y"

Anything else is a word, or one of the directives that `sentences.py` lists.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import yaml

_PIECE = re.compile(r"[()\[\]<>|]|[^\s()\[\]<>|]+")


class _Call(NamedTuple):
    rule: str
    argument: "_Template"


_Template = tuple["str | _Call | list[_Template]", ...]  # a list holds alternatives
_Argument = tuple[_Template, "_Argument"] | None  # with the argument of the rule that passed it


@cache
def rules() -> dict[str, list[_Template]]:
    found: dict[str, list[_Template]] = {}
    for path in sorted(Path(__file__).parent.glob("*.yaml")):
        for name, text in yaml.safe_load(path.read_text()).items():
            assert name not in found, f"{path}: {name} is defined twice"
            found[name] = []
            for line in text.strip().splitlines():
                weight, _, template = line.rpartition("* ")
                found[name] += _parse(iter(_PIECE.findall(template)), "") * int(weight or 1)
    return found


def _parse(pieces: Iterator[str], closer: str) -> list[_Template]:
    """Return the alternatives up to a closing bracket."""
    options: list[list[str | _Call | list[_Template]]] = [[]]
    while (piece := next(pieces, "")) != closer:
        assert piece not in ("", ")", "]", ">"), f"brackets do not match after {options}"
        if piece == "|":
            options.append([])
        elif piece == "(":
            options[-1].append(_parse(pieces, ")"))
        elif piece == "[":
            inner = _parse(pieces, "]")
            options[-1].append(inner + [()] * len(inner))
        elif piece == "<":
            options[-1].append(_Call(next(pieces), (_parse(pieces, ">"),)))
        else:
            options[-1].append(piece)
    return [tuple(option) for option in options]


def expand(rule: str, rng: Random) -> list[str]:
    """Draw one expansion of a rule."""
    pieces: list[str] = []
    table, random = rules(), rng.random

    def walk(options: list[_Template], argument: _Argument) -> None:
        for part in options[int(random() * len(options))]:
            if isinstance(part, list):
                walk(part, argument)
            elif isinstance(part, _Call):
                walk(table[part.rule], (part.argument, argument))
            elif part == "%" and argument:
                walk([argument[0]], argument[1])
            else:
                pieces.append(part)

    walk(table[rule], None)
    return pieces
