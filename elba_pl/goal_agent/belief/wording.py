"""An utterance as plain words: misspellings put right, and each name of an object as one word."""

import re
import zlib
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from elba_pl.language.plans import class_named
from elba_pl.teach.lexicon import OBJECT_CLASSES, classes_of, words

TYPES = OBJECT_CLASSES[1:]
GROUPS = tuple(sorted({group for name in TYPES for group in classes_of(name) if group not in TYPES
                       and not group.endswith("Basin")}))  # fmt: skip
NAMES = (*TYPES, *GROUPS)  # all that a task's parameter can name

# Beyond the names that `class_named` knows, and in place of its reading of `table`.
_EVERYDAY = {
    "AlarmClock": "clock|alarm", "BasketBall": "ball", "Bathtub": "bath", "Box": "carton",
    "Cabinet": "cup board|closet", "Cloth": "clothe|rag|washcloth|wash cloth",
    "Condiments": "condiment|shaker|spice", "Cookware": "cook ware",
    "DiningTable": "dinning table|dinner table|kitchen table",
    "Dishware": "dish|dish ware", "Drinkware": "drink ware|glass",
    "Dresser": "chest", "Fruit": "fruit", "Knife": "knive", "Laptop": "computer",
    "Newspaper": "paper|news paper|news|magazine", "Ottoman": "footstool|foot stool|foot rest",
    "PepperShaker": "pepper", "Pillow": "cushion", "SaltShaker": "salt",
    "RemoteControl": "control|controller|remote controller", "ScrubBrush": "brush",
    "Shelf": "shelve", "SideTable": "end table|night stand|bedside table",
    "Silverware": "silver ware|cutlery|utensil", "Sink": "basin",
    "SmallHandheldObjects": "handheld|hand held|small object|small item|handheld object",
    "SportsEquipment": "sport|equipment|sport equipment", "Tables": "table",
    "Tableware": "table ware", "Television": "tv", "TennisRacket": "racket|racquet",
}  # fmt: skip
_NAME_OF = {spelling: name for name in GROUPS for spelling in (words(name), name.lower())}
_NAME_OF |= {spelling: name for name, all_ in _EVERYDAY.items() for spelling in all_.split("|")}
_NAME_OF |= {"chairs": "Chair"}
_SAME = {
    "1": "one|single|1st", "2": "two|twice|both|couple|pair", "3": "three", "4": "four",
    "5": "five", "a": "an", "another": "second|2nd|additional|extra", "on": "onto",
    "in": "into|inside", "put": "place|move|keep|set|putting|placed|placing",
    "get": "grab|take|pick|fetch|bring|pickup|find",
    "clean": "wash|rinse|cleaning|washing|cleaned|washed|rinsing",
    "slice": "piece|cut|chop|slicing", "slices": "pieces", "cook": "cooked|cooking|fry|heat",
    "boil": "boiled|boiling", "make": "prepare|making|preparing", "toast": "toasted",
    "sandwich": "sandwiches", "salad": "salads", "coffee": "coffees",
    "thanks": "thank|thx|ty", "done": "finished|complete|completed",
}  # fmt: skip
_PLAIN = {other: word for word, others in _SAME.items() for other in others.split("|")}
_SPELLINGS = sorted(
    {part for name in NAMES for part in (*words(name).split(), name.lower())}
    | {*_SAME, *_PLAIN, "breakfast", "water", "cupboard", "there", "other", "plants", "right"}
)
_LIKENESS = 0.82  # one wrong letter in six


class Word(NamedTuple):
    """A word, or a name of up to three words. `name` is the type or group that it names."""

    text: str
    name: str | None = None
    is_plural: bool = False


@lru_cache(maxsize=65536)
def words_of(text: str) -> tuple[Word, ...]:
    plain = [_spelt(word) for word in re.findall(r"[a-z]+|\d+(?:st|nd)?|[,.?]", text.lower())]
    found: list[Word] = []
    while plain:
        for size in (3, 2, 1):
            if (word := _named(" ".join(plain[:size]))) or size == 1:
                found.append(word or Word(_PLAIN.get(plain[0], plain[0])))
                del plain[:size]
                break
    return tuple(found)


def hashed(cue: str) -> int:
    """Return a number for a text, which is the same in every process."""
    return zlib.crc32(cue.encode())


@lru_cache(maxsize=65536)
def _spelt(word: str) -> str:
    if len(word) < 5 or word in _SPELLINGS or _named(word):
        return word
    alike = [other for other in _SPELLINGS if other[0] == word[0]]
    return next(iter(get_close_matches(word, alike, 1, _LIKENESS)), word)


@lru_cache(maxsize=65536)
def _named(phrase: str) -> Word | None:
    for stem in (phrase.removesuffix("s"), phrase.removesuffix("es"), phrase):
        if name := _NAME_OF.get(stem) or class_named(stem):
            return Word(_PLAIN.get(stem, stem), name, stem != phrase)
    return Word("toast", "Bread") if phrase == "toasted" else None
