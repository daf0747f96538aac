"""Questions and answers without words. A question is a `Query`, and its answer a `Reply`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from elba_pl.contracts.goals import Condition, State


class Hint(NamedTuple):
    """One part of a whole task, complete enough to act on alone.

    Attributes:
        object: An object type such as `PotatoSliced`, or one of TEACh's classes.
        states: What must hold of each.
        place: The type or class of what each must lie in or on.
        number: How many such objects, or `ALL`.
        is_place_clean: Whether the place is a dish that must be clean.
        is_together: Whether they must all share one place.
        joins: The type of an earlier part of the task, which must share that place.
        servings: How many such dishes are wanted, each with `number` objects.
        content: If the object is a finished dish, a type that lies in it.
        stray: The type of one object that is still to be dealt with, and of what it lies in.
    """

    object: str
    states: tuple[State, ...] = ()
    place: str | None = None
    number: int = 1
    is_place_clean: bool = False
    is_together: bool = False
    joins: str | None = None
    servings: int = 1
    content: str | None = None
    stray: tuple[str, str] | None = None


Need = Condition | Hint  # of an EDH goal, and of a whole task


class Claim(NamedTuple):
    """A `Condition` in which None stands for anything. `Claim("Mug")` says that a mug is needed."""

    object: str | None = None
    state: State | Literal["in"] | None = None
    place: str | None = None
    number: int | None = None
    is_negated: bool = False


@dataclass(frozen=True)
class Confirm:
    """Does the goal want all of these, met or not? With `is_still`: are they all still open?"""

    claims: tuple[Claim, ...]
    is_still: bool = False


@dataclass(frozen=True)
class IsTask:
    """Is this one of TEACh's tasks, such as `Salad`, the whole task or a part of it?"""

    name: str


@dataclass(frozen=True)
class IsTogether:
    """Must the objects all share one receptacle?"""

    claim: Claim = Claim()


@dataclass(frozen=True)
class IsDone:
    """Is the goal met?"""


@dataclass(frozen=True)
class Observe:
    """Is this so in the room now: of the object that the goal needs, of any, or of all?"""

    claims: tuple[Claim, ...]
    scope: Literal["the", "any", "all"] = "the"


@dataclass(frozen=True)
class Choose:
    """Which of these is true?"""

    options: tuple[Confirm | IsTask | Observe, ...]


@dataclass(frozen=True)
class HowMany:
    """For how many objects does the goal want this? With `in_room`: of how many is it so now?"""

    claim: Claim
    in_room: bool = False


@dataclass(frozen=True)
class About:
    """What is still to be done with this object? With `as_place`: what is to go in or on it?"""

    object: str
    as_place: bool = False


@dataclass(frozen=True)
class WhatNext:
    """What is one thing that is still to be done?"""


@dataclass(frozen=True)
class Describe:
    """One of the paper's three questions. Without an object, it is about the one needed next."""

    kind: Literal["location", "direction", "appearance"]
    object: str | None = None


YesNo = Confirm | IsTask | IsTogether | IsDone | Observe
Closed = YesNo | Choose | HowMany
Query = Closed | About | WhatNext | Describe

# `pieces` is a no: the goal wants it of the slices, and not of the whole. `nothing` is about one
# object, and `done` about the goal. `absent` says that the room has no such object.
ReplyKind = Literal[
    "yes", "no", "pieces", "choice", "neither", "number", "needs", "nothing", "done", "absent",
    "unknown", "unclear", "refused",
]  # fmt: skip


class Reply(NamedTuple):
    """An answer.

    Attributes:
        kind: What sort of answer it is.
        needs: For `needs`, what is to be done, in working order.
        number: For `number`, a count or `ALL`. For `choice`, the index of the option.
    """

    kind: ReplyKind
    needs: tuple[Need, ...] = ()
    number: int = 0
