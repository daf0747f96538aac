"""Splits a message into tokens. An object's name is one token, even if it is misspelt."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from elba_pl.contracts.goals import ALL
from elba_pl.language.names import GROUPS, MEANINGS, plural
from elba_pl.teach.lexicon import words as own_name

_WORD = re.compile(r"[^\W\d_]+|\d+|[.,;:!?]")
_BREAK = re.compile(r"(?<=[.!?;])(?<!\.\.)(?<!\.\w\.)\s+|\n")  # not after "..." or "T.V."
# "2) put …" and "Step 2: …" count no objects, but "2. That is all." answers a question.
_NUMBERING = re.compile(
    r"\b(step|task|question) ?#?\d+ ?[-:.,)]|(?<!\S)\(?\d\d?\)(?= ?[a-z])"
    r"|(^|(?<=[.!?;] ))\s*\d\d?[.:](?= (?!tha)[a-z])",
    re.IGNORECASE | re.MULTILINE,
)
_APOSTROPHES = str.maketrans(dict.fromkeys("`\u00b4\u02bb\u02bc\u2018\u2019\u2032\uff07", "'"))
# "The egg's in the fridge" is about one egg, but "it's" and "its" are one word.
_IS = re.compile(r"(?<!\bit)(?<!\bthat)(?<!here)(?<!\bwhat)(?<!\blet)(?<!thing)'s\b")
NUMERALS = "zero one two three four five six seven eight nine ten eleven twelve".split()
NUMBERS = {word: value for value, word in enumerate(NUMERALS) if value} | {
    "single": 1, "both": 2, "pair": 2, "couple": 2, "all": ALL, "every": ALL, "each": ALL,
}  # fmt: skip
_DIGITS = re.compile(r"[1-9][0-9]?")
_LONGEST_NAME, _LONGEST_WORD = 4, 16  # words; letters
# Letters. Shorter words are too often one slip from another real word: rug and mug, pin and pan.
_SHORTEST, _SAFE_WORD, _LONG_WORD = 3, 6, 8  # from the last, two slips are forgiven
# Only the reader's network can tell when these name an object: "turn on the water", "figure out".
_SUBSTANCES = ("water", "coffee")
_VERBS = ("control", "figure", "light", "range", "roll", "scoop", "spray", "stand")
# Words that are mended like names, and those that people run together with a name: "thebowl".
_MENDED = frozenset("salad sandwich slice sliced slices component components empty switch".split())
_SHORT = frozenset("a the in on is and clean slice".split())
_ONE_IN_THE_PLURAL = ("tissue", "paper towel", "key")  # a box, a roll, a chain
_ARTICLES = ("a", "the", "any", "another", "other", "which", "that", "this")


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
    def broad_class(self) -> str | None:
        """The class that takes in its meanings: `Tables` for "table", but `Chair` for "chair"."""
        groups = (each for each in self.meanings if each in GROUPS)
        return self.own_class or next(groups, None) or next(iter(self.meanings), None)

    @property
    def number(self) -> int | None:
        return int(self.text) if _DIGITS.fullmatch(self.text) else NUMBERS.get(self.text)


TOPIC = Token("<topic>")  # begins every message, and stands for what "it" would mean


def split_sentences(text: str) -> list[str]:
    """Return the sentences that have a letter or a digit."""
    sentences = _BREAK.split(_NUMBERING.sub("\n", text))
    return [each.strip() for each in sentences if any(map(str.isalnum, each))]


def split_words(text: str) -> list[str]:
    """Return the words and punctuation, without case, accents, apostrophes or repeated marks."""
    plain = _NUMBERING.sub(" ", text).translate(_APOSTROPHES)
    plain = _IS.sub(" s", unicodedata.normalize("NFKD", plain).lower())
    plain = re.sub(r"['\u0300-\u036f]|\(s\)|(?<=\b\w)\.(?=\w\b)", "", plain)
    plain = re.sub(r"[-=]+>|\u2192", " to ", plain).replace("&", " and ")
    plain = re.sub(r"\s[-\u2013]+\s|\u2014", ",", plain)
    words = _WORD.findall(re.sub(r"([.,;:!?])[.,;:!?]+", r"\1", plain))
    return [part for word in words for part in _parted(word)]


@lru_cache(65_536)
def _parted(word: str) -> tuple[str, ...]:
    """Return the two words that were typed without a space, or else the word."""
    if word in _forms() or word in _real_words():
        return (word,)
    cuts = ((word[:at], word[at:]) for at in range(1, min(len(word), _LONGEST_WORD)))
    return next(filter(_are_joined, cuts), (word,))


def _are_joined(words: tuple[str, ...]) -> bool:
    return not _SHORT.isdisjoint(words) and all(w in _SHORT or w in _forms() for w in words)


def tokenize(text: str) -> list[Token]:
    return group_words(split_words(text))


def masked(tokens: Sequence[Token]) -> str:
    """Return a word for each token, with `NAME` for a name."""
    return " ".join("NAME" if token.name else token.text for token in tokens)


def plain_tokens(words: Sequence[str], known: frozenset[str] = frozenset()) -> list[Token]:
    """Return the tokens, with only those names that need no network to tell that they are."""

    def is_doubtful(before: Token, token: Token) -> bool:
        is_verb = token.name in _VERBS and not (token.is_plural or before.text in _ARTICLES)
        return is_verb or token.name in _SUBSTANCES

    pairs = pairwise(group_words(words, known))
    return [Token(t.name or "") if is_doubtful(before, t) else t for before, t in pairs]


def group_words(words: Sequence[str], known: frozenset[str] = frozenset()) -> list[Token]:
    """Return `TOPIC` and then the tokens. Of names that overlap, the first and longest wins.

    Args:
        words: In lower case.
        known: Other words than names. A slip for one of them is put right.
    """
    known |= _MENDED
    spelt, forms = [_mended(word, known) for word in words], _forms()
    tokens, start = [TOPIC], 0
    while start < len(words):
        token, end = Token(spelt[start] if spelt[start] in known else words[start]), start + 1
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
    forms = {plural(name): (name, name not in _ONE_IN_THE_PLURAL) for name in MEANINGS}
    forms |= {name: (name, False) for name in MEANINGS}
    return {form.replace(" ", ""): found for form, found in forms.items()} | forms


@cache
def _vocabulary(known: frozenset[str]) -> frozenset[str]:
    return known.union(*(form.split() for form in _forms()))


@cache
def _real_words() -> frozenset[str]:
    """Return the English words that are one slip from a name, and are not taken for it."""
    return frozenset(Path(__file__).with_name("real_words.txt").read_text().split())


@lru_cache(65_536)
def _mended(word: str, known: frozenset[str]) -> str:
    """Return the word, of a name or among `known`, that this is a slip for; else the word."""
    vocabulary = _vocabulary(known)
    if len(word) < _SHORTEST or word in vocabulary or word in _real_words():
        return word
    slips = []
    near = process.extract_iter(word, vocabulary, scorer=OSA.distance, score_cutoff=2)
    for meant, edits, _ in near:
        changed = sum(abs(word.count(each) - meant.count(each)) for each in {*word, *meant})
        if _is_slip(word, meant, edits, changed, is_name=meant not in known):
            slips.append((edits, changed, meant.endswith("s") != word.endswith("s"), meant))
    return min(slips)[-1] if slips else word


def _is_slip(typed: str, meant: str, edits: float, changed: int, is_name: bool) -> bool:
    """Return whether a near word is likelier to be meant than another, real one.

    `changed` counts letters added or dropped: 0 for a swap, 2 for a wrong one. A name is
    forgiven one more, since the real words near it are listed.
    """
    if len(meant) >= _SAFE_WORD:
        return edits == 1 or (is_name and len(meant) >= _LONG_WORD)
    most = is_name + (min(len(typed), len(meant)) > _SHORTEST) if typed[0] == meant[0] else 0
    return len(meant) >= _SHORTEST and edits == 1 and changed <= most
