"""The Actioner's words and actions."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from elba_pl.language.questions import LEXICON_WORDS
from elba_pl.teach.actions import ACTIONS, CHOICES, NAVIGATION, TEXT

PAD, UNKNOWN = range(2)
_SPECIAL = ("<<pad>>", "<<unk>>", "<<instr>>", "<<stop>>")

# In the order of E.T.'s table.
STEP_NAMES = (*ACTIONS[:9], NAVIGATION, *ACTIONS[9:], TEXT)
_STEP_IDS = {name: index for index, name in enumerate(STEP_NAMES)}
CHOICE_STEP_IDS = [_STEP_IDS[name] for name in CHOICES]


def step_id(name: str) -> int:
    """A few Drivers log progress checks; like speech, those change nothing."""
    return _STEP_IDS.get(name, _STEP_IDS[TEXT])


def tokenize(text: str) -> list[str]:
    """E.T.'s tokens: runs of letters, of digits or of symbols, and other characters singly."""
    tokens = []
    for kind, run in groupby(text.lower(), lambda c: unicodedata.category(c)[0].replace("M", "L")):
        characters = "".join(run)
        tokens += [characters] if kind in "LNS" else [c for c in characters if not c.isspace()]
    return tokens


def collect_words(utterances: Iterable[str]) -> list[str]:
    """Words said once are left out, so that `<<unk>>` is trained."""
    counts = Counter(token for text in utterances for token in tokenize(text))
    return [*_SPECIAL, *sorted({w for w, count in counts.items() if count > 1} | {*LEXICON_WORDS})]


class Vocabulary:
    def __init__(self, words: Sequence[str], pads_unknown: bool = False) -> None:
        self._ids = {word: index for index, word in enumerate(words)}
        self._unknown = PAD if pads_unknown else self._ids.get("<<unk>>")
        self.end_of_dialogue = self._ids["<<stop>>"]

    def encode(self, utterances: Iterable[str]) -> list[int]:
        """An unknown word is left out if it is not padded and the words have no `<<unk>>`."""
        tokens = (token for text in utterances for token in (*tokenize(text), "<<instr>>"))
        ids = (self._ids.get(token, self._unknown) for token in tokens)
        return [token_id for token_id in ids if token_id is not None]
