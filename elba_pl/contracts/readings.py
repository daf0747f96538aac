"""What a sentence means to the agent, whoever typed it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field

from elba_pl.contracts.goals import State
from elba_pl.contracts.questions import Bearing

SentenceKind = Literal["instruction", "place", "yes", "no", "done", "stop", "absent", "unclear"]


class GoalEntry(Struct, frozen=True):
    """The end state that an instruction wants of one kind of object.

    Attributes:
        object: A whole object's type, or one of TEACh's classes. Slices are `sliced` in `states`.
        count: How many. With `sliced` and anything more, it counts slices.
        place: What it is to lie in or on; `in` when written out.
        states: In alphabetical order.
    """

    object: str
    count: int | Literal["all"] = 1
    place: str | None = field(default=None, name="in")
    states: tuple[State, ...] = ()


class Whereabouts(Struct, frozen=True):
    """Where something was said to be."""

    side: Bearing | None = None
    container: str | None = None
    near: str | None = None


class SentenceReading(Struct, frozen=True, omit_defaults=True):
    """One message, as the reader understood it.

    Attributes:
        kind: What sort of thing was said.
        goal: For an instruction, an entry for each object.
        avoid: The classes that the agent was told to leave alone.
        place: For a `place`.
        is_other: Whether it means another object than the one last handled ("the other remote").
        is_last: Whether it also says that nothing more is wanted ("... and that's all").
        named: Every object class that it names, in order. A choice is answered by naming one.
        number: The number that it gives, if any; `ALL` for "all of them".
        is_choice: Whether it is only a name, a number or "the other one". Its kind is then
            `unclear`, since it means something only as the answer to a question.
        verdict: Its yes or no, even if it goes on: "no, put it in the sink" is an instruction.
        vague: For each word with several meanings, such as "table": the chosen class, then others.
        uncounted: The goal's objects that were plural without a number. Their count of 2 is a
            lower bound.
        unread: The sentences that were unclear, if others were not.
    """

    kind: SentenceKind
    goal: tuple[GoalEntry, ...] = ()
    avoid: tuple[str, ...] = ()
    place: Whereabouts | None = None
    is_other: bool = False
    is_last: bool = False
    named: tuple[str, ...] = ()
    number: int | None = None
    is_choice: bool = False
    verdict: Literal["yes", "no"] | None = None
    vague: tuple[tuple[str, ...], ...] = ()
    uncounted: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()


class Reader(ABC):
    """Turns people's English into readings."""

    @abstractmethod
    def read(
        self, texts: Sequence[str], topics: Sequence[str | None] = ()
    ) -> list[SentenceReading]:
        """Return a reading of each text.

        Args:
            texts: Messages of one or a few sentences.
            topics: Nothing, or for each text the object class that "it" would mean.
        """
