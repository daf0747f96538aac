"""The expert as a teacher: it carries out the learner's own sub-goal, whether or not it is wise.

A plan names classes, so the teacher picks among instances by rules that a learner can see.
"""

from collections.abc import Iterator
from typing import NamedTuple

from elba_pl.contracts.plans import NEEDS_HAND, Interaction
from elba_pl.oracle.experts.preparations import Use, nearest, preparations, remedies
from elba_pl.oracle.experts.routes import Route
from elba_pl.sim.selection import ELIGIBLE
from elba_pl.sim.twin.backend import Twin
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import base_type
from elba_pl.teach.objects import SceneObject

# What the Driver put into one of these, it comes back for.
_WORKPLACES = frozenset({"CoffeeMachine", "Microwave", "Pan", "Pot", "Sink", "Toaster"})


class Advice(NamedTuple):
    action: Action
    object_class: str  # of the interaction that the action leads to; it may only prepare


class Teacher:
    """Ask it at every step of one episode, whoever acts. `size` is that of the pointer's masks."""

    def __init__(self, twin: Twin, size: int) -> None:
        self._twin = twin
        self._size = size
        self._task: object = None
        self._route: Route | None = None

    def advise(
        self, interaction: Interaction, following: Interaction | None, changes: int
    ) -> Advice | None:
        """None if the sub-goal cannot be done. `changes` counts the successful interactions."""
        if self._task != (task := (interaction, following, changes)):
            routes = (
                Route(self._twin, *aim, self._size) for aim in self._aims(interaction, following)
            )
            self._task = task
            self._route = next((r for r in routes if r.next_action(self._twin.pose)), None)
        action = self._route.next_action(self._twin.pose) if self._route else None
        return Advice(action, self._route.object_class) if self._route and action else None

    def _aims(
        self, interaction: Interaction, following: Interaction | None
    ) -> Iterator[tuple[Action, set[int]]]:
        """Interactions that would bring the sub-goal nearer, the best first."""
        twin = self._twin
        held = twin.held["objectId"] if twin.held and interaction.action in NEEDS_HAND else None
        targets = _best_instances(twin, interaction, following)
        if not targets or (
            interaction.action in NEEDS_HAND and not _can_use(twin.held, interaction.action)
        ):
            return
        index_of = {obj["objectId"]: index for index, obj in enumerate(twin.objects)}
        uses = [Use(interaction.action, obj["objectId"], held) for obj in targets]
        needs = {use.target: preparations(use, twin) for use in uses}
        if ready := {index_of[use.target] for use in uses if needs[use.target] == [use]}:
            yield interaction.action, ready
        first = needs[nearest(targets, twin.camera.origin.tolist())[0]["objectId"]]
        doors = [use for use in remedies(first[0], twin) if use.action == Action.CLOSE]
        for use in dict.fromkeys([*(use for use in first if use not in uses), *doors[:2]]):
            yield use.action, {index_of[use.target]}


def _can_use(held: SceneObject | None, action: Action) -> bool:
    if held is None:
        return False
    if action == Action.SLICE:
        return "Knife" in held["objectType"]
    return action == Action.PLACE or held["isFilledWithLiquid"]


def _best_instances(
    twin: Twin, interaction: Interaction, following: Interaction | None
) -> list[SceneObject]:
    eligible = [
        obj
        for obj in twin.objects
        if base_type(obj["objectId"]) == interaction.target
        and ELIGIBLE[interaction.action](obj)
        and not obj["isSliced"]
    ]
    is_fetching = (
        interaction.action == Action.OPEN and following and following.action == Action.PICKUP
    )
    wanted = _best_instances(twin, following, None) if following and is_fetching else []
    holders = {parent for obj in wanted for parent in obj["parentReceptacles"] or ()}
    destination = following.target if following and following.action == Action.PLACE else None

    def merit(obj: SceneObject) -> tuple[bool, ...]:
        is_part = obj["objectType"] != interaction.target  # a slice or a basin
        if interaction.action != Action.PICKUP:
            is_clean = interaction.action == Action.PLACE and not obj["isDirty"]
            return obj["objectId"] in holders, is_part, is_clean
        put_on = base_type(obj.get("simbotLastParentReceptacle") or "")
        stands_on = {put_on, *map(base_type, obj["parentReceptacles"] or ())}
        is_delivered = destination in stands_on and destination != "CounterTop"
        needs_washing = destination == "Sink" and obj["isDirty"]
        return is_part, not is_delivered, needs_washing, put_on in _WORKPLACES

    best = max(map(merit, eligible), default=())
    return [obj for obj in eligible if merit(obj) == best]
