"""Checking a person's instruction before the agent follows it: can it be done, and with what?"""

from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

from msgspec import structs

from elba_pl.contracts.goals import OPPOSITE, GoalEntry, SentenceReading, State
from elba_pl.goal_agent.memory.objects import ObjectMemory
from elba_pl.goal_agent.text.commands import OPENABLE, TOGGLEABLE
from elba_pl.language.names import noun
from elba_pl.teach.objects import FILLABLE, PICKUPABLE, PIECE_OF, RECEPTACLES, SLICEABLE, is_a

_NEEDS: dict[State, tuple[Collection[str], str]] = {
    "held": (PICKUPABLE, "picked up"),
    "taken": (PICKUPABLE, "picked up"),
    "clean": (PICKUPABLE, "washed in a sink"),
    "sliced": (SLICEABLE, "sliced"),
    "cooked": ({"Bread", "Egg", "Potato"}, "cooked"),
    "boiled": ({"Potato"}, "boiled"),
    "coffee": ({"Mug"}, "filled with coffee"),
    "water": (FILLABLE | {"HousePlant"}, "filled"),
    "empty": (FILLABLE, "poured out"),
    "on": (TOGGLEABLE, "switched on"),
    "off": (TOGGLEABLE, "switched off"),
    "open": (OPENABLE, "opened"),
    "closed": (OPENABLE, "closed"),
}


class Vetted(NamedTuple):
    """A sentence after checking.

    Attributes:
        reading: Without what cannot be done.
        refusals: Why each such part cannot.
        meanings: For each class in its goal, each workable meaning of its word.
    """

    reading: SentenceReading
    refusals: list[str]
    meanings: dict[str, list[str]]


def vet(reading: SentenceReading, objects: ObjectMemory) -> Vetted:
    """Give each vague word a meaning that can be carried out, and drop what has none."""
    if not reading.goal:
        return Vetted(reading, [], {})
    if any(OPPOSITE.get(each) in entry.states for entry in reading.goal for each in entry.states):
        return Vetted(SentenceReading("unclear", named=reading.named), [], {})
    vague = {each[0]: each for each in reading.vague}
    goal, refusals, meanings = [], [], {}
    for entry in reading.goal:
        names = vague.get(entry.object, [entry.object])
        places = vague.get(entry.place or "", [entry.place])
        options = [structs.replace(entry, object=n, place=p) for n, p in product(names, places)]
        options = [each for each in options if not obstacle(each)]
        if not options:
            refusals.append(f"I cannot do that: {obstacle(entry)}.")
            continue
        goal.append(_in_this_room(options[0], reading, objects))
        meanings[options[0].object] = [each.object for each in options]
        if options[0].place:
            meanings[options[0].place] = [each.place for each in options if each.place]
    avoid = tuple(name for name in reading.avoid if all(each.object != name for each in goal))
    vetted = structs.replace(reading, goal=tuple(goal), avoid=avoid, vague=())
    return Vetted(vetted, refusals, meanings)


def obstacle(entry: GoalEntry) -> str | None:
    """Return why an instruction cannot be carried out in any room, or None if it can."""
    needs = [_NEEDS[state] for state in entry.states] + [_NEEDS["held"]] * bool(entry.place)
    for kinds, participle in needs:
        if not is_among(entry.object, kinds):
            return f"the {noun(entry.object)} cannot be {participle}"
    if entry.place and not is_among(entry.place, RECEPTACLES):
        return f"nothing can be put in or on the {noun(entry.place)}"
    return None


def is_among(name: str, kinds: Collection[str]) -> bool:
    """Return whether a type or class covers any of these types."""
    return any(is_a(kind, name) for kind in kinds)


def corrected(reading: SentenceReading, latest: Sequence[GoalEntry]) -> SentenceReading:
    """Return "no, the apple" or "the other one" as the latest instruction, so amended."""
    if reading.goal or not latest:
        return reading
    goal: list[GoalEntry] = []
    if reading.is_other:
        goal = [each for each in latest if each.object in (reading.named or [each.object])]
    elif reading.is_choice and reading.verdict == "no" and len(reading.named) == len(latest) == 1:
        (name,), (entry,) = reading.named, latest
        options = [structs.replace(entry, object=name), structs.replace(entry, place=name)]
        options = [each for each in options[: 1 + bool(entry.place)] if not obstacle(each)]
        goal = options if len(options) == 1 else []  # a bowl could be either
    if not goal:
        return reading
    return structs.replace(reading, kind="instruction", goal=tuple(goal), is_choice=False)


def _in_this_room(entry: GoalEntry, reading: SentenceReading, objects: ObjectMemory) -> GoalEntry:
    """Settle what depends on the room: "the forks" are all of them, and cut bread is slices."""
    if entry.object not in PIECE_OF:
        return structs.replace(entry, count="all") if entry.object in reading.uncounted else entry
    if entry.object == "Egg" and "cooked" in entry.states:  # only a cracked egg cooks
        entry = structs.replace(entry, states=tuple(sorted({*entry.states, "sliced"})))
    known = objects.of(entry.object)
    if entry.states == ("sliced",) and not entry.place and reading.is_other and entry.count == 1:
        return structs.replace(entry, count=1 + sum("sliced" in each.done for each in known))
    has_pieces = bool(objects.of(PIECE_OF[entry.object]))
    if has_pieces and entry.place and not any(each.is_usable for each in known):
        return structs.replace(entry, states=tuple(sorted({*entry.states, "sliced"})))
    if entry.object in reading.uncounted and "sliced" not in entry.states:
        return structs.replace(entry, count="all")
    return entry
