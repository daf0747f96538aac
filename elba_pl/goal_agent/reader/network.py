"""The reader's network, with what it takes and what it says of a message."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from elba_pl.contracts.goals import State
from elba_pl.contracts.questions import Bearing
from elba_pl.goal_agent.config import ReaderModelConfig
from elba_pl.language.encoder import WIDTH, token_vectors
from elba_pl.language.names import CLASSES
from elba_pl.language.tokens import TOPIC, Token
from elba_pl.learning.batches import IGNORED

STATES: tuple[State, ...] = get_args(State)
# The choices for the message as a whole. The first of each is the usual one.
FACETS: dict[str, tuple[str, ...]] = {
    # A `choice` is only a name or a number. An `aside`, such as "hello", bears on nothing.
    "kind": tuple(
        "instruction place yes no done stop absent unclear choice thanks unknown aside".split()
    ),
    "side": ("none", *get_args(Bearing)),
    "verdict": ("none", "yes", "no"),
    "other": ("no", "yes"),
    "last": ("no", "yes"),
    "whole": ("none", "salad", "sandwich", "everything"),  # what stands for several objects
}
_CHOICES = [choice for choices in FACETS.values() for choice in choices]
_PRETRAINED_ONLY = ("thanks", "unknown", "aside")  # as are `whole` and the flags
# What is true or false of each word: it bears on the meaning and is not followed, it begins a
# clause, or it names a goal that is put off.
FLAGS = ("unread", "begins", "later")
# `word` is no object or number after all. `named` is one with no other role, such as a tool.
Role = Literal["word", "named", "goal", "avoid", "container", "near"]
ROLES: tuple[Role, ...] = get_args(Role)
# A goal's place and its count are each a token of the message, or else one of these.
# `somewhere` is a place that is wanted but not named: "put it away", "next to the book".
UNSAID_PLACES = ("nowhere", "somewhere", "GarbageCan", "Fridge", "CounterTop", "Cabinet")
UNSAID_COUNTS = ("one", "several", "all")


@dataclass(slots=True)
class Mark:
    """The labels of one token. Whatever is None is unknown, and is not trained on.

    Attributes:
        meaning: The object class.
        states: Those that a goal is to reach.
        unsure: The states of which it is unknown whether the words say them.
        place: A token's index, or one of `UNSAID_PLACES`.
        number: A token's index, or one of `UNSAID_COUNTS`.
        shown: The class that a demonstration had for this name, whatever the words say.
        shown_place: Likewise, the class in or on which it ended.
    """

    role: Role | None = None
    meaning: str | None = None
    states: tuple[str, ...] = ()
    unsure: tuple[str, ...] = ()
    place: int | str | None = None
    number: int | str | None = None
    shown: str | None = None
    shown_place: str | None = None


@dataclass(slots=True)
class Sentence:
    """A labelled message.

    Attributes:
        facets: The known ones of `FACETS`.
        marks: By the index of the token.
        flags: For the known ones of `FLAGS`, the tokens that have it.
        vectors: The pretrained encoder's, kept once they are computed.
    """

    tokens: list[Token]
    facets: dict[str, str] = field(default_factory=dict)
    marks: dict[int, Mark] = field(default_factory=dict)
    flags: dict[str, set[int]] = field(default_factory=dict)
    vectors: Tensor | None = field(default=None, compare=False)


def plain_facets(kind: str) -> dict[str, str]:
    """Return the facets of a message of this kind that says nothing else."""
    return {name: choices[0] for name, choices in FACETS.items()} | {"kind": kind}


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
    vectors: Tensor  # (batch, length, WIDTH)

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Messages":
        messages = [each.tokens for each in sentences]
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
        return cls._make([*map(torch.from_numpy, arrays), _vectors(sentences)])


def _vectors(sentences: Sequence[Sentence]) -> Tensor:
    if new := [each for each in sentences if each.vectors is None]:
        for sentence, vectors in zip(new, token_vectors([s.tokens for s in new]), strict=True):
            sentence.vectors = torch.from_numpy(vectors).half()
    kept = [each.vectors for each in sentences if each.vectors is not None]
    return nn.utils.rnn.pad_sequence(kept, batch_first=True)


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
    flags: Tensor  # (batch, length, flags): 0 or 1

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "SentenceBatch":
        facets, marked, choices, states = [], [], [], []
        messages = Messages.of(sentences)
        flags = np.full((*messages.tokens.shape, len(FLAGS)), IGNORED)
        for row, sentence in enumerate(sentences):
            for name, having in sentence.flags.items():
                flags[row, : len(sentence.tokens), FLAGS.index(name)] = 0
                flags[row, [*having], FLAGS.index(name)] = 1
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
        labels = (facets, marked, choices, states, flags)
        return cls(messages, *(torch.from_numpy(np.array(each)) for each in labels))


def _index(label: int | str | None, choices: Sequence[str]) -> int:
    """Return a label's place among the choices, after which come the tokens."""
    if label is None:
        return IGNORED
    return len(choices) + label if isinstance(label, int) else choices.index(label)


_NEVER = -1e4  # as a logit; finite in every precision
_KEY = 32  # width of the queries and keys by which a goal points at its place and its count
_UNSPELT = 0.15  # the share of words that training shows only through the pretrained encoder
_MARK_SIZES = [
    len(ROLES), len(CLASSES), len(STATES), len(UNSAID_PLACES), len(UNSAID_COUNTS), _KEY, _KEY,
]  # fmt: skip
_GUESS_SIZES = [len(CLASSES), len(CLASSES), len(STATES)]


