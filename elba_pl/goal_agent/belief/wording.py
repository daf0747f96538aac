"""An utterance as plain words: misspellings put right, and each name of an object as one word."""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple

from elba_pl.language.tokens import Token, plain_tokens
from elba_pl.teach.lexicon import OBJECT_CLASSES, classes_of

TYPES = OBJECT_CLASSES[1:]
GROUPS = tuple(sorted({group for name in TYPES for group in classes_of(name) if group not in TYPES
                       and not group.endswith("Basin")}))  # fmt: skip
NAMES = (*TYPES, *GROUPS)  # all that a task's parameter can name

_SAME = {
    "1": "one|single|1st", "2": "two|twice|both|couple|pair", "3": "three", "4": "four",
    "5": "five", "a": "an", "another": "second|2nd|additional|extra", "on": "onto",
    "in": "into|inside", "put": "place|move|keep|set|putting|placed|placing",
    "get": "grab|take|pick|fetch|bring|pickup|find",
    "clean": "wash|rinse|cleaning|washing|cleaned|washed|rinsing",
    "slice": "piece|cut|chop|slicing", "slices": "pieces", "cook": "cooked|cooking|fry|heat",
    "boil": "boiled|boiling", "make": "prepare|making|preparing", "toast": "toasted",
    "sandwich": "sandwiches", "salad": "salads", "coffee": "coffees",
    "thanks": "thank|thx|ty", "done": "finish|finished|complete|completed", "water": "watered",
}  # fmt: skip
_PLAIN = {other: word for word, others in _SAME.items() for other in others.split("|")}
_KNOWN = frozenset({*_SAME, *_PLAIN, "breakfast", "there", "other", "right"})


class Word(NamedTuple):
    """A word, or the words of a name. `name` is the type or group that it names."""

    text: str
    name: str | None = None
    is_plural: bool = False


@lru_cache(maxsize=65536)
def words_of(text: str) -> tuple[Word, ...]:
    typed = re.findall(r"[a-z]+|\d+(?:st|nd)?|[,.?]", text.lower())
    return tuple(map(_word_of, plain_tokens(typed, _KNOWN)))


def _word_of(token: Token) -> Word:
    text = _PLAIN.get(token.text, token.name or token.text)
    meanings = ("Bread",) if text == "toast" else (token.broad_class, *token.meanings)
    return Word(text, next((each for each in meanings if each in NAMES), None), token.is_plural)


def hashed(cue: str) -> int:
    """Return a number for a text, which is the same in every process."""
    return zlib.crc32(cue.encode())
