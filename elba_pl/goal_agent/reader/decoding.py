"""From the network's choices for one sentence to its reading.

The guesses are learned from ALFRED, whose tasks all end with an object in a place. So they touch
only such goals, and their places.
"""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec.structs import replace

from elba_pl.contracts.goals import ALL, GoalEntry, SentenceReading, State, Whereabouts, Which
from elba_pl.goal_agent.reader.accounting import left_out, misplaced
from elba_pl.goal_agent.reader.network import Role
from elba_pl.language.names import GROUPS
from elba_pl.language.tokens import Token, masked
from elba_pl.language.which import described, landmark

_REACH = 4  # tokens to a name from its number: "two cooked slices of potato"
_SLICE = GoalEntry("Lettuce", 1, "Plate", ("sliced",))
_COOKED = replace(_SLICE, states=("cooked", "sliced"))
# The least that TEACh's Commanders mean by a dish.
_DISHES = {
    "salad": (_SLICE, replace(_SLICE, object="Tomato"), replace(_COOKED, object="Potato")),
    "sandwich": (replace(_COOKED, object="Bread", count=2), _SLICE),
}
_HEATERS = {"Microwave", "Pan", "Pot", "Bowl", "StoveBurner", "Toaster", "Faucet"}
_BASINS = {"Sink", "Bathtub", "Faucet"}
# "Wash the mug in the sink" does not say which mug.
TOOLS = dict.fromkeys(("clean", "water", "empty", "on", "off"), _BASINS) | {
    "cooked": _HEATERS, "boiled": _HEATERS, "coffee": {"CoffeeMachine", "Mug"},
}  # fmt: skip
_SPOTS = {"back": "back", "return": "back", "down": "down", "drop": "down"}
_OPTIONS = {"first": 1, "former": 1, "second": 2, "third": 3, "last": -1, "latter": -1}
_AS_A_PLACE = re.compile(
    r"\b(in|on|into|onto|inside|to|by|near|under|from|off|out of|behind)( (?!NAME)\w+){0,2}$"
)
_DENIAL = re.compile(r"\b(no|not|none|never|(is|are|was|ca)nt)\b")
_COUNTS = {"one": 1, "several": 2, "all": ALL}
_NOT_THE_OTHER = re.compile(r"\bnot the other|\b(leave|keep) the other(?!.* (in|on) the )")
_ON_THE = re.compile(r"(in|on) (the|my)")
_PUT_WITH = re.compile(r"\b(put|place|set|leave|stick|pop|move|goes)( (?!and )\w+){0,3} with$")
_ONE_OF = re.compile(r"\b(one|a|an|any|either|1)\b( \w+){0,4}$")
_IS_SO = re.compile(
    r"(?:(?:all|both|the|my|two|three|four) )*NAME (?:is|are|s) (on|off|open)(?: \W)?"
)
_THE_ONE = re.compile(r"(no (, )?)?(i meant? )?the (\w+ )?one\b")
_TERSE = re.compile(
    r"(the |a )?NAME (should be )?(in|on|inside|to) (the |a )?(\w+ )?NAME( ,)?( please| pls)?( \W)?"
)


class Guess(NamedTuple):
    """For one name, the likeliest meanings and places first, each with its probability."""

    meanings: list[tuple[str, float]]
    places: list[tuple[str, float]]
    states: dict[State, float]


class Choice(NamedTuple):
    """What the network chose for one token."""

    role: Role
    meaning: str | None  # None for a number and for the topic
    place: int | str  # a token's index, or one of `UNSAID_PLACES`
    amount: int | str  # a token's index, or one of `UNSAID_COUNTS`
    states: tuple[State, ...]
    guess: Guess
    usual_places: tuple[str, ...] = ()  # guesses at a place that is `somewhere`, likeliest first


class Parse(NamedTuple):
    """What the network chose for a sentence: its `FACETS`, its `FLAGS`, and by token the rest."""

    tokens: list[Token]
    facets: dict[str, Any]
    flags: dict[str, set[int]]
    choices: dict[int, Choice]


