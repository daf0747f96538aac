"""The trained belief over goals, as a `GoalPlanner`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from elba_pl.contracts.goals import Condition, Goal, GoalBelief, GoalPlanner
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.belief.condition_head import Situations, code_of, padded
from elba_pl.goal_agent.belief.cues import cues_of
from elba_pl.goal_agent.belief.network import BeliefNetwork
from elba_pl.goal_agent.belief.search import drawn_conditions, likeliest_tasks
from elba_pl.goal_agent.belief.situation import situation_of
from elba_pl.goal_agent.belief.slots import choices_of
from elba_pl.goal_agent.belief.task_head import CueBatch
from elba_pl.storage.draws import keyed_random
from elba_pl.storage.hashing import hash_value
from elba_pl.storage.memo import Memo

Request = tuple[Briefing, tuple[Condition, ...]]


class Doubt(NamedTuple):
    """How unsure a belief is.

    Attributes:
        entropy: Of the belief, in nats.
        gradient: The norm of the gradient of the loss on the likeliest goal, by `hidden`. The task
            head has no hidden layer, so for a whole task it is by that head's summed cue weights.
        hidden: The state of the condition head's encoder, its members side by side.
    """

    entropy: float
    gradient: float
    hidden: Tensor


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

    def doubts(
        self, briefings: Sequence[Briefing], known: Sequence[Sequence[Condition]] = ()
    ) -> list[Doubt]:
        """Return the entropy and the gradient confusion of each episode's belief."""
        beliefs = self.beliefs(briefings, known)
        # A Trainer tests in inference mode, which `enable_grad` alone does not leave.
        with torch.inference_mode(False), torch.enable_grad(), self._unmixed():
            return [
                self._doubt(briefing, belief, given)
                for briefing, belief, given in zip(
                    briefings, beliefs, known or [()] * len(briefings), strict=True
                )
            ]

    def _belief(self, request: Request) -> GoalBelief:
        briefing, known = request
        with torch.no_grad(), self._unmixed():
            if briefing.is_whole_task:
                return likeliest_tasks(self._network.tasks.choices(self._scores(briefing)))
            head, situation = self._network.conditions, self._situation(briefing)
            rng = np.random.default_rng(
                keyed_random("belief", _key(request)).getrandbits(64) ^ self._seed % 2**64
            )
            hidden = head(situation)
            return drawn_conditions(head, hidden, situation.classes, known, self._samples, rng)

    def _doubt(self, briefing: Briefing, belief: GoalBelief, known: Sequence[Condition]) -> Doubt:
        situation, goal = self._situation(briefing), belief.goals[0]
        state = hidden = self._network.conditions(situation).detach().requires_grad_()
        if goal.task:
            state = self._scores(briefing).detach().requires_grad_()
            choices = torch.tensor([choices_of(goal.task)], device=self._device)
            loss = -self._network.tasks.choices(state).likelihood(choices).sum()
        else:
            loss = self._condition_loss(hidden, situation, goal, known)
        (gradient,) = torch.autograd.grad(loss, state)
        entropy = float(-np.dot(belief.weights, np.log(belief.weights)))
        return Doubt(entropy, float(gradient.norm()), hidden.detach().flatten().cpu())

    def _condition_loss(
        self, hidden: Tensor, situation: Situations, goal: Goal, known: Sequence[Condition]
    ) -> Tensor:
        """Return the loss on the goal's conditions that are not known, after those that are."""
        head, given = self._network.conditions, [code for code in map(code_of, known) if code]
        rest = [code for code in map(code_of, goal.conditions) if code and code not in given]
        choices = head.logits(hidden, situation.classes, padded([given + rest]).to(self._device))
        losses = [
            nn.functional.nll_loss(head.pooled(logits, index), chosen, reduction="none")
            for index, (logits, chosen, _) in enumerate(choices)
        ]
        return torch.cat([each[len(given) :] for each in losses]).sum()

    def _scores(self, briefing: Briefing) -> Tensor:
        scores: Tensor = self._network.tasks(CueBatch.of([cues_of(briefing.dialogue)]))
        return scores

    def _situation(self, briefing: Briefing) -> Situations:
        tensors = Situations.of([situation_of(briefing)])
        cues = self._network.tasks.cues  # for the network's device and precision
        return Situations(*(t.to(cues if t.is_floating_point() else cues.device) for t in tensors))

    @property
    def _device(self) -> torch.device:
        return self._network.tasks.cues.device

    def _unmixed(self) -> torch.autocast:
        """Rounding to 16 bits would change the draws, and saves nothing in so small a network."""
        return torch.autocast(self._device.type, enabled=False)


def _key(request: Request) -> str:
    """Return a hash of all that a belief depends on."""
    briefing, known = request
    past = (briefing.dialogue, briefing.actions, briefing.targets)
    return hash_value(past, briefing.is_whole_task, known)
