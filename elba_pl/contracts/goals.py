"""Goals: what is wanted of the room, whoever wants it and however it is brought about."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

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
