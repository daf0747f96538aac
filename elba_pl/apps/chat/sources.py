"""Where a message says in passing that its objects are: "take the mug and the pen off the bed"."""

import re
from collections.abc import Sequence

from elba_pl.contracts.goals import SentenceReading
from elba_pl.goal_agent.reader.decoding import TOOLS
from elba_pl.language.tokens import masked, tokenize
from elba_pl.teach.objects import RECEPTACLES

_AT = re.compile(
    r"(?<!turn )(?<!switch )(?<!shut )\b(in|on|off|from|out of|inside)( (?!NAME|and)\w+){0,3}$"
)
_OUT_OF_IT = re.compile(r"\b(out of|from|off) it\b|\b(take|get) (\w+ ){1,3}out\b(?! of)")
_THROWN_AWAY = re.compile(r"\b(threw|thrown)( \w+){0,4} (away|out)\b")
_NOT_THOSE = re.compile(r"\b(not|keep|leave|touch|than|of) (the (\w+ )?ones?|those)\b")
_OF_THE_SPEAKER = re.compile(r"\b(im|i am|ill be|we are)( \w+)? (in|on)\b")


def sources_in(text: str, readings: Sequence[SentenceReading]) -> tuple[str, ...]:
    """Return the receptacles that something is said to be at, and that have no other part."""
    tokens = tokenize(text)
    words, entries = masked(tokens), [entry for each in readings for entry in each.goal]
    if _NOT_THOSE.search(words) or _OF_THE_SPEAKER.search(words):
        return ()
    taken = {name for each in readings for name in each.avoid} | {e.place for e in entries}
    taken |= {spot for each in readings for _, spot in each.spots}
    places = (which for each in readings for which in each.which if which.object in taken)
    taken |= {name for which in places for name in (which.container, which.near)}
    taken |= {tool for each in entries for state in each.states for tool in TOOLS.get(state, ())}
    found = [
        token.meanings[0]
        for at, token in enumerate(tokens)
        if token.name and taken.isdisjoint(token.meanings) and _AT.search(masked(tokens[:at]))
    ]
    if _OUT_OF_IT.search(words):
        found += [each.object for each in entries[:-1]]
    found += ["GarbageCan"] * bool(_THROWN_AWAY.search(words))
    return tuple(dict.fromkeys(filter(RECEPTACLES.__contains__, found)))
