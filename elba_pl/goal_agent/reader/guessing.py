"""Amends what a sentence says by what people who wrote such sentences usually meant.

The guesses are learned from ALFRED, whose tasks all end with an object in a place. So they touch
only such goals, and their places.
"""

from typing import NamedTuple

from elba_pl.contracts.goals import State
from elba_pl.goal_agent.reader.decoding import Choice, Parse
from elba_pl.goal_agent.reader.labels import SOMEWHERE, UNSAID_PLACES
from elba_pl.language.names import GROUPS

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
