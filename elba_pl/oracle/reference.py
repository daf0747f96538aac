"""The recorded Driver's sub-goals, and how far an agent has come along them."""

from collections.abc import Iterable, Sequence

from elba_pl.contracts.agent import Consultation
from elba_pl.contracts.plans import (
    DOOR_ACTIONS,
    Interaction,
    held_after,
    interactions_of,
    without_searching,
)
from elba_pl.contracts.questioner import TypedPlan, TypedPlanner
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import typed_plan
from elba_pl.language.questions import KINDS
from elba_pl.teach.instance import ActionRecord, Instance
from elba_pl.teach.lexicon import base_type

_ABOUT_GOAL = frozenset(name for name, kind in KINDS.items() if kind.is_about_goal)
_SKIPPABLE = 2  # sub-goals that an agent may leave out and still be on its way


def recorded_interactions(records: Sequence[ActionRecord]) -> list[Interaction]:
    return interactions_of(
        (r.action_name for r in records), (base_type(r.oid or "") for r in records)
    )


def reference_plan(instance: Instance) -> list[Interaction]:
    return without_searching(recorded_interactions(instance.driver_actions_future))


class RecordedPlanner(TypedPlanner):
    """A `Planner` that is given the future, to measure the Actioner alone."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        self._references = {each.instance_id: reference_plan(each) for each in instances}
        self._pasts = {
            e.instance_id: len(recorded_interactions(e.driver_action_history)) for e in instances
        }

    def typed_plans(self, briefings: Sequence[Briefing]) -> list[TypedPlan]:
        plans = []
        for briefing in briefings:
            interactions, start = (
                interactions_of(briefing.actions, briefing.targets),
                self._pasts[briefing.episode_id],
            )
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