class Logits(NamedTuple):
    """What the words say, and as `usual_*` what people who wrote such words meant."""

    facets: tuple[Tensor, ...]  # each (batch, choices)
    roles: Tensor  # (marks, roles)
    meanings: Tensor  # (marks, classes)
    places: Tensor  # (marks, unsaid places + length)
    counts: Tensor  # (marks, unsaid counts + length)
    states: Tensor  # (marks, states)
    usual_meanings: Tensor  # (marks, classes)
    usual_places: Tensor  # (marks, classes)
    usual_states: Tensor  # (marks, states)
    flags: Tensor  # (batch, length, flags)


class ReaderNetwork(nn.Module):
    """An ensemble's first member, which holds the others."""

    def __init__(self, config: ReaderModelConfig) -> None:
        super().__init__()
        width = 2 * config.width
        self.embedding = nn.EmbeddingBag(config.buckets, config.embedding, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.2)
        self.dropout = nn.Dropout(config.dropout)
        self.reduce = nn.Linear(WIDTH, config.pretrained) if config.pretrained else None
        self.flags = nn.Linear(width, len(FLAGS)) if config.pretrained else None
        inputs = config.embedding + config.pretrained
        self.lstm = nn.LSTM(inputs, config.width, 2, batch_first=True, bidirectional=True)
        last = len(_CHOICES) - (0 if config.pretrained else len(FACETS["whole"]))
        unknown = () if config.pretrained else _PRETRAINED_ONLY
        self._choices = [at for at in range(last) if _CHOICES[at] not in unknown]
        self.facets = nn.Linear(width, len(self._choices))
        self.marks = nn.Sequential(
            nn.Linear(width, config.width + _KEY),
            nn.GELU(),
            nn.Linear(config.width + _KEY, sum(_MARK_SIZES)),
        )
        self.keys = nn.Linear(width, _KEY)
        self.guesses = nn.Linear(width, sum(_GUESS_SIZES))
        alone = replace(config, members=1)
        self.others = nn.ModuleList(ReaderNetwork(alone) for _ in range(config.members - 1))

    def consensus(self, messages: Messages, marked: Tensor) -> Logits:
        """Return the logits of the members' mean probabilities."""
        said = [member(messages, marked) for member in (self, *self.others)]

        def mixed(name: str, heads: Sequence[Tensor]) -> Tensor:
            logits = torch.stack([*heads]).float()
            if name in ("states", "usual_states", "flags"):
                return logsigmoid(logits).logsumexp(0) - logsigmoid(-logits).logsumexp(0)
            return logits.log_softmax(2).logsumexp(0)

        facets, *heads = zip(*said, strict=True)
        return Logits(
            tuple(mixed("facets", each) for each in zip(*facets, strict=True)),
            *map(mixed, Logits._fields[1:], heads),
        )

    def forward(self, messages: Messages, marked: Tensor) -> Logits:
        """Read messages, by this member alone.

        Args:
            messages: The input. The LSTM reads padding too, so they should be alike in length.
            marked: (marks, 2), the message and the position of each token to be labelled.
        """
        features = messages.features % self.embedding.num_embeddings
        weights = messages.weights.to(self.embedding.weight.dtype)
        distinct = self.embedding(features, messages.offsets, weights)
        words = nn.functional.embedding(messages.tokens, distinct)
        if self.reduce:
            shown = nn.functional.dropout(torch.ones_like(words[..., :1]), _UNSPELT, self.training)
            words = torch.cat([words * shown, self.reduce(messages.vectors.to(words.dtype))], 2)
        hidden = self.lstm(self.dropout(words))[0]
        pooled = hidden.masked_fill((messages.tokens == 0)[..., None], -1).max(1).values
        known = self.facets(self.dropout(pooled))
        facets = known.new_full((len(known), len(_CHOICES)), _NEVER)
        facets[:, self._choices] = known
        never = hidden.new_full((*messages.tokens.shape, len(FLAGS)), _NEVER)

        rows, positions = marked.T
        own = self.dropout(hidden[rows, positions])
        heads = self.marks(own).split(_MARK_SIZES, 1)
        roles, meanings, states, places, counts, place_query, count_query = heads
        usual_meanings, usual_places, usual_states = self.guesses(own).split(_GUESS_SIZES, 1)
        is_no_meaning = ~messages.meanings[messages.tokens[rows, positions]]
        tokens, keys = messages.tokens[rows], self.keys(hidden)[rows]
        is_another = torch.arange(tokens.shape[1], device=tokens.device) != positions[:, None]

        def pointer(unsaid: Tensor, query: Tensor, allowed: Tensor) -> Tensor:
            scores = (keys * query[:, None]).sum(2).masked_fill(~allowed, _NEVER)
            return torch.cat([unsaid, scores], 1)

        return Logits(
            facets.split([*map(len, FACETS.values())], 1),
            roles,
            meanings.masked_fill(is_no_meaning, _NEVER),
            pointer(places, place_query, messages.is_thing[tokens] & is_another),
            pointer(counts, count_query, messages.is_number[tokens]),
            states,
            usual_meanings.masked_fill(is_no_meaning, _NEVER),
            usual_places,
            usual_states,
            self.flags(hidden) if self.flags else never,
        )
