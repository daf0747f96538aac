"""The learned half of the parser: a question's intent, and the part that each word plays in it.

It is a small LSTM on the pretrained encoder, run in NumPy so that answering needs no torch.
`training/commander/` trains it.
"""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import get_args

import numpy as np
from safetensors import safe_open

from elba_pl.contracts.goals import State
from elba_pl.language.encoder import token_vectors
from elba_pl.language.names import GROUPS, MEANINGS
from elba_pl.language.tokens import Token, group_words, split_words
from elba_pl.teach.objects import DISHES, FILLABLE, PICKUPABLE, RECEPTACLES, SLICEABLE

WEIGHTS = str(files("elba_pl") / "weights/commander/model.safetensors")
# `count` is of what is wanted, and `census` of what is there. `chat` asks nothing.
INTENTS = """unclear chat next done location direction appearance about fitting wanted seen count
census together""".split()
DENIED: dict[str, State] = {"dirty": "clean", "raw": "cooked", "whole": "sliced"}
TRAITS = (
    "the-clean the-dirty the-cooked the-empty the-full the-open at near left right other".split()
)
SUBJECT = ("obj", "it", "any", "piece", "count", "all", *TRAITS)
PREDICATE = (*get_args(State), *DENIED, "place", "with", "move", "skip")
_MINOR = ("", "need", "move")  # doubt among these seldom changes a question
TAGS = tuple(dict.fromkeys((*_MINOR, *SUBJECT, *PREDICATE, "still", "dish", "or", "and", "unread")))
SORTS = (SLICEABLE, FILLABLE, DISHES, PICKUPABLE, RECEPTACLES, GROUPS)  # all it knows of a name
_SURE_INTENT, _SURE_TAG = 0.7, 0.6  # the least probabilities on which it answers


class Vocabulary:
    """The words that the network knows. The first stands for any other."""

    def __init__(self, words: list[str]) -> None:
        self.words, self._rows = words, {word: at for at, word in enumerate(words)}
        self.known = frozenset(words[1:]).difference(MEANINGS, ["teh"])  # a slip, however common

    def tokens(self, text: str) -> list[Token]:
        """Return a start token and the words, with slips mended: `EggCracked`, thebowl, teh."""
        return group_words(split_words(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)), self.known)

    def of(self, token: Token) -> tuple[int, int]:
        """Return a token's row, and its sort: a word, a number, or some kind of name."""
        sorts = (at for at, sort in enumerate(SORTS) if token.broad_class in sort)
        sort = 2 + next(sorts, len(SORTS)) if token.name else int(bool(token.number))
        return self._rows.get(token.name or token.text, 0), sort


@lru_cache(4096)
def tagged(text: str) -> tuple[str, tuple[tuple[Token, str], ...]]:
    """Return a question's intent and its tagged tokens. What is in doubt is unclear, or unread."""
    weights, vocabulary = _model()
    tokens = vocabulary.tokens(text)
    words, sorts = np.array([vocabulary.of(each) for each in tokens]).T
    states = weights["words.weight"][words] + weights["sorts.weight"][sorts]
    states = np.hstack([states, _linear(token_vectors([tokens])[0], weights, "reduce")])
    for layer in ("l0", "l1"):
        backward = _lstm(states[::-1], weights, f"{layer}_reverse")[::-1]
        states = np.hstack([_lstm(states, weights, layer), backward])
    intents, tags = _chances(states.max(0), weights, "intent"), _chances(states, weights, "tag")
    is_sure = np.maximum(tags.max(1), tags[:, : len(_MINOR)].sum(1)) >= _SURE_TAG
    names = [
        TAGS[at] if sure else "unread" for at, sure in zip(tags.argmax(1), is_sure, strict=True)
    ]
    intent = INTENTS[intents.argmax()] if intents.max() >= _SURE_INTENT else "unclear"
    return intent, tuple(zip(tokens[1:], names[1:], strict=True))


@cache
def _model() -> tuple[dict[str, np.ndarray], Vocabulary]:
    with safe_open(WEIGHTS, "numpy") as file:
        weights = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        return weights, Vocabulary(file.metadata()["words"].split("\n"))


def _lstm(inputs: np.ndarray, weights: Mapping[str, np.ndarray], layer: str) -> np.ndarray:
    of = {key[5:].removesuffix(f"_{layer}"): each for key, each in weights.items()}  # after "lstm."
    state = cell = np.zeros(of["weight_hh"].shape[1], np.float32)
    states = []
    for given in inputs @ of["weight_ih"].T + of["bias_ih"] + of["bias_hh"]:
        gates = (given + of["weight_hh"] @ state).reshape(4, -1)
        enter, keep, _, show = (1 + np.tanh(gates / 2)) / 2  # the logistic function
        cell = keep * cell + enter * np.tanh(gates[2])
        states.append(state := show * np.tanh(cell))
    return np.array(states)


def _linear(inputs: np.ndarray, weights: Mapping[str, np.ndarray], layer: str) -> np.ndarray:
    return inputs @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]


def _chances(states: np.ndarray, weights: Mapping[str, np.ndarray], head: str) -> np.ndarray:
    logits = _linear(states, weights, head)
    return np.exp(logits - np.logaddexp.reduce(logits, -1, keepdims=True))