def sentence_reading(text: str, parse: Parse, topic: str | None) -> SentenceReading:
    """Return a sentence's reading, with an entry for each time that it names a goal."""
    tokens, facets, kind = parse.tokens, parse.facets, parse.facets["kind"]
    choices = _counted(parse) | {0: parse.choices[0]._replace(meaning=_topic(parse, topic))}
    used = {at: choice for at, choice in choices.items() if choice.role != "word"}
    if kind == "choice" and not used:  # then "the microwave" is no verb
        used = {at: choice for at, choice in choices.items() if tokens[at].name}
    names = {at: choice.meaning for at, choice in used.items() if at and choice.meaning}

    def having(role: Role) -> tuple[str, ...]:
        return tuple(each.meaning for each in used.values() if each.role == role and each.meaning)

    said = SentenceReading(
        "unclear",
        named=tuple(names.values()),
        number=next(filter(None, (tokens[at].number for at in used)), None),
        vague=tuple(
            tuple(dict.fromkeys((meaning, *tokens[at].meanings)))
            for at, meaning in names.items()
            if len(tokens[at].meanings) > 1
        ),
    )
    verdict = kind if kind in ("yes", "no") else {"yes": "yes", "no": "no"}.get(facets["verdict"])
    words = masked(tokens[1:])
    is_other = facets["other"] == "yes" and not _NOT_THE_OTHER.search(words)
    read = replace(said, verdict=verdict, is_other=is_other)
    side = None if facets["side"] == "none" else facets["side"]
    place = Whereabouts(side, *(next(iter(having(role)), None) for role in ("container", "near")))
    where = place if place != Whereabouts() else None
    subject = _subject(tokens, names, place, topic)
    said, read = replace(said, subject=subject), replace(read, subject=subject)
    is_terse = bool(_TERSE.fullmatch(words))
    is_pointing = _THE_ONE.match(words) and _which(tokens, 0, topic)
    stated = _IS_SO.fullmatch(words)
    if stated and any(stated[1] in each.states for each in used.values() if each.role == "goal"):
        return said  # "The burners are on!" does not ask for that
    if kind == "instruction":
        read = replace(read, kind=kind, avoid=having("avoid"), place=where, is_terse=is_terse)
        read = _instruction(replace(read, subject=None), parse._replace(choices=choices))
        if read.goal or (read.avoid and not read.unread):
            return replace(read, is_last=facets["last"] == "yes" and not read.unread)
        said = replace(said, kind="no", verdict="no") if verdict == "no" else said
    elif is_pointing and (kind != "place" or verdict == "no"):  # "no, the one on the left"
        return replace(read, is_choice=True, number=None, which=_which(tokens, 0, topic))
    elif kind == "choice":
        option = None if names else next(filter(None, (_OPTIONS.get(t.text) for t in tokens)), None)
        chosen = next((at for at in names if used[at].role != "avoid"), 0)
        which = _which(tokens, chosen, names.get(chosen))
        if names or said.number or read.is_other or option or which:
            read = replace(read, number=None if option or which else said.number, option=option)
            return replace(read, is_choice=True, avoid=having("avoid"), which=which)
    elif kind == "unclear" and is_terse and len(names) == 2:  # it is unsure if it is an order
        where = Whereabouts(container=said.named[1])
        return replace(read, kind="place", place=where, is_terse=True)
    elif kind == "place" and where and parse.flags["unread"].isdisjoint(names):
        return replace(read, kind=kind, place=where, is_terse=is_terse)
    elif kind == "aside":
        return said
    elif kind not in ("place", "unclear"):
        return replace(read, kind="thanks" if (kind, facets["last"]) == ("done", "no") else kind)
    return replace(said, unread=(text,))


def _subject(
    tokens: list[Token], names: dict[int, str], place: Whereabouts, topic: str | None
) -> Which | None:
    """Return the first thing that is named as no place, with where it is said to be."""
    places = {at: found[1] for at in names if (found := _AS_A_PLACE.search(masked(tokens[:at])))}
    if topic and masked(tokens[1:2]) in ("it", "its", "they", "theyre"):
        names = {1: topic} | names
    things = (at for at in names if names[at] not in (place.container, place.near))
    at = next((each for each in things if each not in places), None)
    if at is None or re.match(r"and (\w+ )?NAME", masked(tokens[at + 1 :])):  # or there are two
        return None
    clause = masked(tokens[:at]).rpartition(",")[2], masked(tokens[at:]).partition(",")[0]
    if any(map(_DENIAL.search, clause)):  # "there is no mug in the sink"
        return Which(names[at])
    holders = (
        tokens[each].broad_class
        for each in places
        if each > at and places[each] in ("in", "on", "into", "inside")
    )
    which = described(tokens, at, names[at])
    return replace(which, container=which.container or place.container or next(holders, None))


