"""Whether a plan's noun or sub-goal is the kind of answer that a question asks for (Appendix D).

A shared object is not enough: the paper's own ill-formed pair, "How is the bowl on the self
arranged? Place potato in bowl", has one. The rules see form, not truth: the place may be wrong.
"""

import re
from typing import NamedTuple

from elba_pl.language.plans import mentions
from elba_pl.teach.lexicon import classes_of

_PLACES = frozenset(
    "ArmChair Bathtub Bed Box Cabinet Chair CoffeeTable CounterTop Desk DiningTable DogBed Drawer "
    "Dresser Floor Fridge GarbageCan LaundryHamper Microwave Ottoman Safe Shelf SideTable Sink "
    "Sofa Stool StoveBurner TVStand Toilet".split()
)
# These are places only for one type or class of object.
_PLACES_FOR = {"Toaster": "Bread", "CoffeeMachine": "Mug"} | dict.fromkeys(
    ("Bowl", "Pan", "Plate", "Pot"), "Food"
)
_VERB = re.compile(r"(find|pick ?up|place|pour|slice|open|close|toggle o(?:n|ff))\b")
_STUTTER = re.compile(r"\b(\w+) \1\b")
_WANTS_STEP = re.compile(
    r"\bwhats?\b.*\b(?:do(?! (?:i|you|we)\b)|next|first|now|else|tasks?|step)\b"
    r"|\b(?:now|then) what$|^(?:and )?next\b|\banything else\b"
    r"|\bhow (?:(?:do|can|should|may) (?:i|we)|to)\b"
)
_WANTS_THING = re.compile(r"\b(?:whats?|which)\b(?! (?:colou?r|size|way|side|direction)\b)")


class _Reply(NamedTuple):
    verb: str | None  # None for a noun
    objects: tuple[str, ...]


def answer_fits(question: str, answer: str) -> bool:
    """Where takes a place, what-to-do a sub-goal, and what or which a noun that is news.

    Nothing in a plan answers yes or no, how many, or why.
    """
    question, answer = _plain(question), _plain(answer)
    verb = _VERB.match(answer)
    reply, asked = _Reply(verb[1] if verb else None, mentions(answer)), mentions(question)
    if not reply.objects or _STUTTER.search(question):
        return False
    if " or " in question and len(set(asked)) > 1:
        return reply.objects[-1] in asked
    if re.search(r"\bwheres?\b", question):
        return _locates(asked, reply)
    if _WANTS_STEP.search(question):
        return reply.verb is not None and (not asked or not set(asked).isdisjoint(reply.objects))
    if _WANTS_THING.search(question):
        return reply.verb is None and reply.objects[0] not in asked
    return False


def _locates(asked: tuple[str, ...], reply: _Reply) -> bool:
    place = reply.objects[-1]
    if place in asked:
        return False
    if reply.verb in ("place", "pour"):
        return len(reply.objects) > 1 and (not asked or reply.objects[0] in asked)
    if reply.verb not in (None, "find", "open"):
        return False
    return place in _PLACES or any(_PLACES_FOR.get(place) in classes_of(name) for name in asked)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", text.lower())))
