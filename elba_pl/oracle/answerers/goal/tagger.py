"""The learned half of the parser: a question's intent, and the part that each word plays in it.

It is a few small LSTMs on the pretrained encoder, run in NumPy so that answering needs no torch.
It is unsure where they differ. `training/commander/` trains it.
"""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from heapq import nlargest
from importlib.resources import files
from operator import itemgetter
from typing import get_args

import numpy as np
from safetensors import safe_open

from elba_pl.contracts.goals import State
from elba_pl.language.encoder import token_vectors
from elba_pl.language.names import GROUPS, MEANINGS
from elba_pl.language.tokens import Token, group_words, split_words
from elba_pl.teach.objects import DISHES, FILLABLE, PICKUPABLE, RECEPTACLES, SLICEABLE

Weights = Mapping[str, np.ndarray]
Tagged = tuple[tuple[Token, str], ...]

WEIGHTS = str(files("elba_pl") / "weights/commander/model.safetensors")
# `count` is of what is wanted, and `census` of what is there. `chat` asks nothing.
INTENTS = """unclear chat next done location direction appearance about fitting wanted seen count
census together how""".split()
DENIED: dict[str, State] = {"dirty": "clean", "raw": "cooked", "whole": "sliced"}
TRAITS = (
    "the-clean the-dirty the-cooked the-empty the-full the-open at near left right other".split()
)
SUBJECT = ("obj", "it", "any", "piece", "count", "all", *TRAITS)
PREDICATE = (*get_args(State), *DENIED, "place", "with", "move", "skip")
_OTHERS = ("still", "dish", "or", "and", "unread", "more")  # `more` begins a second question
TAGS = tuple(dict.fromkeys(("", "need", "move", *SUBJECT, *PREDICATE, *_OTHERS)))
SORTS = (SLICEABLE, FILLABLE, DISHES, PICKUPABLE, RECEPTACLES, GROUPS)  # all it knows of a name
_BEAM, _POSSIBLE = 24, 0.05  # how many taggings it gives; the least probability of a tag in one
# Two intents may both be answers to a question, so their rivalry matters less than `unclear`.
_SURE_INTENT, _MOST_UNCLEAR = 0.5, 0.25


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
def tagged(text: str) -> tuple[str, list[tuple[float, Tagged]]]:
    """Return a question's intent, and its likeliest taggings with their probabilities."""
    members, vocabulary = _model()
    tokens = vocabulary.tokens(text)
    given = *np.array([vocabulary.of(each) for each in tokens]).T, token_vectors([tokens])[0]
    read = [(_states(weights, *given), weights) for weights in members]
    intents = np.mean([_chances(states.max(0), weights, "intent") for states, weights in read], 0)
    is_sure = intents.max() >= _SURE_INTENT and intents[0] <= _MOST_UNCLEAR
    intent = int(intents.argmax())
    beam: list[tuple[float, Tagged]] = [(1.0, ())]
    tags = np.mean([_tags(states, weights, intent) for states, weights in read], 0)
    for token, chances in zip(tokens[1:], tags[1:].tolist(), strict=True):
        least = min(_POSSIBLE, max(chances))
        options = [(p, (token, tag)) for p, tag in zip(chances, TAGS, strict=True) if p >= least]
        beam = nlargest(
            _BEAM, ((p * q, (*s, word)) for p, s in beam for q, word in options), key=itemgetter(0)
        )
    return INTENTS[intent] if is_sure else "unclear", beam


@cache
def _model() -> tuple[list[Weights], Vocabulary]:
    members: dict[str, dict[str, np.ndarray]] = {}
    with safe_open(WEIGHTS, "numpy") as file:
        for key in file.keys():  # noqa: SIM118
            member, _, name = key.partition(".")
            members.setdefault(member, {})[name] = file.get_tensor(key).astype(np.float32)
        return [*members.values()], Vocabulary(file.metadata()["words"].split("\n"))


def _states(
    weights: Weights, words: np.ndarray, sorts: np.ndarray, vectors: np.ndarray
) -> np.ndarray:
    states = weights["words.weight"][words] + weights["sorts.weight"][sorts]
    states = np.hstack([states, _linear(vectors, weights, "reduce")])
    for layer in ("l0", "l1"):
        backward = _lstm(states[::-1], weights, f"{layer}_reverse")[::-1]
        states = np.hstack([_lstm(states, weights, layer), backward])
    return states


def _tags(states: np.ndarray, weights: Weights, intent: int) -> np.ndarray:
    """The intent decides which words matter: "in the sink" is idle in some questions."""
    mixed = _linear(states, weights, "mix") + weights["intents.weight"][intent]
    return _chances(np.maximum(mixed, 0), weights, "tag")


def _lstm(inputs: np.ndarray, weights: Weights, layer: str) -> np.ndarray:
    of = {key[5:].removesuffix(f"_{layer}"): each for key, each in weights.items()}  # after "lstm."
    state = cell = np.zeros(of["weight_hh"].shape[1], np.float32)
    states = []
    for given in inputs @ of["weight_ih"].T + of["bias_ih"] + of["bias_hh"]:
        gates = (given + of["weight_hh"] @ state).reshape(4, -1)
        enter, keep, _, show = (1 + np.tanh(gates / 2)) / 2  # the logistic function
        cell = keep * cell + enter * np.tanh(gates[2])
        states.append(state := show * np.tanh(cell))
    return np.array(states)


def _linear(inputs: np.ndarray, weights: Weights, layer: str) -> np.ndarray:
    return inputs @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]


def _chances(states: np.ndarray, weights: Weights, head: str) -> np.ndarray:
    logits = _linear(states, weights, head)
    return np.exp(logits - np.logaddexp.reduce(logits, -1, keepdims=True))