def _counted(parse: Parse) -> dict[int, Choice]:
    """Count what is to be put somewhere by a number that counts nothing else, or by its plural."""
    choices = dict(parse.choices)
    taken = {each.amount for each in choices.values() if each.role == "goal"}
    for at, after in pairwise(sorted(at for at, each in choices.items() if each.role != "word")):
        goal = choices[after]
        is_spare = parse.tokens[at].number and at not in taken and after - at <= _REACH
        if is_spare and goal.role == "goal" and goal.place != "nowhere" and goal.amount in _COUNTS:
            choices[after] = goal._replace(amount=at)
    for at, goal in choices.items():
        is_moved = goal.role == "goal" and goal.place != "nowhere" and goal.amount == "one"
        if (
            is_moved
            and parse.tokens[at].is_plural
            and not _ONE_OF.search(masked(parse.tokens[:at]))
        ):
            choices[at] = goal._replace(amount="several")
    return choices


def _topic(parse: Parse, topic: str | None) -> str | None:
    """On a dish, "everything" is the food. Elsewhere it is all such things as were spoken of."""
    if parse.facets["whole"] != "everything":
        return topic
    is_served = _place(parse, parse.choices[0]) in ("Plate", "Bowl")
    return "Food" if is_served else topic or "SmallHandheldObjects"


def _instruction(reading: SentenceReading, parse: Parse) -> SentenceReading:
    """Add the goals of those clauses that can be followed whole. The others are unread."""
    tokens, flags, choices = parse.tokens, parse.flags, parse.choices
    goals = {at: c for at, c in choices.items() if c.role == "goal" and not tokens[at].number}
    targets = {each.place for each in goals.values() if isinstance(each.place, int)}
    # Neither "in the bowl on the table" nor "in the bowl and the egg in the sink" moves the bowl.
    for at in [at for at in targets & goals.keys() if not goals[at].states]:
        if isinstance(place := goals[at].place, int) and (
            any(at < other < place for other in goals)
            or _ON_THE.fullmatch(masked(tokens[at + 1 : place]))
        ):
            del goals[at]
    missed = flags["unread"] | misplaced(tokens, targets)
    entries, spots, unread = dict[int, GoalEntry](), dict[int, str](), []
    for start, stop in pairwise([0, *sorted(flags["begins"] - {0, 1}), len(tokens)]):
        own = {at: _spot(parse, at, stop) for at in goals if start <= at < stop}
        found = {at: _entry(parse, goals[at], bool(spot)) for at, spot in own.items()}
        if None in found.values() or not missed.isdisjoint(range(start, stop)):
            words = " ".join(token.text for token in tokens[max(1, start) : stop])
            unread.append(re.sub(r"^(, |\. |and |then |but )+| [.,!?]$| (?=,)", "", words))
        else:
            entries |= {at: entry for at, entry in found.items() if entry}
            spots |= {at: spot for at, spot in own.items() if spot}
    places = choices.keys() & {goals[at].place for at in entries}
    which: tuple[Which, ...] = ()
    for at in sorted(places | entries.keys()):
        tools = {tool for state in choices[at].states for tool in TOOLS.get(state, ())}
        taken = {i for i, each in choices.items() if each.meaning in (*tools, spots.get(at))}
        told = _which(tokens, at, choices[at].meaning, {*taken, *places, *goals})
        is_made = tokens[at].name == "coffee" and not choices[at].states  # "bring me my coffee"
        which += told or (Which("Mug", ("full",)),) * is_made
    dish = () if unread else _DISHES.get(parse.facets["whole"], ())
    unread = unread or [*left_out(tokens, entries.values())]
    return replace(
        reading,
        goal=(
            *(entries[at] for at in sorted(entries, key=lambda at: at in flags["later"])),
            *(part for part in dish if all(part.object != e.object for e in entries.values())),
        ),
        vague=(*reading.vague, *filter(None, (goals[at].usual_places for at in entries))),
        uncounted=tuple(e.object for at, e in entries.items() if goals[at].amount == "several"),
        unread=tuple(unread),
        which=which,
        spots=tuple((entries[at].object, spot) for at, spot in spots.items()),
    )


