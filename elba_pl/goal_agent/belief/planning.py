"""The trained belief over goals, as a `GoalPlanner`."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from elba_pl.contracts.goals import Condition, GoalBelief, GoalPlanner
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.belief.condition_head import Situations
from elba_pl.goal_agent.belief.cues import cues_of
from elba_pl.goal_agent.belief.network import BeliefNetwork
from elba_pl.goal_agent.belief.search import drawn_conditions, likeliest_tasks
from elba_pl.goal_agent.belief.situation import situation_of
from elba_pl.goal_agent.belief.task_head import CueBatch
from elba_pl.storage.draws import keyed_random
from elba_pl.storage.hashing import hash_value
from elba_pl.storage.memo import Memo

Request = tuple[Briefing, tuple[Condition, ...]]


class LearnedGoalPlanner(GoalPlanner):
    """Each episode is computed alone, so that its belief does not depend on the batch."""

    def __init__(
        self,
        network: BeliefNetwork,
        samples: int,
        memo: Memo[GoalBelief] | None = None,
        seed: int = 0,
    ) -> None:
        self._network, self._samples, self._seed = network, samples, seed
        self._memo = memo or Memo("beliefs")

    def beliefs(
        self, briefings: Sequence[Briefing], known: Sequence[Sequence[Condition]] = ()
    ) -> list[GoalBelief]:
        """`known` is read as conditions picked at random from the goal. A whole task ignores it."""
        given = [tuple(sorted(each)) for each in known] or [()] * len(briefings)
        requests = list(zip(briefings, given, strict=True))
        return self._memo.map(lambda new: list(map(self._belief, new)), requests, _key)

    def hidden_state(self, briefing: Briefing) -> NDArray[np.float32]:
        """Return the state of the condition head's encoder, its members side by side."""
        with torch.no_grad(), self._unmixed():
            hidden = self._network.conditions(self._situation(briefing))
        return np.asarray(hidden.flatten().float().cpu())

    def _belief(self, request: Request) -> GoalBelief:
        briefing, known = request
        with torch.no_grad(), self._unmixed():
            if briefing.is_whole_task:
                scores = self._network.tasks(CueBatch.of([cues_of(briefing.dialogue)]))
                return likeliest_tasks(self._network.tasks.choices(scores))
            head, situation = self._network.conditions, self._situation(briefing)
            rng = np.random.default_rng(
                keyed_random("belief", _key(request)).getrandbits(64) ^ self._seed % 2**64
            )
            hidden = head(situation)
            return drawn_conditions(head, hidden, situation.classes, known, self._samples, rng)

    def _situation(self, briefing: Briefing) -> Situations:
        tensors = Situations.of([situation_of(briefing)])
        cues = self._network.tasks.cues  # for the network's device and precision
        return Situations(*(t.to(cues if t.is_floating_point() else cues.device) for t in tensors))

    def _unmixed(self) -> torch.autocast:
        """Rounding to 16 bits would change the draws, and saves nothing in so small a network."""
        return torch.autocast(self._network.tasks.cues.device.type, enabled=False)


def _key(request: Request) -> str:
    """Return a hash of all that a belief depends on."""
    briefing, known = request
    past = (briefing.dialogue, briefing.actions, briefing.targets)
    return hash_value(past, briefing.is_whole_task, known)
