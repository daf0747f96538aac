"""Questions and answers without words. A question is a `Query`, and its answer a `Reply`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from elba_pl.contracts.goals import Condition, Target
from elba_pl.contracts.questions import CONDITION_COST, FACT_COST

Need = Condition | Target  # of an EDH goal; or a hint, one part of a whole task to act on alone
# A question's claim is a `Target` with at most one state or a place, which may leave these open.
# With neither, it says that the object is needed.
ANYTHING, ANY_NUMBER = "Anything", -2


@dataclass(frozen=True)
class Confirm:
    """Does the goal want all the claims and none of `denied`, met or not?

    With `is_still`, only what is open counts as wanted.
    """

    claims: tuple[Target, ...]
    denied: tuple[Target, ...] = ()
    is_still: bool = False


@dataclass(frozen=True)
class IsTask:
    """Is this one of TEACh's tasks, such as `Salad`, the whole task or a part of it?"""

    name: str


@dataclass(frozen=True)
class IsTogether:
    """Must the objects all share one receptacle?"""

    claim: Target


@dataclass(frozen=True)
class IsDone:
    """Is the goal met?"""


@dataclass(frozen=True)
class Observe:
    """Is this so in the room now: of the object that the goal needs, of any, or of all?"""

    claims: tuple[Target, ...]
    denied: tuple[Target, ...] = ()
    scope: Literal["the", "any", "all"] = "the"


@dataclass(frozen=True)
class Choose:
    """Which of these is true?"""

    options: tuple[Confirm | IsTask | Observe, ...]


@dataclass(frozen=True)
class HowMany:
    """For how many objects does the goal want this? With `in_room`: of how many is it so now?"""

    claim: Target
    in_room: bool = False
    is_denied: bool = False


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
        stray: For a need of all objects of a kind, where one of those that remain now lies.
    """

    kind: ReplyKind
    needs: tuple[Need, ...] = ()
    number: int = 0
    stray: Condition | None = None

    @property
    def is_understood(self) -> bool:
        """Whether it answers the question. That depends on the words alone, never on the goal."""
        return self.kind not in ("unclear", "refused")

    @property
    def cost(self) -> int:
        """What it reveals. A hint tells a condition for each state and each place that it names."""
        if self.kind != "needs":
            return FACT_COST * self.is_understood
        return CONDITION_COST * sum(map(_told, self.needs)) + FACT_COST * bool(self.stray)


def _told(need: Need) -> int:
    if isinstance(need, Condition):
        return 1
    added = tuple(part for part in need.holds if part.number)  # the others only say which dish
    return len(need._replace(holds=added).conditions()) or 1
