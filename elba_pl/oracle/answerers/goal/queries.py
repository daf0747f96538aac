"""Questions and answers without words. A question is a `Query`, and its answer a `Reply`."""

from typing import Literal, NamedTuple

from msgspec import Struct

from elba_pl.contracts.goals import Condition, Target
from elba_pl.contracts.questions import CONDITION_COST, FACT_COST

Need = Condition | Target  # of an EDH goal; or a hint, one part of a whole task to act on alone
# A question's claim is a `Target` with at most one state or a place, which may leave these open.
# With neither, it says that the object is needed.
ANYTHING, ANY_NUMBER = "Anything", -2
MOST_OPTIONS = 3  # of a choice, or of a list of objects
# How each chore is done in TEACh, by its tag. A question with several is about the first of these.
MEANS = {
    "boiled": "To boil something, heat it in a pot of water on the stove, or in a bowl of water "
    "in the microwave.",
    "coffee": "To make coffee, put a clean, empty mug in the coffee machine, and turn that on.",
    "cooked": "To cook something, heat it in the microwave, or in a pan on the stove. A slice of "
    "bread goes in the toaster.",
    "clean": "To wash something, put it in the sink, and turn on the faucet.",
    "sliced": "To slice something, hold a knife, and cut it where it lies.",
    "empty": "To empty something, pour it into the sink.",
    "water": "To get water, put a cup, a bowl or a pot in the sink, and turn on the faucet. You "
    "can then pour it where it is wanted.",
    "move": "To free your hand or to make room, put things on any counter or table.",
}
Description = Literal["location", "direction", "appearance"]


class Trait(NamedTuple):
    """What picks out instances of a class: a state, `other`, a side, or `at` or `near` a class."""

    object: str
    kind: str
    landmark: str | None = None


class Confirm(Struct, frozen=True):
    """Does the goal want all the claims and none of `denied`, met or not?

    With `is_still`, only what is open counts as wanted.
    """

    claims: tuple[Target, ...]
    denied: tuple[Target, ...] = ()
    is_still: bool = False


class IsTask(Struct, frozen=True):
    """Is this one of TEACh's tasks, such as `Salad`, the whole task or a part of it?"""

    name: str


class IsTogether(Struct, frozen=True):
    """Must the objects all share one receptacle?"""

    claim: Target


class IsDone(Struct, frozen=True):
    """Is the goal met: all of it, the part about one class, or that which makes a dish?"""

    object: str | None = None
    dish: str | None = None


class Observe(Struct, frozen=True):
    """Is this so in the room now: of the object that the goal needs, of any, or of all?"""

    claims: tuple[Target, ...]
    denied: tuple[Target, ...] = ()
    scope: Literal["the", "any", "all"] = "the"


class Choose(Struct, frozen=True):
    """Which of these is true? With `is_inclusive`, as in "Lettuce or tomato?", several may be."""

    options: tuple[Confirm | IsTask | Observe, ...]
    is_inclusive: bool = False


class HowMany(Struct, frozen=True):
    """For how many objects does the goal want this? With `in_room`: of how many is it so now?

    With `is_still`, those that have been dealt with do not count.
    """

    claim: Target
    in_room: bool = False
    is_denied: bool = False
    is_still: bool = False


class About(Struct, frozen=True):
    """What is still to be done with this object? Of a class, it asks about one member."""

    object: str


class Fitting(Struct, frozen=True):
    """Of which objects is this still wanted? "What should I slice?" "What goes on the plate?" """

    claim: Target


class WhatNext(Struct, frozen=True):
    """What is one thing that is still to be done?"""


class HowTo(Struct, frozen=True):
    """How, where or with what is one of `MEANS` done? The goal has no bearing on it."""

    chore: str


class Describe(Struct, frozen=True):
    """One of the paper's three questions. Without an object, it is about the one needed next."""

    kind: Description
    object: str | None = None


Closed = Confirm | IsTask | IsTogether | IsDone | Observe | Choose | HowMany
Query = Closed | About | Fitting | WhatNext | HowTo | Describe

# `pieces` is a no: the goal wants it of the slices, and not of the whole. `nothing` is about one
# object, and `done` about the goal. `absent` says that the room has no such object. `names` tells
# only its needs' objects. The last three refuse an open question, a long list, and two questions.
ReplyKind = Literal[
    "yes", "no", "pieces", "choice", "neither", "number", "needs", "nothing", "done", "absent",
    "names", "unknown", "unclear", "refused", "long", "several",
]  # fmt: skip


class Reply(NamedTuple):
    """An answer.

    Attributes:
        kind: What sort of answer it is.
        needs: For `needs`, what is to be done, in working order.
        number: For `number`, a count or `ALL`. For `choice`, the index of the option.
        also: For `choice`, the indices of the other true options, if it names them.
        stray: For a need of all objects of a kind, where one of those that remain now lies.
    """

    kind: ReplyKind
    needs: tuple[Need, ...] = ()
    number: int = 0
    stray: Condition | None = None
    also: tuple[int, ...] = ()

    @property
    def is_understood(self) -> bool:
        return self.kind not in ("unclear", "refused", "long", "several")

    @property
    def cost(self) -> int:
        """What it reveals. A hint tells a condition for each state and each place that it names."""
        if self.kind == "names":
            return CONDITION_COST * len(self.needs)
        if self.kind != "needs":
            return FACT_COST * (self.is_understood + len(self.also))
        return CONDITION_COST * sum(map(_told, self.needs)) + FACT_COST * bool(self.stray)


def _told(need: Need) -> int:
    if isinstance(need, Condition):
        return 1
    # Of a part that only says which dish is meant, it tells that it goes there.
    parts = tuple(part if part.number else Target(part.object) for part in need.holds)
    return len(need._replace(holds=parts).conditions()) or 1
