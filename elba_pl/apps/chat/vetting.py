"""Checking a person's instruction before the agent follows it: can it be done, and with what?"""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from msgspec import structs

from elba_pl.apps.chat.sources import sources_in
from elba_pl.contracts.goals import OPPOSITE, GoalEntry, SentenceReading, State, Which
from elba_pl.goal_agent.memory.objects import ObjectMemory
from elba_pl.goal_agent.text.commands import OPENABLE, TOGGLEABLE
from elba_pl.language.names import GROUPS, noun
from elba_pl.language.tokens import split_sentences
from elba_pl.teach.objects import (
    DISHES,
    FILLABLE,
    PICKUPABLE,
    PIECE_OF,
    RECEPTACLES,
    SLICEABLE,
    is_a,
    is_among,
)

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
ADDS = re.compile(r"^\W*(and|then|after\w*|next|when|once)\b|\b(also|too|as well)\b", re.I)
_ANOTHER = re.compile(r"(no\W+)?(not (that|this)|wrong) one\W*", re.I)
_ONE_BURNER = re.compile(r"burner|knob|dial|\bring|one of the (stove|hob)|(stove|hob) under", re.I)
_RETRACTS = re.compile(r"(?i)\b(actually|wait|stop|scratch|cancel|forget|never|no\b(?! need))")
_FIRST = re.compile(r"[.!?] (?!.*\b(then|but)\b).* first( though|,|\W*$)", re.I)  # of two sentences
_LIKEWISE = re.compile(r"\b(now|same|likewise)\b", re.I)
_EVERYTHING = re.compile(r"\b(everything|items|things|stuff|ingredients|components)\b", re.I)


class Vetted(NamedTuple):
    """A sentence after checking.

    Attributes:
        text: The message that it is part of.
        reading: Without what cannot be done.
        refusals: Why each such part cannot.
        meanings: For each class in its goal, each workable meaning of its word.
        sources: For each object, the receptacle that the message says in passing it is at.
    """

    text: str
    reading: SentenceReading
    refusals: list[str]
    meanings: dict[str, list[str]]
    sources: Mapping[str, str] = {}

    def steps(self) -> list["Vetted"]:
        """Return its goal as steps to take in turn. Entries that share a class are one step."""
        reading, spots = self.reading, dict(self.reading.spots)
        groups: list[list[GoalEntry]] = []
        for entry in reading.goal:
            last = [e for e in groups[-1] if e.object not in spots] if groups else []
            shared = {entry.object, entry.place} & {n for e in last for n in (e.object, e.place)}
            if entry.object in spots or not shared - {None}:
                groups.append([])
            groups[-1].append(entry)
        steps = []
        for group in groups:
            own = tuple(each for each in spots.items() if each[0] == group[0].object)
            step = structs.replace(reading, goal=tuple(group), spots=own, avoid=())
            steps.append(self._replace(reading=step))
        return steps


def vet(text: str, readings: Sequence[SentenceReading], objects: ObjectMemory) -> list[Vetted]:
    """Check each sentence of a message."""
    found = sources_in(text, readings)
    vague = [meanings for each in readings for meanings in each.vague]  # "it" is as vague
    readings = [structs.replace(e, vague=(*vague, *e.vague)) if e.goal else e for e in readings]
    return [_vetted(text, each, objects)._replace(sources=found) for each in readings]


def _vetted(text: str, reading: SentenceReading, objects: ObjectMemory) -> Vetted:
    """Give each vague word a meaning that can be carried out, and drop what has none."""
    if not reading.goal:
        return Vetted(text, reading, [], {})
    is_contrary = any(
        OPPOSITE.get(s) in entry.states for entry in reading.goal for s in entry.states
    )
    holders = filter(None, (each.container for each in reading.which))  # "out of the window"
    if is_contrary or not all(is_among(each, RECEPTACLES) for each in holders):
        return Vetted(text, SentenceReading("unclear", named=reading.named, unread=(text,)), [], {})
    vague = {each[0]: each for each in reading.vague}
    goal, refusals, meanings, meant = [], [], {}, dict[str, str]()
    for entry in reading.goal:
        names = vague.get(entry.object, [entry.object])
        if entry.count != 1:  # "both lamps" may be of two types
            names = sorted(
                names, key=lambda name: not (name in GROUPS and is_a(entry.object, name))
            )
        places = vague.get(entry.place or "", [entry.place])
        options = [structs.replace(entry, object=n, place=p) for n, p in product(names, places)]
        options = [each for each in options if not obstacle(each)]
        if not options:
            refusals.append(f"I cannot do that: {obstacle(entry)}.")
            continue
        if options[0] == GoalEntry("StoveKnob", states=("off",)) and not _ONE_BURNER.search(text):
            options[0] = structs.replace(options[0], count="all")  # "turn off the stove"
        goal.append(_in_this_room(options[0], reading, objects))
        meant |= {entry.object: options[0].object, entry.place or "": options[0].place or ""}
        meanings[options[0].object] = [each.object for each in options]
        if options[0].place:
            meanings[options[0].place] = [each.place for each in options if each.place]
    avoid = tuple(name for name in reading.avoid if all(each.object != name for each in goal))
    which = tuple(structs.replace(w, object=meant.get(w.object, w.object)) for w in reading.which)
    spots = tuple((meant.get(name, name), spot) for name, spot in reading.spots)
    changes = {"goal": tuple(goal), "avoid": avoid, "vague": (), "which": which, "spots": spots}
    return Vetted(text, structs.replace(reading, **changes), refusals, meanings)


