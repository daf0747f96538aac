"""Checks that the network has accounted for a sentence's plain verbs and places.

It can be sure of a reading that leaves one out. What these checks find is reported as unread.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from elba_pl.contracts.goals import GoalEntry
from elba_pl.language.tokens import Token, masked
from elba_pl.teach.lexicon import SHUT_AWAY

_IS_THERE = re.compile(
    r"(?:, (?:its|it is|theyre|they are)|NAME (?:thats|that is|that are|which is))"
    r" (?:(?!NAME|to |go|suppos|meant)\w+ ){1,5}(NAME)"
)
_FROM = re.compile(r"NAME (?:off|off of|from|out of) (?:the|my) (NAME)")
_THE_OTHER = re.compile(r"and (?P<step>(?:put |leave )?the other (?:one )?(?:in|on) the NAME)")
_STEP = r"(?:^\S+|,|and|then|but|before you|after you) (?:then |also |please |first )?"
_OBJECT = r"(?:it|them|the|its)\b(?: (?!and\b|then\b|before\b)\w+){0,2}"
_TURN_OFF = re.compile(rf"{_STEP}(?P<step>(?:turn|switch) the \w+ off)")
_CHORES = {  # a step of a sentence, by the states that would account for it
    ("closed",): "close",
    ("closed", "off"): "shut",
    ("clean",): "wash|rinse|scrub",
    ("sliced", "off"): "slice|chop|cut",
    ("cooked", "boiled"): "cook|heat|boil|fry",
    ("empty",): "empty|dump",
    ("off",): "(?:turn|switch) off",
    (): "dry|peel|fold|cool|lock|flush|unplug|charge|stir|mash|season",
}


def misplaced(tokens: Sequence[Token], places: Collection[int]) -> set[int]:
    """Return the places that plainly say where a thing is now: "it's in the drawer"."""
    words = masked(tokens)
    found = (*_IS_THERE.finditer(words), *_FROM.finditer(words))
    return {words.count(" ", 0, each.start(1)) for each in found} & {*places}


def left_out(tokens: Sequence[Token], entries: Collection[GoalEntry]) -> Iterator[str]:
    """Yield the words of each further step that the entries lack: "and close the lid"."""
    words, states = masked(tokens), {state for each in entries for state in each.states}
    if any(each.place in SHUT_AWAY for each in entries):  # the agent shuts what it opens
        states.add("closed")
    found = [*_THE_OTHER.finditer(words)] * (len(entries) == 1)
    found += _TURN_OFF.finditer(words) if "off" not in states else ()
    for accounting, verbs in _CHORES.items():
        if states.isdisjoint(accounting):
            found += re.finditer(rf"{_STEP}(?P<step>(?:{verbs}) {_OBJECT})", words)
    is_moved = any(each.place for each in entries)  # "dump it in the sink", "lock it in the safe"
    for each in (each for each in found if each.start() or not is_moved):
        start, end = (words.count(" ", 0, at) for at in each.span("step"))
        yield " ".join(token.text for token in tokens[start : end + 1])
