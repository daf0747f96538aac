"""Sentences as tensors."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from elba_pl.goal_agent.reader.labels import (
    FACETS,
    ROLES,
    STATES,
    UNSAID_COUNTS,
    UNSAID_PLACES,
    Sentence,
)
from elba_pl.language.names import CLASSES
from elba_pl.language.tokens import TOPIC, Token
from elba_pl.learning.batches import IGNORED

CLASS_INDEX = {name: index for index, name in enumerate(CLASSES)}
_PADDING = Token("<end>")


class Messages(NamedTuple):
    """The network's input. A token that occurs twice is described once."""

    features: Tensor  # (features,): hashes, of one distinct token after another
    weights: Tensor  # (features,)
    offsets: Tensor  # (distinct,): where each token's features begin
    meanings: Tensor  # (distinct, classes): whether it may name each class
    is_thing: Tensor  # (distinct,): whether it is a name, or the topic
    is_number: Tensor  # (distinct,)
    tokens: Tensor  # (batch, length): indices of distinct tokens; 0 pads

    @classmethod
    def of(cls, messages: Sequence[Sequence[Token]]) -> "Messages":
        distinct, length = {_PADDING: 0}, max(map(len, messages))
        rows = [
            [distinct.setdefault(token, len(distinct)) for token in tokens]
            + [0] * (length - len(tokens))
            for tokens in messages
        ]
        hashes, weights, meanings, is_number = zip(*map(_described, distinct), strict=True)
        arrays = (
            np.concatenate(hashes),
            np.concatenate(weights),
            np.cumsum([0, *map(len, hashes[:-1])]),
            np.stack(meanings),
            np.array([bool(token.name) or token == TOPIC for token in distinct]),
            np.array(is_number),
            np.array(rows),
        )
        return cls(*map(torch.from_numpy, arrays))


@lru_cache(16_384)
def _described(token: Token) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """Return a token's hashed features, their weights, its meanings, and if it is a number."""
    text = f"<{token.text}>"
    triples = [text[at : at + 3] for at in range(len(text) - 2)]
    wholes = [f"word {token.text}", f"start {text[:5]}"]
    if token.name:
        wholes = ["a name", f"name {token.name}", f"class {token.meanings[0]}"]
        wholes += ["is plural"] * token.is_plural + ["is misspelt"] * token.is_misspelt
    if token.number:
        wholes += ["a number", f"number {min(token.number, 3)}"]
    hashes = np.array([zlib.crc32(each.encode()) for each in wholes + triples])
    spelling = (0.4 if token.name else 1.0) / len(triples) ** 0.5
    weights = np.array([0.6] * len(wholes) + [spelling] * len(triples), np.float32)
    meanings = np.zeros(len(CLASSES), bool)
    meanings[[CLASS_INDEX[name] for name in token.meanings]] = True
    return hashes, weights, meanings, token.number is not None


class SentenceBatch(NamedTuple):
    """Messages with their labels, any of which may be `IGNORED`."""

    messages: Messages
    facets: Tensor  # (batch, facets)
    marked: Tensor  # (marks, 2): the message and the position of each marked token
    choices: Tensor  # (marks, 6): role, meaning, place, count, and the shown class and place
    states: Tensor  # (marks, 2 * states): 0 or 1, as said and then as meant

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "SentenceBatch":
        facets, marked, choices, states = [], [], [], []
        for row, sentence in enumerate(sentences):
            facets.append([_index(sentence.facets.get(name), FACETS[name]) for name in FACETS])
            for at, mark in sentence.marks.items():
                marked.append((row, at))
                pointers = _index(mark.place, UNSAID_PLACES), _index(mark.number, UNSAID_COUNTS)
                meaning, *shown = (
                    CLASS_INDEX[name] if name else IGNORED
                    for name in (mark.meaning, mark.shown, mark.shown_place)
                )
                choices.append((_index(mark.role, ROLES), meaning, *pointers, *shown))
                unsure = mark.unsure if mark.role == "goal" else STATES
                said = {s: IGNORED if s in unsure else int(s in mark.states) for s in STATES}
                states.append([*said.values(), *(said | dict.fromkeys(mark.states, 1)).values()])
        labels = (torch.from_numpy(np.array(each)) for each in (facets, marked, choices, states))
        return cls(Messages.of([sentence.tokens for sentence in sentences]), *labels)


def _index(label: int | str | None, choices: Sequence[str]) -> int:
    """Return a label's place among the choices, after which come the tokens."""
    if label is None:
        return IGNORED
    return len(choices) + label if isinstance(label, int) else choices.index(label)
