"""Goals, and what a sentence means for them, whoever typed it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct, field

from elba_pl.contracts.questions import Bearing
from elba_pl.contracts.timeline import Briefing

# `taken` has been picked up at some time, and `held` is in the hand at the end. `water` has been
# filled, or for a plant watered, and `empty` has been poured out.
State = Literal[
    "taken", "held", "clean", "sliced", "cooked", "boiled", "coffee", "water", "empty",
    "on", "off", "open", "closed",
]  # fmt: skip
ALL = -1  # as a count: every such object in the room
OPPOSITE: dict[str, State] = {"on": "off", "off": "on", "open": "closed", "closed": "open"}
PLACE_PROPERTY = "simbotLastParentReceptacle"
# The state that one of TEACh's properties stands for, by its value.
STATE_OF: dict[tuple[str, bool], State] = {
    ("simbotPickedUp", True): "taken", ("isPickedUp", True): "held",
    (PLACE_PROPERTY, False): "held", ("isDirty", False): "clean", ("isCooked", True): "cooked",
    ("simbotIsCooked", True): "cooked", ("simbotIsBoiled", True): "boiled",
    ("simbotIsFilledWithCoffee", True): "coffee", ("simbotIsFilledWithCoffee", False): "empty",
    ("simbotIsFilledWithWater", True): "water", ("isFilledWithLiquid", True): "water",
    ("isFilledWithLiquid", False): "empty", ("isToggled", True): "on", ("isToggled", False): "off",
    ("isOpen", True): "open", ("isOpen", False): "closed",
}  # fmt: skip


class Condition(NamedTuple):
    """One change that the agent is to make. An EDH goal is a set of these.

    Slicing is said of the whole, as `("Tomato", "sliced")`, and whatever comes after it of the
    pieces, as `("TomatoSliced", "in", "Plate", 2)`.

    Attributes:
        object: An object type.
        state: The state that it is to reach, or `in` for being put in or on `place`.
        place: A receptacle's type.
        number: How many such objects.
    """

    object: str
    state: State | Literal["in"]
    place: str | None = None
    number: int = 1

    def target(self) -> "Target":
        """Return the target that wants only this."""
        states: tuple[State, ...] = () if self.state == "in" else (self.state,)
        return Target(self.object, states, self.place, self.number)


class TaskCall(NamedTuple):
    """One of TEACh's tasks with its parameters, such as `(110, ("Pillow", "on", "Sofa"))`."""

    task_id: int
    params: tuple[str, ...] = ()


class Target(NamedTuple):
    """Objects, and the state in which each of them is to end. The Planner works from these.

    Attributes:
        object: An object type such as `TomatoSliced`, or one of TEACh's classes, such as `Fruit`.
        states: What must hold of each.
        place: The type or class of what each must lie in or on.
        number: How many such objects, or `ALL`.
        holds: What must lie in or on each. A part whose number is 0 only tells which is meant.
        is_together: Whether they must all share one `place`.
    """

    object: str
    states: tuple[State, ...] = ()
    place: str | None = None
    number: int = 1
    holds: tuple["Target", ...] = ()
    is_together: bool = False

    def conditions(self) -> list[Condition]:
        """Return its conditions, first those of what it holds, whose numbers count one serving."""
        found = [c for part in self.holds for c in part._replace(place=self.object).conditions()]
        found += [Condition(self.object, state, None, self.number) for state in self.states]
        return found + [Condition(self.object, "in", self.place, self.number)] * bool(self.place)


class Goal(NamedTuple):
    """All that is wanted of an episode. Usually one field is set.

    Attributes:
        conditions: Changes to make, in sorted order. They count only if the agent makes them.
        task: A whole task. What already holds of it counts.
        targets: End states, as a person's instructions give them. What already holds counts.
    """

    conditions: tuple[Condition, ...] = ()
    task: TaskCall | None = None
    targets: tuple[Target, ...] = ()


class GoalBelief(NamedTuple):
    """Distinct goals that may be the wanted one, likeliest first. The weights add up to 1."""

    goals: tuple[Goal, ...]
    weights: tuple[float, ...]

    @classmethod
    def of(cls, weights: Mapping[Goal, float], most: int | None = None) -> "GoalBelief":
        """Return the belief over so many of these goals, whose weights may add up to anything."""
        goals = sorted((g for g in weights if weights[g] > 0), key=lambda g: -weights[g])[:most]
        total = sum(weights[goal] for goal in goals)
        return cls(tuple(goals), tuple(weights[goal] / total for goal in goals))


class GoalPlanner(ABC):
    """Says what is probably wanted."""

    @abstractmethod
    def beliefs(
        self, briefings: Sequence[Briefing], known: Sequence[Sequence[Condition]] = ()
    ) -> list[GoalBelief]:
        """Return a belief for each episode: over tasks for a whole task, else over conditions.

        Args:
            briefings: Each episode's past.
            known: Nothing, or for each episode some conditions that all its goals are to include.
        """


# `thanks` is praise or acknowledgement, and `unknown` "I don't know" or "up to you".
SentenceKind = Literal[
    "instruction", "place", "yes", "no", "done", "stop", "absent", "unclear", "thanks", "unknown",
]  # fmt: skip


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


class Which(Struct, frozen=True, omit_defaults=True):
    """What tells an object from others of its class: "the dirty plate by the sink".

    Attributes:
        traits: Values of `language.which.TRAITS`, such as `dirty` or `left`.
        unlike: The one that is not meant: "not the one in the sink".
    """

    object: str
    traits: tuple[str, ...] = ()
    container: str | None = None
    near: str | None = None
    unlike: "Which | None" = None


class SentenceReading(Struct, frozen=True, omit_defaults=True):
    """One message, as the reader understood it.

    Attributes:
        kind: What sort of thing was said.
        goal: For an instruction, an entry for each object, in the order in which to do them.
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
        unread: The clauses that bear on the meaning and were not followed. `goal` has nothing
            of them.
        which: For those of the goal's objects and places that it describes.
        spots: For each object whose place is only a guess, where it goes: `down`, `back`, or the
            class that it is to be next to.
        option: The option that it picks by its place in the question: 1 for the first, -1 the last.
        is_terse: Whether a `place` has no verb, as "mug in sink", and so may be an instruction.
        subject: What a sentence with no goal is about, which a later "it" would mean.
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
    which: tuple[Which, ...] = ()
    spots: tuple[tuple[str, str], ...] = ()
    option: int | None = None
    is_terse: bool = False
    subject: Which | None = None

    def topic_after(self, topic: str | None) -> str | None:
        """Return what "it" means next, if this has no goal. It may be what was not understood."""
        if self.subject:
            return self.subject.object
        return None if self.unread and (self.named or len(self.unread[0].split()) > 3) else topic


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
