"""Splits a message into tokens. An object's name is one token, even if it is misspelt."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from elba_pl.contracts.goals import ALL
from elba_pl.language.names import MEANINGS, plural
from elba_pl.teach.lexicon import words as own_name

_WORD = re.compile(r"[^\W\d_]+|\d+|[.,;:!?]")
_BREAK = re.compile(r"(?<=[.!?;])(?<!\.\.)(?<!\.\w\.)\s+|\n")  # not after "..." or "T.V."
# "The egg's in the fridge" is about one egg, but "it's" and "its" are one word.
_IS = re.compile(r"(?<!\bit)(?<!\bthat)(?<!here)(?<!\bwhat)(?<!\blet)(?<!thing)['`\u2019]s\b")
_NUMERALS = "one two three four five six seven eight nine ten eleven twelve".split()
NUMBERS = {word: value for value, word in enumerate(_NUMERALS, 1)} | {
    "single": 1, "both": 2, "pair": 2, "couple": 2, "all": ALL, "every": ALL, "each": ALL,
}  # fmt: skip
_DIGITS = re.compile(r"[1-9][0-9]?")
_LONGEST_NAME = 4  # words
_LONG_WORD = 8  # letters, from which two slips are forgiven


class Token(NamedTuple):
    """A word, a mark of punctuation, or the words of a name.

    Attributes:
        text: As it was typed, in lower case.
        name: The key of `MEANINGS` that it may be. Only the network can tell: "watch out".
    """

    text: str
    name: str | None = None
    is_plural: bool = False
    is_misspelt: bool = False

    @property
    def meanings(self) -> tuple[str, ...]:
        return MEANINGS[self.name] if self.name else ()

    @property
    def own_class(self) -> str | None:
        """The class whose own name this is: `Cup` for "cup", but none for "glass"."""
        return next((each for each in self.meanings[:1] if own_name(each) == self.name), None)

    @property
    def number(self) -> int | None:
        return int(self.text) if _DIGITS.fullmatch(self.text) else NUMBERS.get(self.text)


TOPIC = Token("<topic>")  # begins every message, and stands for what "it" would mean


def split_sentences(text: str) -> list[str]:
    """Return the sentences that have a letter or a digit."""
    return [each.strip() for each in _BREAK.split(text) if any(map(str.isalnum, each))]


def split_words(text: str) -> list[str]:
    """Return the words and punctuation, without case, accents, apostrophes or repeated marks."""
    plain = _IS.sub(" s", unicodedata.normalize("NFKD", text).lower())
    plain = re.sub(r"['`\u2019\u0300-\u036f]|\(s\)|(?<=\b\w)\.(?=\w\b)", "", plain)
    plain = re.sub(r"[-=]+>|\u2192", " to ", plain).replace("&", " and ")
    plain = re.sub(r"\s[-\u2013]+\s|\u2014", ",", plain)
    return _WORD.findall(re.sub(r"([.,;:!?])[.,;:!?]+", r"\1", plain))


def tokenize(text: str) -> list[Token]:
    return group_words(split_words(text))


def group_words(words: Sequence[str]) -> list[Token]:
    """Return `TOPIC` and then the tokens. Of names that overlap, the first and longest wins."""
    spelt, forms = [_respelt(word) for word in words], _forms()
    tokens, start = [TOPIC], 0
    while start < len(words):
        token, end = Token(words[start]), start + 1
        for stop in range(min(len(words), start + _LONGEST_NAME), start, -1):
            if form := forms.get(" ".join(spelt[start:stop])):
                typed = " ".join(words[start:stop])
                token, end = Token(typed, *form, typed not in forms), stop
                break
        tokens.append(token)
        start = end
    return tokens


@cache
def _forms() -> dict[str, tuple[str, bool]]:
    """Return each way to write a name, with the name and whether it is plural."""
    forms = {plural(name): (name, True) for name in MEANINGS}
    forms |= {name: (name, False) for name in MEANINGS}
    return {form.replace(" ", ""): found for form, found in forms.items()} | forms


@cache
def _name_words() -> dict[str, list[str]]:
    """Return the words of all names, under each thing that is left when letters are dropped."""
    index = defaultdict(list)
    for word in sorted({word for form in _forms() for word in form.split()}):
        for rest in _shortened(word):
            index[rest].append(word)
    return dict(index)


@cache
def _real_words() -> frozenset[str]:
    """Return the English words that are one slip from a name, and are not taken for it."""
    return frozenset(Path(__file__).with_name("real_words.txt").read_text().split())


def _shortened(word: str) -> set[str]:
    found = {word}
    for _ in range(2 if len(word) >= _LONG_WORD else 1):
        found |= {each[:at] + each[at + 1 :] for each in found for at in range(len(each))}
    return found


@lru_cache(65_536)
def _respelt(word: str) -> str:
    """Return the word of a name that this is a slip for; else the word itself."""
    if not 3 <= len(word) <= 24 or word in _real_words():
        return word
    near = {each for rest in _shortened(word) for each in _name_words().get(rest, ())}
    if word in near:
        return word
    slips = [(cost, each) for each in near if (cost := _slip_cost(word, each)) is not None]
    return min(slips)[1] if slips else word


def _slip_cost(typed: str, meant: str) -> tuple[int, int, bool] | None:
    """Return how unlikely a slip is, for sorting; None if the word is more likely another."""
    changed = sum(abs(typed.count(letter) - meant.count(letter)) for letter in {*typed, *meant})
    shorter = min(len(typed), len(meant))
    if shorter < 3 or (shorter == 3 and changed > 1):
        return None
    if typed[0] != meant[0] and changed and len(meant) < 6:
        return None
    if not _is_within(typed, meant, 2 if len(meant) >= _LONG_WORD else 1):
        return None
    return not _is_within(typed, meant, 1), changed, meant.endswith("s")


def _is_within(first: str, second: str, edits: int) -> bool:
    """Whether so many letters added, dropped, changed or swapped make one word of the other."""
    if first == second or not edits:
        return first == second
    shared = len(commonprefix([first, second]))
    first, second = first[shared:], second[shared:]
    rests = [(first[1:], second), (first, second[1:]), (first[1:], second[1:])]
    if first[:2] == second[1::-1]:
        rests.append((first[2:], second[2:]))
    return any(_is_within(*pair, edits - 1) for pair in rests)
