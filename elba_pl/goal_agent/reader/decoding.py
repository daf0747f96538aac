"""From the network's choices for one sentence to its reading.

The guesses are learned from ALFRED, whose tasks all end with an object in a place. So they touch
only such goals, and their places.
"""

import re
from itertools import pairwise
from typing import Any, NamedTuple

from elba_pl.contracts.goals import ALL, GoalEntry, SentenceReading, State, Whereabouts
from elba_pl.goal_agent.reader.network import SOMEWHERE, UNSAID_COUNTS, UNSAID_PLACES, Role
from elba_pl.language.names import GROUPS
from elba_pl.language.tokens import Token

_REACH = 4  # tokens from a number to its name: "two cooked slices of potato"
_TURNING_OFF = re.compile(r"(please |can you |now )*(turn|switch) .*\boff\b")
_MORE = re.compile(r"\b(on|and|then)\b")


class Choice(NamedTuple):
    """What the network chose for one token. Place and amount are indices of their logits."""

    role: Role
    meaning: str | None  # None for a number and for the topic
    place: int
    amount: int
    states: tuple[State, ...]
    usual_places: tuple[str, ...] = ()  # guesses at a place that is `somewhere`, likeliest first


class Parse(NamedTuple):
    """What the network chose for a sentence: its `FACETS`, and by token the rest."""

    tokens: list[Token]
    facets: dict[str, Any]
    choices: dict[int, Choice]


def sentence_reading(parse: Parse, topic: str | None) -> SentenceReading:
    """Return a sentence's reading, with an entry for each time that it names a goal.

    Its `is_last` is also set for a `done` that says so outright, rather than by thanks.
    """
    tokens, facets = parse.tokens, parse.facets
    choices = _counted(parse) | {0: parse.choices[0]._replace(meaning=topic)}
    used = {at: choice for at, choice in choices.items() if choice.role != "word"}
    names = {at: choice.meaning for at, choice in used.items() if at and choice.meaning}

    def having(role: Role) -> list[str]:
        return [each.meaning for each in used.values() if each.role == role and each.meaning]

    kind, verdict = facets["kind"], None if facets["verdict"] == "none" else facets["verdict"]
    goals = [each for at, each in used.items() if each.role == "goal" and not tokens[at].number]
    entries = [_entry(each, tokens, choices) for each in goals] if kind == "instruction" else []
    goal = () if None in entries else tuple(filter(None, entries))
    place = Whereabouts(
        None if facets["side"] == "none" else facets["side"],
        next(iter(having("container")), None),
        next(iter(having("near")), None),
    )
    number = next(filter(None, (tokens[at].number for at in used)), None)
    is_other, has_place = facets["other"] == "yes", place != Whereabouts()
    if kind == "instruction" and not goal and (entries or not having("avoid")):
        # Part of it is missing, such as what "it" means. To do the rest would be a guess.
        kind = verdict or "unclear"
    if {"place": not has_place, "choice": not (names or number or is_other)}.get(kind):
        kind = "unclear"
    is_read, several = kind != "unclear", UNSAID_COUNTS.index("several")
    vague = [
        tuple(dict.fromkeys((meaning, *tokens[at].meanings)))
        for at, meaning in names.items()
        if len(tokens[at].meanings) > 1
    ]
    return SentenceReading(
        "unclear" if kind == "choice" else kind,
        goal,
        tuple(having("avoid")) if kind in ("instruction", "choice") else (),
        place if has_place and kind in ("instruction", "place") else None,
        is_other=is_read and is_other,
        is_last=kind in ("instruction", "done") and facets["last"] == "yes",
        named=tuple(names.values()),
        number=number,
        is_choice=kind == "choice",
        verdict=kind if kind in ("yes", "no") else verdict if is_read else None,
        vague=(*vague, *(each.usual_places for each in goals if goal and each.usual_places)),
        uncounted=tuple(c.meaning for c in goals if goal and c.meaning and c.amount == several),
    )


def _counted(parse: Parse) -> dict[int, Choice]:
    """Let a number that counts nothing else count the next name, if that is to be put somewhere."""
    choices, first = dict(parse.choices), len(UNSAID_COUNTS)
    taken = {each.amount - first for each in choices.values() if each.role == "goal"}
    for at, after in pairwise(sorted(at for at, each in choices.items() if each.role != "word")):
        goal = choices[after]
        is_spare = parse.tokens[at].number and at not in taken and after - at <= _REACH
        if is_spare and goal.role == "goal" and goal.place and goal.amount < first:
            choices[after] = goal._replace(amount=first + at)
    return choices


def _entry(choice: Choice, tokens: list[Token], choices: dict[int, Choice]) -> GoalEntry | None:
    """Return one object's end state; None if the object is unknown, or nothing is wanted of it."""
    is_named = choice.place > SOMEWHERE
    if choice.place >= len(UNSAID_PLACES):
        place = choices[choice.place - len(UNSAID_PLACES)].meaning
    else:
        place = UNSAID_PLACES[choice.place] if is_named else next(iter(choice.usual_places), None)
    is_wanted = place or (choice.states and not is_named)
    if not choice.meaning or place == choice.meaning or not is_wanted:
        return None
    count = (1, 2, ALL, *(token.number or 1 for token in tokens))[choice.amount]
    states = sorted(state for state in choice.states if not (place and state == "held"))
    if _only_turns_off(tokens):
        states = ["off" if state == "on" else state for state in states]
    return GoalEntry(choice.meaning, "all" if count == ALL else count, place, tuple(states))


def _only_turns_off(tokens: list[Token]) -> bool:
    """Return whether all that is asked is to turn something off.

    In ALFRED lamps are only ever turned on, so the network leans to that whatever is said.
    """
    text = " ".join(token.text for token in tokens[1:])
    return bool(_TURNING_OFF.match(text)) and not _MORE.search(text)


# How probable a guess must be: the most that cost little on the held-out part of ALFRED's train.
_MEANING = 0.7  # that a name means something else than it says
_PLACE = 0.5
_STATE = 0.7


class Guess(NamedTuple):
    """For one name, the likeliest meanings and places first, each with its probability."""

    meanings: list[tuple[str, float]]
    places: list[tuple[str, float]]
    states: dict[State, float]


def as_usually_meant(parse: Parse, guesses: dict[int, Guess]) -> Parse:
    """Return the parse with those guesses that are sure enough. They are by token."""
    choices = dict(parse.choices)
    named = {each.meaning for each in choices.values() if each.role == "goal"}
    for at, said in parse.choices.items():
        if said.role != "goal" or not said.place:
            continue
        choices[at] = _completed(_renamed(choices[at], guesses[at], named), guesses[at])
        if (place := said.place - len(UNSAID_PLACES)) >= 0:
            choices[place] = _renamed(choices[place], guesses[place], named)
    return parse._replace(choices=choices)


def _renamed(said: Choice, guess: Guess, named: set[str | None]) -> Choice:
    """`Fruit` is wanted as it was said, and "the cup and the mug" are two kinds of thing."""
    usual = guess.meanings[0][0]
    if said.meaning is None or said.meaning in GROUPS or usual in named:
        return said
    doubt = 1 - dict(guess.meanings).get(said.meaning, 0.0)
    return said._replace(meaning=usual) if doubt >= _MEANING else said


def _completed(said: Choice, guess: Guess) -> Choice:
    states = {*said.states, *(state for state, chance in guess.states.items() if chance >= _STATE)}
    is_placed = said.place == SOMEWHERE and guess.places[0][1] >= _PLACE
    places = tuple(name for name, _ in guess.places) if is_placed else ()
    return said._replace(states=tuple(states), usual_places=places)
