"""Slips of the fingers, and words that mean nothing."""

from random import Random
from string import ascii_lowercase

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_VOWELS = "aeiou"
_ONSETS = "b br c ch cl d f fl g gr h j k l m n p pl qu r s sh sp st t th tr v w z".split()
_ENDINGS = ["", "", "", *"s n r t ng ly ed er ck ll nd st tion".split()]


def with_typo(word: str, rng: Random) -> str:
    """Swap, drop, double or mistype one letter. Words of one or two letters are spared."""
    if len(word) < 3 or not word.isalpha():
        return word
    at, slip = rng.randrange(1, len(word)), rng.randrange(4 if len(word) > 3 else 2)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    if slip == 0:
        return before[:-1] + letter + before[-1] + after
    if slip == 1:
        return before + letter + rng.choice((letter, _beside(letter, rng))) + after
    if slip == 2:
        return before + after
    return before + (rng.choice(_VOWELS) if letter in _VOWELS else _beside(letter, rng)) + after


def _beside(letter: str, rng: Random) -> str:
    row = next(row for row in _ROWS if letter in row)
    at = row.index(letter)
    return rng.choice(row[max(0, at - 1) : at] + row[at + 1 : at + 2])


def made_up_word(rng: Random) -> str:
    """Return a word that could be English, or less often a run of keys."""
    if rng.random() < 0.25:
        keys = rng.choice((*_ROWS, ascii_lowercase))
        return "".join(rng.choices(keys, k=rng.randint(2, 9)))
    syllables = [rng.choice(_ONSETS) + rng.choice(_VOWELS) for _ in range(rng.randint(1, 3))]
    return "".join(syllables) + rng.choice(_ENDINGS)