def obstacle(entry: GoalEntry) -> str | None:
    """Return why an instruction cannot be carried out in any room, or None if it can."""
    needs = [_NEEDS[state] for state in entry.states] + [_NEEDS["held"]] * bool(entry.place)
    for kinds, participle in needs:
        if not is_among(entry.object, kinds):
            return f"the {noun(entry.object)} cannot be {participle}"
    if entry.place and not is_among(entry.place, RECEPTACLES):
        return f"nothing can be put in or on the {noun(entry.place)}"
    return None


def completed(
    text: str, readings: Sequence[SentenceReading], told: Sequence[SentenceReading]
) -> list[SentenceReading]:
    """Return a message's readings, with what they leave to the earlier instructions, `told`."""
    is_correction = any(each.verdict == "no" or each.kind == "stop" for each in readings)
    is_amendment = is_correction or bool(ADDS.search(text) or _LIKEWISE.search(text))
    # "Slice the bread. No need to toast it." does not take back its first sentence.
    wanted = set() if _RETRACTS.search(text) else {e.object for r in readings for e in r.goal}
    found = []
    for read in readings[::-1] if len(readings) == 2 and _FIRST.search(text) else readings:
        spared = {*read.avoid} - ({*read.named} if " one" not in text else set())
        reading = read
        if spared & wanted and not read.goal:
            sentence = split_sentences(text)[readings.index(read)]
            reading = SentenceReading("unclear", unread=(sentence,))
        if told and not reading.goal and _ANOTHER.fullmatch(text):
            reading = structs.replace(reading, is_other=True)
        for subject in filter(None, (each.subject for each in readings if not each.goal)):
            reading = _about(subject, reading, text)
        if reading.goal and _EVERYTHING.search(text):
            reading = _with_everything(text, reading, told)
        elif told and not reading.goal and (reading.is_choice or reading.is_other):
            reading = _amended(reading, told[-1], is_amendment)
        found.append(reading)
    return found


def _about(subject: Which, reading: SentenceReading, text: str) -> SentenceReading:
    """In "There is a spoon in the fridge. Wash it.", it is that spoon. "Them" is all of those."""
    name = subject.object
    is_new = subject != Which(name) and all(each.object != name for each in reading.which)
    goal = [each for each in reading.goal if each.object == name]
    if not goal or reading.is_other or (name in reading.named and goal[0].count != 1):
        return reading
    if name not in reading.named and goal[0].count == 1 and re.search(r"\bthem\b", text, re.I):
        every = structs.replace(goal[0], count="all")
        entries = tuple(every if each in goal else each for each in reading.goal)
        reading = structs.replace(reading, goal=entries)
    return structs.replace(reading, which=(*reading.which, subject)) if is_new else reading


def _amended(reading: SentenceReading, last: SentenceReading, is_meant: bool) -> SentenceReading:
    """Return "no, the apple", "the tomato too" or "the left one" as the last instruction."""
    names = [each.object for each in reading.which]
    names += [name for name in reading.named if name not in reading.avoid]
    goal = [each for each in last.goal if each.object in (names[:1] or [each.object])]
    if not (goal and (reading.is_other or reading.which)):
        if not (names and (is_meant or reading.avoid)):
            return reading
        options = [
            structs.replace(entry, **{part: names[0]})
            for entry in last.goal
            for part in ("object", "place")
            if (old := getattr(entry, part)) and old in (reading.avoid or [old])
        ]
        goal = [each for each in options if not obstacle(each)]
        if len(goal) != 1:  # a bowl could be either
            return reading
    places = {each.place for each in goal} & {each.place for each in last.goal}
    spots = tuple((goal[0].object, spot) for _, spot in last.spots[:1] if places)
    which = (*(each for each in last.which if each.object in places), *reading.which)
    changes = {"goal": tuple(goal), "avoid": (), "spots": spots, "which": which}
    return structs.replace(reading, kind="instruction", is_choice=False, **changes)


def _with_everything(
    text: str, reading: SentenceReading, told: Sequence[SentenceReading]
) -> SentenceReading:
    """Take "everything" for the loose things that it was told of, and on a dish for the food."""
    *others, last = reading.goal
    if last.count != "all" or last.object in reading.named:
        return reading
    earlier = {each.object: each for past in told for each in past.goal}
    goal = [
        structs.replace(last, object=name, count=each.count, states=states)
        for name, each in earlier.items()
        if (is_a(name, "Food") if last.place in DISHES else is_among(name, PICKUPABLE))
        for states in [tuple(sorted({*each.states, *last.states} - {"held"}))]
    ]
    unclear = SentenceReading("unclear", unread=(text,))
    return structs.replace(reading, goal=(*others, *goal)) if goal else unclear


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
