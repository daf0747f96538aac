"""The recorded Driver's sub-goals, and how far an agent has come along them."""

from collections.abc import Iterable, Sequence

from elba_pl.contracts.agent import Consultation
from elba_pl.contracts.plans import (
    DOOR_ACTIONS,
    Interaction,
    done_in,
    held_after,
    interactions_of,
    without_searching,
)
from elba_pl.contracts.questioner import TypedPlan, TypedPlanner
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import typed_plan
from elba_pl.language.questions import KINDS
from elba_pl.oracle.goals import conditions_of
from elba_pl.teach.actions import Action
from elba_pl.teach.instance import ActionRecord, EdhInstance, Instance
from elba_pl.teach.lexicon import base_type

_ABOUT_GOAL = frozenset(name for name, kind in KINDS.items() if kind.is_about_goal)
_SKIPPABLE = 2  # sub-goals that an agent may leave out and still be on its way
_DOOR_STATES = {"open": Action.OPEN, "closed": Action.CLOSE}
_COOKWARE = {"Bowl", "Pan", "Plate", "Pot"}
_HEATED = {"cooked", "boiled"}
_SWITCHED_FOR = {*_HEATED, "clean", "water", "coffee"}  # states that an appliance brings about


def recorded_interactions(records: Sequence[ActionRecord]) -> list[Interaction]:
    return interactions_of(
        (r.action_name for r in records), (base_type(r.oid or "") for r in records)
    )


def reference_plan(instance: Instance) -> list[Interaction]:
    return without_searching(recorded_interactions(instance.driver_actions_future))


def needed_steps(instance: EdhInstance) -> list[tuple[Interaction, bool]]:
    """Return the human's interactions, each with whether the instance's goal needs it.

    People open doors in vain and move things out of their way. Freeing the hand and opening the
    right door are left to whoever carries the plan out.
    """
    recorded = recorded_interactions(instance.driver_actions_future)
    held = held_after(recorded_interactions(instance.driver_action_history))
    hands = [held_after(recorded[:count], held) for count in range(len(recorded))]
    conditions = conditions_of(instance.state_changes.objects)
    changed = {base_type(object_id) for object_id in instance.state_changes.objects}
    states = {each.state for each in conditions}
    doors = {(_DOOR_STATES.get(each.state), each.object) for each in conditions}
    carried = changed | (_COOKWARE if states & _HEATED else set())
    for (action, target), hand in zip(recorded, hands, strict=True):
        if hand and action in (Action.SLICE, Action.POUR) and target in changed:
            carried.add(hand)

    def is_needed(interaction: Interaction, hand: str | None) -> bool:
        action, target = interaction
        if action in DOOR_ACTIONS:
            return interaction in doors
        if action in (Action.PICKUP, Action.PLACE):
            return (target if action == Action.PICKUP else hand) in carried
        if action in (Action.SLICE, Action.POUR):
            return target in changed or (action == Action.POUR and hand in carried)
        return target in changed or bool(states & _SWITCHED_FOR)

    needs = list(map(is_needed, recorded, hands))
    return list(zip(recorded, needs if any(needs) else [True] * len(needs), strict=True))


def needed_plan(instance: Instance) -> list[Interaction]:
    if not isinstance(instance, EdhInstance):  # whose goal does not say what it needs
        return reference_plan(instance)
    return [interaction for interaction, is_needed in needed_steps(instance) if is_needed]


class RecordedPlanner(TypedPlanner):
    """A `Planner` that is given the future, to measure the Actioner alone."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        self._references = {each.instance_id: needed_plan(each) for each in instances}
        self._pasts = {
            e.instance_id: len(recorded_interactions(e.driver_action_history)) for e in instances
        }

    def typed_plans(self, briefings: Sequence[Briefing]) -> list[TypedPlan]:
        plans = []
        for briefing in briefings:
            interactions, start = done_in(briefing), self._pasts[briefing.episode_id]
            remaining = still_to_do(self._references[briefing.episode_id], interactions[start:])
            plans.append(typed_plan(remaining, held_after(interactions)))
        return plans


def still_to_do(reference: Sequence[Interaction], done: Iterable[Interaction]) -> list[Interaction]:
    remaining = list(reference)
    for interaction in done:
        window = remaining[: 1 if interaction.action in DOOR_ACTIONS else 1 + _SKIPPABLE]
        if interaction in window:
            del remaining[: window.index(interaction) + 1]
    return remaining


def count_ill_timed(
    consultations: Iterable[Consultation],
    reference: Sequence[Interaction],
    done: Sequence[tuple[int, Interaction]],
) -> int:
    """Questions about another object than that of the reference's current sub-goal.

    `done` has the step of each of the agent's interactions. While a door is to be opened, the
    object behind it counts as current too. A question about no object, or about the goal, is
    never ill-timed.
    """
    count = 0
    for consultation in consultations:
        question = consultation.chosen.question if consultation.chosen else None
        if question and (subject := question.object) and question.kind not in _ABOUT_GOAL:
            ahead = still_to_do(reference, (d for step, d in done if step < consultation.step))
            current = ahead[: 2 if ahead and ahead[0].action in DOOR_ACTIONS else 1]
            count += all(interaction.target != subject for interaction in current)
    return count
