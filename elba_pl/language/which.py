"""Reads the words around a name that tell which one is meant: "the dirty plate by the sink"."""

import re
from collections.abc import Collection, Sequence

from elba_pl.contracts.goals import Which
from elba_pl.language.names import noun, spoken_names
from elba_pl.language.tokens import Token, masked
from elba_pl.teach.lexicon import preposition
from elba_pl.teach.objects import PICKUPABLE

LOOKS = """red orange yellow green blue purple pink brown black white grey gray gold silver big
large small little""".split()
_WORDS = {
    "dirty": "filthy used unwashed mucky greasy grubby", "clean": "", "empty": "", "full": "filled",
    "open": "", "closed": "", "left": "leftmost", "right": "rightmost", "upper": "top highest",
    "lower": "bottom lowest", "nearest": "closest", "farthest": "furthest",
}  # fmt: skip
TRAITS = {
    word: trait
    for trait, others in (_WORDS | dict.fromkeys(LOOKS, "")).items()
    for word in (trait, *others.split())
}
_VERBS = ("clean", "empty", "open")  # they describe only after an article
_ARTICLES = ("the", "a", "an", "that", "this", "my", "your", "other", "any", "all")
_THAT = r"(?:(?:that |which )?(?:i|you|we|someone) (?:left|put|dropped)|that|which|thats)\b"
_ITS = rf"(?:{_THAT}(?: is| are| s)? )?(?:sitting |lying |out |over )?"
_THE = (
    r"(?:(?:the|a|an|my|your|that|this|one of the) )?"
    r"(?:(?!NAME|and |then |to |in |on |it )\w+ ){0,2}NAME"
)
_NOT_THE_ONE = re.compile(r"\b(?:not|keep|leave|rather than|instead of) the (?:\w+ )?ones?\b")
_IN = re.compile(rf"{_ITS}(?:in|on|inside|on top of|from|off|out of|off of|from inside) {_THE}")
_BY = re.compile(
    rf"{_ITS}(?:by|near|beside|next to|close to|closest to|nearest|behind|in front of|above|under"
    rf"|below|where|(?:(?:on|to) (?:the )?)?(?:left|right)(?: side)? (?:of|to)) {_THE}"
)
_SIDE = re.compile(
    rf"{_ITS}(?:on|to|at) (?:the |your )?(?:far )?(left|right)\b(?!( side)? of| NAME)"
)


def described(tokens: Sequence[Token], at: int, name: str, taken: Collection[int] = ()) -> Which:
    """Return what the words around a token say of it.

    Args:
        tokens: Of a sentence.
        at: The index of the name, or of "one".
        name: Its class.
        taken: Names that have another part to play, as the sink in "put the mug in the sink".
    """
    start = at
    while start and tokens[start - 1].text in TRAITS:
        start -= 1
    start += tokens[start].text in _VERBS and tokens[start - 1].text not in _ARTICLES
    traits = [TRAITS[token.text] for token in tokens[start:at]]
    if side := _SIDE.match(masked(tokens[at + 1 :])):
        traits.append(side[1])
    holder = None if side else _name_after(_IN, tokens, at, taken)
    near = landmark(tokens, holder or at, taken)
    container, beside = (tokens[each].broad_class if each else None for each in (holder, near))
    return Which(
        name, tuple(traits), container, beside, None if holder else _unlike(tokens, at, name)
    )


def _unlike(tokens: Sequence[Token], at: int, name: str) -> Which | None:
    """Return the "not the one …" that is about a name.

    One that lies somewhere, or is dirty or clean, is a loose object. Any other is of the name
    just before it.
    """
    if not (found := _NOT_THE_ONE.search(rest := masked(tokens[at + 1 :]))):
        return None
    other = described(tokens, at + len(rest[: found.end()].split()), name)
    is_loose = other.container or {"dirty", "clean"} & {*other.traits}
    is_meant = name in PICKUPABLE if is_loose else "NAME" not in rest[: found.start()]
    return other if is_meant and other != Which(name) else None


def which_text(which: Which) -> str:
    """Such as `dirty plate that is on the chair`."""
    parts = [(which.container, preposition(which.container or "")), (which.near, "by")]
    where = [f"{word} the {spoken_names(name)[0]}" for name, word in parts if name]
    phrase = " ".join(where)
    text = " ".join([*which.traits, noun(which.object)]) + (phrase and f" that is {phrase}")
    return f"{text} (not the {which_text(which.unlike)})" if which.unlike else text


def landmark(tokens: Sequence[Token], at: int, taken: Collection[int] = ()) -> int | None:
    """Return the index of the name in a "by the toaster" that follows a token."""
    return _name_after(_BY, tokens, at, taken)


def _name_after(
    phrase: re.Pattern[str], tokens: Sequence[Token], at: int, taken: Collection[int]
) -> int | None:
    found = phrase.match(masked(tokens[at + 1 :]))
    index = at + len(found[0].split()) if found else None
    return index if found and (index not in taken or re.match(_THAT, found[0])) else None
