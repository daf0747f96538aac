"""Which planned sub-goals are done, from the agent's own actions and whether its view changed."""

from collections.abc import Sequence

from elba_pl.contracts.plans import DOOR_ACTIONS, NEEDS_HAND, Interaction, held_after
from elba_pl.teach.actions import Action

# A switch or a door that refuses is most often as wanted already; a full counter needs more tries.
_SWITCHES = (*DOOR_ACTIONS, Action.TOGGLE_ON, Action.TOGGLE_OFF, Action.POUR)
_SWITCH_TRIES, _OTHER_TRIES = 4, 10
_FETCHING = (Action.OPEN, Action.PICKUP)


class Tracker:
    """Ticks off a plan's sub-goals as they are done, and drops those that cannot be.

    Args:
        plan: The sub-goals, in order.
        held: The class that is in the hand at the start.
        patience: Steps after which a sub-goal's object is given up.
    """

    def __init__(self, plan: Sequence[Interaction], held: str | None, patience: int) -> None:
        self.held = held
        self.done: list[Interaction] = []  # every interaction that worked, planned or not
        self.previous: Interaction | None = None
        self.missing: set[str] = set()  # classes that a sub-goal was given up on
        self.has_skipped = False
        self.turn = 0  # rises whenever the current sub-goal changes
        self._patience = patience
        self.adopt(plan)

    @property
    def current(self) -> Interaction | None:
        return self.remaining[0] if self.remaining else None

    @property
    def following(self) -> Interaction | None:
        return self.remaining[1] if len(self.remaining) > 1 else None

    @property
    def sought(self) -> str | None:
        """The class worth asking about: a door is opened for what is behind it."""
        current, following = self.current, self.following
        if current and following and (current.action, following.action) == _FETCHING:
            return following.target
        return current.target if current else None

    def adopt(self, plan: Sequence[Interaction]) -> None:
        """Follow this plan in place of what remained."""
        self.remaining = list(plan)
        self._move_on(0)

    def note(self, interaction: Interaction | None, worked: bool) -> None:
        """Account for one step. `interaction` is None for a motion."""
        self.steps += 1
        if interaction and worked:
            self.done.append(interaction)
            self.held = held_after([interaction], self.held)
            if interaction in self.remaining[:1]:
                self.previous = interaction
                self._move_on(1)
        elif interaction in self.remaining[:1]:
            self._failures += 1
        if current := self.current:
            tries = _SWITCH_TRIES if current.action in _SWITCHES else _OTHER_TRIES
            if self._failures >= tries:
                self.has_skipped = True
                self._move_on(1)
            elif self.steps >= self._patience:
                self.give_up(current.target)

    def give_up(self, object_class: str) -> None:
        """Count a class as missing, and drop every sub-goal on it."""
        self.missing.add(object_class)
        self.has_skipped = True
        self.adopt(
            [interaction for interaction in self.remaining if interaction.target != object_class]
        )

    def _move_on(self, count: int) -> None:
        del self.remaining[:count]
        while self.current and self._is_moot(self.current):
            del self.remaining[0]
        self.turn += 1
        self.steps = self._failures = 0

    def _is_moot(self, interaction: Interaction) -> bool:
        if interaction.action == Action.SLICE:
            return "Knife" not in (self.held or "")
        if interaction.action in NEEDS_HAND:
            return self.held is None
        return interaction == (Action.PICKUP, self.held)
