"""What the network says of a message, and so what a labelled sentence holds."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from elba_pl.contracts.goals import State
from elba_pl.contracts.questions import Bearing
from elba_pl.contracts.readings import SentenceKind
from elba_pl.language.tokens import Token

STATES: tuple[State, ...] = get_args(State)
# The choices for the message as a whole. The first of each is the usual one.
FACETS: dict[str, tuple[str, ...]] = {
    "kind": (*get_args(SentenceKind), "choice"),
    "side": ("none", *get_args(Bearing)),
    "verdict": ("none", "yes", "no"),
    "other": ("no", "yes"),
    "last": ("no", "yes"),
}
# `word` is no object or number after all. `named` is one with no other role, such as a tool.
Role = Literal["word", "named", "goal", "avoid", "container", "near"]
ROLES: tuple[Role, ...] = get_args(Role)
# A goal's place and its count are each a token of the message, or else one of these.
# `somewhere` is a place that is wanted but not named: "put it away", "next to the book".
UNSAID_PLACES = ("nowhere", "somewhere", "GarbageCan", "Fridge", "CounterTop", "Cabinet")
SOMEWHERE = UNSAID_PLACES.index("somewhere")
UNSAID_COUNTS = ("one", "several", "all")


@dataclass(slots=True)
class Mark:
    """The labels of one token. Whatever is None is unknown, and is not trained on.

    Attributes:
        meaning: The object class.
        states: Those that a goal is to reach.
        unsure: The states of which it is unknown whether the words say them.
        place: A token's index, or one of `UNSAID_PLACES`.
        number: A token's index, or one of `UNSAID_COUNTS`.
        shown: The class that a demonstration had for this name, whatever the words say.
        shown_place: Likewise, the class in or on which it ended.
    """

    role: Role | None = None
    meaning: str | None = None
    states: tuple[str, ...] = ()
    unsure: tuple[str, ...] = ()
    place: int | str | None = None
    number: int | str | None = None
    shown: str | None = None
    shown_place: str | None = None


@dataclass(slots=True)
class Sentence:
    """A labelled message.

    Attributes:
        facets: The known ones of `FACETS`.
        marks: By the index of the token.
    """

    tokens: list[Token]
    facets: dict[str, str] = field(default_factory=dict)
    marks: dict[int, Mark] = field(default_factory=dict)


def plain_facets(kind: str) -> dict[str, str]:
    """Return the facets of a message of this kind that says nothing else."""
    return {name: choices[0] for name, choices in FACETS.items()} | {"kind": kind}