def _which(
    tokens: list[Token], at: int, name: str | None, taken: Collection[int] = ()
) -> tuple[Which, ...]:
    """Return a name's description, if it has one. That of the topic is around "one"."""
    at = at or next((i for i, token in enumerate(tokens) if token.text in ("one", "ones")), 0)
    found = described(tokens, at, name, taken) if at and name else None
    return (found,) if found and found != Which(found.object) else ()


def _spot(parse: Parse, goal: int, stop: int) -> str | None:
    """Return where a goal goes, if that is said with no receptacle: "by the toaster", "down"."""
    tokens, choices = parse.tokens[:stop], parse.choices
    if choices[goal].place not in ("somewhere", "CounterTop"):
        return None
    spot = next(filter(None, (_SPOTS.get(token.text) for token in reversed(tokens))), None)
    is_by = (not spot and _PUT_WITH.search(masked(tokens[: at + 1])) for at in range(len(tokens)))
    tokens = [Token("by") if by else each for by, each in zip(is_by, tokens, strict=True)]
    if near := next(filter(None, (landmark(tokens, at) for at in range(goal, stop))), None):
        return choices[near].meaning
    return spot


def _place(parse: Parse, choice: Choice) -> str | None:
    """Return the class in or on which a goal is to end, if that is known."""
    if isinstance(choice.place, int):
        return parse.choices[choice.place].meaning
    if choice.place == "somewhere":
        return next(iter(choice.usual_places), None)
    return None if choice.place == "nowhere" else choice.place


def _entry(parse: Parse, choice: Choice, has_spot: bool) -> GoalEntry | None:
    """Return one object's end state; None if the object is unknown, or not all is said of it."""
    place, amount = _place(parse, choice) or ("CounterTop" if has_spot else None), choice.amount
    is_whole = choice.states if choice.place == "nowhere" else place
    if not (choice.meaning and is_whole) or place == choice.meaning:
        return None
    count = (parse.tokens[amount].number or 1) if isinstance(amount, int) else _COUNTS[amount]
    states = sorted(state for state in choice.states if not (place and state == "held"))
    return GoalEntry(choice.meaning, "all" if count == ALL else count, place, tuple(states))


# How probable a guess must be: the most that cost little on the held-out part of ALFRED's train.
_MEANING = 0.5  # that a name means something else than it says
_PLACE = 0.5
_STATE = 0.7


def as_usually_meant(parse: Parse) -> Parse:
    """Return the parse with those guesses that are sure enough."""
    choices = dict(parse.choices)
    named = {each.meaning for each in choices.values() if each.role == "goal"}
    for at, said in parse.choices.items():
        if said.role != "goal" or said.place == "nowhere":
            continue
        choices[at] = _completed(_renamed(choices[at], named))
        if isinstance(said.place, int):
            choices[said.place] = _renamed(choices[said.place], named)
    return parse._replace(choices=choices)


def _renamed(said: Choice, named: set[str | None]) -> Choice:
    """`Fruit` is wanted as it was said, and "the cup and the mug" are two kinds of thing."""
    usual = said.guess.meanings[0][0]
    if said.meaning is None or said.meaning in GROUPS or usual in named:
        return said
    doubt = 1 - dict(said.guess.meanings).get(said.meaning, 0.0)
    return said._replace(meaning=usual) if doubt >= _MEANING else said


def _completed(said: Choice) -> Choice:
    guess = said.guess
    states = {*said.states, *(state for state, chance in guess.states.items() if chance >= _STATE)}
    is_placed = said.place == "somewhere" and guess.places[0][1] >= _PLACE
    places = tuple(name for name, _ in guess.places) if is_placed else ()
    return said._replace(states=tuple(states), usual_places=places)
