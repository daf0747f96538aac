"""The expert as an agent: it is given the human's sub-goals, and shows what the twin allows.

For each interaction it takes the shortest way to a pose from which the click works, and prefers to
have the object near and in the middle of its view. It first frees its hand, fetches what it needs,
and opens or lifts what hides the object. What still cannot be done it skips.
"""

from collections.abc import Callable, Mapping, Sequence

from elba_pl.contracts.agent import Decision, SilentAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.timeline import Briefing
from elba_pl.oracle.experts.expert import Expert, with_hands
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.teach.actions import Action
from elba_pl.teach.instance import Instance


class ExpertAgent(SilentAgent):
    """No agent holds the episode's simulator, so it keeps a twin of its own in step."""

    def __init__(self, instances: Sequence[Instance], start: Callable[[Instance], Twin]) -> None:
        self._instances = {each.instance_id: each for each in instances}
        self._start = start
        self._slots: dict[int, tuple[Expert, Twin]] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        for slot, briefing in briefings.items():
            instance = self._instances[briefing.episode_id]
            twin = self._start(instance)
            self._slots[slot] = expert_for(instance, twin), twin

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        moves = {}
        for slot in observations:
            expert, twin = self._slots[slot]
            moves[slot] = move = expert.next_move(twin)
            Driver(twin).step(move.action, move.point)
        return moves


def expert_for(instance: Instance, twin: Twin) -> Expert:
    """An expert for the human's interactions. `twin` stands at the instance's start."""
    future = instance.driver_actions_future
    steps = [(Action(r.action_name), r.oid) for r in future if r.is_interaction and r.oid]
    return Expert(with_hands(steps, twin.held["objectId"] if twin.held else None))
