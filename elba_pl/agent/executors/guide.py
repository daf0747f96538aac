"""The stream Actioner as the guide of a search, in place of the map."""

from collections.abc import Sequence
from dataclasses import replace

from elba_pl.agent.executors.config import ExecutorConfig
from elba_pl.contracts.agent import Move
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import Interaction
from elba_pl.contracts.questioner import TypedPlan, TypedPlanner
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import typed_plan
from elba_pl.paper_agent.actioner.stream.executor import StreamExecutor
from elba_pl.paper_agent.actioner.stream.inference import StreamActioner
from elba_pl.teach.actions import Action


class _Fetching(TypedPlanner):
    """Plans to pick one class up."""

    def __init__(self, sought: str) -> None:
        self._plan = typed_plan([Interaction(Action.PICKUP, sought)], None)

    def typed_plans(self, briefings: Sequence[Briefing]) -> list[TypedPlan]:
        return [self._plan] * len(briefings)


class ActionerGuide:
    """Says what the Actioner would do next to fetch an object.

    Attributes:
        view: The present one, with a frame and class masks. Set it before each `move`.
    """

    view: Observation
    _executor: StreamExecutor  # of the present search

    def __init__(self, actioner: StreamActioner, past: Briefing, config: ExecutorConfig) -> None:
        self._actioner, self._config = actioner, config
        self._past = replace(past, actions=(), targets=())  # the skills see to the hand

    def move(self, sought: str, is_first: bool) -> Move:
        """Return the Actioner's move. `is_first` begins a new search."""
        if is_first:
            self._executor = StreamExecutor(self._actioner, lambda: _Fetching(sought), self._config)
            self._executor.begin({0: self._past})
        move = self._executor.act({0: self.view})[0]
        assert isinstance(move, Move)
        return move
