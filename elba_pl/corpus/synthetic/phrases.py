"""Drawing a wording from `phrases.yaml`."""

import random
from functools import cache
from importlib.resources import files

import msgspec

from elba_pl.teach.lexicon import base_type, preposition, words


@cache
def _wordings() -> dict[str, list[str]]:
    text = files(__package__).joinpath("phrases.yaml").read_text()
    return msgspec.yaml.decode(text, type=dict[str, list[str]])


def phrase(rng: random.Random, key: str, thing: str = "", place: str = "", count: int = 1) -> str:
    """`thing` and `place` are ids or types; `count` is of slices."""
    thing, place = base_type(thing), base_type(place)
    return rng.choice(_wordings()[key]).format(
        thing=words(thing),
        place=f"{preposition(place)} the {words(place)}",
        count="one slice" if count == 1 else f"{count} slices",
    )
