"""Checks that the network has accounted for a sentence's plain verbs and names.

It can be sure of a reading that leaves one out. What these checks find is reported as unread.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from elba_pl.contracts.goals import GoalEntry
from elba_pl.language.tokens import Token, masked
from elba_pl.teach.lexicon import SHUT_AWAY

_LISTED = re.compile(
    r"\b(?:put|place|move|take|bring|wash) (?:the |a )?(NAME) and (?:the |a )?(NAME)"
)
# The first verb's object is a goal or a place. But what is only fetched may be a tool.
_WANTED = re.compile(
    r"^\S+ (?!get|grab|take|find|fetch|pick|use|bring|locate|check|search|open)"
    r"\w+ (?:the|a|my) (NAME) (?:and|then|,)"
)
_IS_THERE = re.compile(
    r"(?:, (?:its|it is|theyre|they are)|NAME (?:thats|that is|that are|which is))"
    r" (?:(?!NAME|to |go|suppos|meant)\w+ ){1,5}(NAME)"
)
_FIRST_PRONOUN = re.compile(r"\S+ (before|after) you \w+ (it|them)\b")
_AS_WELL = re.compile(r"\band (?:the |my )?(NAME) (?:too|as well)\b")
_STEP = r"(?:,|and|then|but|before you|after you) (?:then |also |please |first )?"
_OBJECT = r"(?:it|them|the|its)\b(?: (?!and\b|then\b|before\b)\w+){0,2}"
_CHORES = {  # a later step of a sentence, by the states that would account for it
    ("closed",): "close",
    ("closed", "off"): "shut",
    ("clean",): "wash|rinse|scrub",
    ("sliced", "off"): "slice|chop|cut",
    ("cooked", "boiled"): "cook|heat|boil|fry",
    ("empty",): "empty",
    ("off",): "(?:turn|switch) off",
    (): "dry|peel|fold|cool|lock|flush|unplug|charge|stir|mash|season",
}


def passed_over(
    tokens: Sequence[Token], goals: Collection[int], places: Collection[int]
) -> set[int]:
    """Return the tokens that were plainly given the wrong part, so that their clauses are unread.

    Such are the knife in "put the knife and the egg", and the drawer in ", it's in the drawer".
    """
    words, used = masked(tokens), {*goals, *places}

    def at(found: re.Match[str], group: int = 1) -> int:
        return words.count(" ", 0, found.start(group))

    missed = {at(each) for each in _LISTED.finditer(words) if at(each, 2) in goals} - used
    missed |= {at(each) for each in _WANTED.finditer(words) if goals} - used
    missed |= {at(each) for each in _IS_THERE.finditer(words)} & {*places}
    if 0 not in goals and (pronoun := _FIRST_PRONOUN.match(words)):
        missed.add(at(pronoun, 2))
    return missed


def left_out(
    tokens: Sequence[Token], goals: Collection[int], entries: Collection[GoalEntry]
) -> Iterator[str]:
    """Yield the words of each further step that the entries lack: "and close the lid"."""
    words, states = masked(tokens), {state for each in entries for state in each.states}
    if any(each.place in SHUT_AWAY for each in entries):  # the agent shuts what it opens
        states.add("closed")
    found = [e for e in _AS_WELL.finditer(words) if words.count(" ", 0, e.start(1)) not in goals]
    for accounting, verbs in _CHORES.items():
        if states.isdisjoint(accounting):
            found += re.finditer(rf"{_STEP}(?P<step>(?:{verbs}) {_OBJECT})", words)
    for each in found:
        start, end = (words.count(" ", 0, at) for at in each.span(each.lastgroup or 0))
        yield " ".join(token.text for token in tokens[start : end + 1])
