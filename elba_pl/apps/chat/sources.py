"""Where a message says in passing that its objects are: "take the mug and the pen off the bed"."""

import re
from collections.abc import Sequence

from elba_pl.contracts.goals import SentenceReading
from elba_pl.goal_agent.reader.decoding import TOOLS
from elba_pl.language.tokens import masked, tokenize
from elba_pl.teach.objects import RECEPTACLES

_AT = re.compile(
    r"((?:NAME and (?:the |a |my )?)*NAME|\bone) (?:(?!NAME|and |then |turn |switch )\w+ ){0,4}"
    r"(?:in|on|off|from|out of|inside)(?: (?!NAME|and)\w+){0,3}$"
)
_OUT_OF_IT = re.compile(r"\b(out of|from|off) it\b|\b(take|get) (\w+ ){1,3}out\b(?! of)")
_THROWN_AWAY = re.compile(r"\bthrew (away (\w+ ){0,2}NAME|(\w+ ){0,4}NAME (away|out))")
_NOT_THOSE = re.compile(r"\b(not|keep|leave|touch|than|of) (the (\w+ )?ones?|those)\b")


def sources_in(text: str, readings: Sequence[SentenceReading]) -> dict[str, str]:
    """Return the receptacle that each object is said to be at, if that has no other part."""
    tokens = tokenize(text)
    words, entries = masked(tokens), [entry for each in readings for entry in each.goal]
    objects = [each.object for each in entries]
    taken = {each.place for each in entries} | {spot for e in readings for _, spot in e.spots}
    taken |= {tool for each in entries for state in each.states for tool in TOOLS.get(state, ())}
    found = dict.fromkeys(objects[:1], "GarbageCan") if _THROWN_AWAY.search(words) else {}
    if len(entries) > 1 and not entries[-2].place and _OUT_OF_IT.search(words):
        found[objects[-1]] = objects[-2]
    for at, token in enumerate(() if _NOT_THOSE.search(words) else tokens):
        said = token.name and taken.isdisjoint(token.meanings) and _AT.search(masked(tokens[:at]))
        if said:
            first, last = (words.count(" ", 0, index) for index in said.span(1))
            named = {name for each in tokens[first : last + 1] for name in each.meanings}
            found |= dict.fromkeys(named & {*objects} if named else objects[:1], token.meanings[0])
    return {name: place for name, place in found.items() if place in RECEPTACLES - {name}}
