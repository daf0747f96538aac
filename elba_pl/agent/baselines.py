"""Agents that learn nothing, as the floor under every score."""

import random
from collections.abc import Mapping

from elba_pl.contracts.agent import Decision, Move, RolloutAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.timeline import Briefing
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, Action


class StopAgent(RolloutAgent):
    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        pass

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        return dict.fromkeys(observations, Move(Action.STOP))


class RandomAgent(RolloutAgent):
    """Uniform over the 17 actions and over the screen, like TEACh's sample model."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._rng: dict[int, random.Random] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        for slot, briefing in briefings.items():
            self._rng[slot] = keyed_random(self._seed, briefing.episode_id, "random agent")

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        return {slot: self._draw(self._rng[slot]) for slot in observations}

    @staticmethod
    def _draw(rng: random.Random) -> Move:
        action = rng.choice(ACTIONS)
        return Move(action, point=(rng.random(), rng.random()) if action in INTERACTIONS else None)
