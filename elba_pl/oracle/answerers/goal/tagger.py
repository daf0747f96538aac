"""The learned half of the parser: a question's intent, each word's part, and what "it" means.

It is the pretrained encoder, fine-tuned, and run in NumPy so that answering needs no torch.
`training/commander/` trains it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from heapq import nlargest
from itertools import accumulate, chain
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from elba_pl.contracts.goals import State
from elba_pl.language import encoder
from elba_pl.language.encoder import END, POSITIONS, TYPES, Floats, Weights, pieces_of
from elba_pl.language.names import GROUPS
from elba_pl.language.tokens import Token, group_words, masked, split_words
from elba_pl.teach import objects
from elba_pl.teach.objects import DISHES, FILLABLE, PICKUPABLE, PIECE_OF, RECEPTACLES, SLICEABLE

Tagged = tuple[tuple[Token, str], ...]

WEIGHTS = Path(__file__).parents[3] / "weights" / "commander.npz"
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
_SORTS = (SLICEABLE, FILLABLE, DISHES, PICKUPABLE, RECEPTACLES, GROUPS)
TOKEN_TYPES = len(_SORTS) + 3  # a word, a number, or some sort of name
_BEAM, _POSSIBLE = 24, 0.05  # how many taggings it gives; the least chance of an intent or a tag
_SURE_REFERENT = 0.7


class Spelt(NamedTuple):
    """The network's input: word pieces, the type of each, and where each token's begin."""

    pieces: list[int]
    types: list[int]
    starts: list[int]

    @classmethod
    def of(cls, tokens: Sequence[Token]) -> "Spelt":
        words = [*map(pieces_of, (*tokens, END))]
        types = [_type(t) for t, word in zip((*tokens, END), words, strict=True) for _ in word]
        return cls([*chain(*words)], types, [0, *accumulate(map(len, words[:-2]))])


@lru_cache(16_384)
def _type(token: Token) -> int:
    sorts = (at for at, sort in enumerate(_SORTS) if token.broad_class in sort)
    return 2 + next(sorts, len(_SORTS)) if token.name else int(bool(token.number))


def tokens_of(text: str, known: frozenset[str]) -> list[Token]:
    """Return a start token and the words, with slips mended: `EggCracked`, thebowl, teh."""
    return group_words(split_words(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)), known)


def dialogue_tokens(lines: Iterable[str], known: frozenset[str]) -> list[Token]:
    """Return as much of a question and the lines before it, latest first, as the network reads."""
    tokens: list[Token] = []
    for line in lines:
        start, *words = tokens_of(line, known)
        tokens += [END if tokens else start, *words]
        if len(tokens) >= POSITIONS:
            break
    ends = accumulate(len(pieces_of(each)) for each in tokens)
    return [token for token, end in zip(tokens, ends, strict=True) if end < POSITIONS]


@lru_cache(4096)
def tagged(text: str) -> list[tuple[float, str, list[tuple[float, Tagged]]]]:
    """Return a question's possible intents, likeliest first, with probabilities and taggings."""
    states = _states(tokens := tokens_of(text, _model()[0]))
    chances = _chances(_linear(states.mean(0), "intent"))
    possible = (at for at in (-chances).argsort() if chances[at] >= _POSSIBLE)
    return [(float(chances[at]), INTENTS[at], _taggings(tokens, states, at)) for at in possible]


def _taggings(tokens: list[Token], states: Floats, intent: int) -> list[tuple[float, Tagged]]:
    """Return the likeliest taggings for an intent, which decides what words are idle."""
    mixed = np.maximum(_linear(states, "mix") + _model()[1]["intents.weight"][intent], 0)
    tags = _chances(_linear(mixed, "tag")).tolist()
    beam: list[tuple[float, Tagged]] = [(1.0, ())]
    for token, chances in zip(tokens[1:], tags[1:], strict=True):
        least = min(_POSSIBLE, max(chances))
        options = [(p, (token, tag)) for p, tag in zip(chances, TAGS, strict=True) if p >= least]
        longer = ((p * q, (*s, word)) for p, s in beam for q, word in options)
        beam = nlargest(_BEAM, longer, key=itemgetter(0))
    return beam


def referent(lines: Iterable[str], kinds: Collection[str] | None) -> str | None:
    """Return the class, among any `kinds`, that a question is about; None if that is in doubt.

    `lines` are the question and then the dialogue before it, latest first.
    """
    tokens = dialogue_tokens(lines, _model()[0])
    # The start token stands for none of them.
    names = ((at, token.broad_class) for at, token in enumerate(tokens) if token.broad_class)
    named = [0, *(at for at, name in names if not kinds or objects.is_among(name, kinds))]
    logits = _linear(_states(tokens)[named], "refer")[:, 0]
    chances = dict(zip(named, _chances(logits), strict=True))
    totals = defaultdict[str | None, float](float)
    for at, chance in chances.items():
        totals[tokens[at].broad_class] += chance
    name = max(totals, key=totals.__getitem__)
    if name is None or totals[name] < _SURE_REFERENT * (1 - totals[None]):
        return None
    at = max((each for each in named if tokens[each].broad_class == name), key=chances.__getitem__)
    before, after = masked(tokens[:at]), masked(tokens[at + 1 : at + 2])
    is_piece = before.endswith(("slice of", "slices of")) or after in ("slice", "slices")
    is_piece |= tokens[at].name == "toast"
    return PIECE_OF.get(name, name) if is_piece else name


@cache
def _model() -> tuple[frozenset[str], Weights]:
    """Return the words whose slips it mends, and its weights. The file has only the changes."""
    words, changes = encoder.read_weights(WEIGHTS)
    before = encoder.pretrained()[1]
    changed = {k: before[k] + v for k, v in changes.items() if k in before and k != TYPES}
    return frozenset(words), {**before, **changes, **changed}


def _states(tokens: Sequence[Token]) -> Floats:
    pieces, types, starts = Spelt.of(tokens)
    return encoder.layer_states(_model()[1], pieces, types, np.array([len(pieces)]))[-1][starts]


def _linear(inputs: Floats, layer: str) -> Floats:
    weights = _model()[1]
    return inputs @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]


def _chances(logits: Floats) -> Floats:
    chances: Floats = np.exp(logits - np.logaddexp.reduce(logits, -1, keepdims=True))
    return chances
