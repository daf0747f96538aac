"""The one place where a Planner's words become interactions."""

from collections.abc import Sequence

from elba_pl.contracts.questioner import Plan, Planner, TypedPlan, TypedPlanner
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import read_interactions
from elba_pl.teach.subgoals import SEPARATOR


class PlannerAdapter(TypedPlanner):
    """Lets an executor follow a `Planner` that gives only words: the T5, or a user's.

    A sub-goal that spells out no interaction, such as `find mug`, stays in the words alone.
    """

    def __init__(self, planner: Planner) -> None:
        self._planner = planner

    def plan(self, briefings: Sequence[Briefing]) -> list[Plan]:
        return self._planner.plan(briefings)

    def typed_plans(self, briefings: Sequence[Briefing]) -> list[TypedPlan]:
        return [
            TypedPlan(tuple(read_interactions(SEPARATOR.join(plan))), tuple(plan))
            for plan in self.plan(briefings)
        ]

    def doubt(self, briefing: Briefing) -> float:
        if hasattr(self._planner, "doubt"):  # the T5 has none
            return self._planner.doubt(briefing)
        return super().doubt(briefing)
