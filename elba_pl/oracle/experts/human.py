"""The recorded Driver as an agent: it is given the future, and measures the simulator."""

from collections.abc import Iterator, Mapping, Sequence

from elba_pl.contracts.agent import Decision, Move, SilentAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.timeline import Briefing
from elba_pl.teach.actions import ACTIONS, Action
from elba_pl.teach.instance import Instance


class HumanAgent(SilentAgent):
    """Repeats the recorded actions and points, unguided, and then stops."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        self._futures = {each.instance_id: each.driver_actions_future for each in instances}
        self._moves: dict[int, Iterator[Move]] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        for slot, briefing in briefings.items():
            self._moves[slot] = (
                Move(
                    Action(r.action_name), point=None if r.x is None or r.y is None else (r.x, r.y)
                )
                for r in self._futures[briefing.episode_id]
                if r.action_name in ACTIONS
            )

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        return {slot: next(self._moves[slot], Move(Action.STOP)) for slot in observations}
