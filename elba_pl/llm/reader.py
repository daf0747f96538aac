"""`--reader llm`: a language model turns people's English into readings."""

import re
from collections.abc import Sequence
from typing import get_args

import msgspec

from elba_pl.contracts.goals import Reader, SentenceKind, SentenceReading, State
from elba_pl.language.names import CLASSES
from elba_pl.llm.client import LLMClient

_RULES = f"""Read a message to a household robot. Reply with one JSON object and nothing else.
"kind": one of {", ".join(get_args(SentenceKind))}.
"thanks" is praise or acknowledgement, and "unknown" is "I don't know" or "up to you".
"goal": for an instruction, the end state of each object: "object", "count" (a number or "all"),
"in" (where it must be, or null) and "states" (from {", ".join(get_args(State))}).
"avoid": objects to leave alone. "named": every object that the message names.
"place": for a place, "side" (left, right, front or behind), "container" and "near", or null each.
"verdict": "yes" or "no", if it says so. "number": a number that it gives.
"is_last": true if it says that nothing more is wanted. "is_choice": true if it is only a name or a
number. "option": 1 for "the first one". "unread": each clause that you cannot put in these terms,
of which "goal" must have nothing. Leave out what does not apply.
Objects are spelt exactly so: {", ".join(CLASSES)}.
Message: No, rinse both cups and leave them on the shelf.
{{"kind": "instruction", "verdict": "no", "named": ["Cup", "Shelf"], \
"goal": [{{"object": "Cup", "count": 2, "in": "Shelf", "states": ["clean"]}}]}}"""


class LLMReader(Reader):
    """Reads all the texts at once. A reply that is no reading is counted, and reads as unclear."""

    def __init__(self, client: LLMClient) -> None:
        self._client = client

    def read(
        self, texts: Sequence[str], topics: Sequence[str | None] = ()
    ) -> list[SentenceReading]:
        replies = []
        for text, topic in zip(texts, topics or [None] * len(texts), strict=True):
            prompt = f"{f'The word it means the {topic}. ' if topic else ''}Message: {text}"
            messages = [{"role": "system", "content": _RULES}, {"role": "user", "content": prompt}]
            replies.append(self._client.submit(messages))
        return [self._reading(reply.result()) for reply in replies]

    def _reading(self, reply: str) -> SentenceReading:
        if reading := _parsed(reply):
            return reading
        self._client.note_unparsed(reply)
        return SentenceReading("unclear")


def _parsed(reply: str) -> SentenceReading | None:
    """Return the reading that a reply spells, if it names only known classes and true counts."""
    unfenced = re.sub(r"^```(?:json)?|```$", "", reply.strip())
    try:
        reading = msgspec.json.decode(unfenced, type=SentenceReading)
    except (msgspec.MsgspecError, RecursionError):
        return None
    goal, place = reading.goal, reading.place
    names = [name for each in goal for name in (each.object, each.place)]
    names += [*reading.avoid, *reading.named, *reading.uncounted, *sum(reading.vague, ())]
    names += [place.container, place.near] if place else []
    names += [name for each in reading.which for name in (each.object, each.container, each.near)]
    names += [name for spot in reading.spots for name in spot if name not in ("down", "back")]
    is_counted = all(each.count == "all" or each.count > 0 for each in goal)
    if not (is_counted and {None, *CLASSES}.issuperset(names)):
        return None
    ordered = (msgspec.structs.replace(e, states=tuple(sorted(e.states))) for e in goal)
    # The prompt asks for neither `unlike` nor `subject`, so their names were not checked.
    which = tuple(msgspec.structs.replace(each, unlike=None) for each in reading.which)
    return msgspec.structs.replace(reading, goal=tuple(ordered), which=which, subject=None)
