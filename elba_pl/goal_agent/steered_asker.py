"""The goal agent, with somebody else deciding when and what it asks."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from elba_pl.contracts.agent import Consultation, Decision, Inquiry
from elba_pl.contracts.ask_context import AskContext, ContextPolicy, Proposal, Vector
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer
from elba_pl.goal_agent.asker import GoalAskingAgent
from elba_pl.goal_agent.asking.chooser import Ranking
from elba_pl.goal_agent.asking.conditions import Option
from elba_pl.goal_agent.asking.posterior import Posterior
from elba_pl.goal_agent.belief.planning import LearnedGoalPlanner
from elba_pl.language.questions import MISSING, WHAT_NEXT


class _Moment(NamedTuple):
    """A decision is offered again only when one of these has changed."""

    questions: int
    has_work: bool
    long_search: tuple[Option, int] | None  # the latest: its question, and its first step


class SteeredAsker(GoalAskingAgent):
    """Waits wherever a question could matter, and always before an episode's first action.

    For a slot that waits, `act` and `resume` return an empty inquiry, and `steer` its decision.

    Attributes:
        waiting: What each such slot shows whoever decides.
    """

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self.waiting: dict[int, AskContext] = {}
        self._moments: dict[int, _Moment] = {}
        self._rankings: dict[int, dict[str, Ranking]] = {}  # of a slot that waits, by kind
        self._chosen: Ranking | None = None

    def steer(self, slot: int, kind: str | None) -> Decision:
        """Ask the best question of a kind. With None, or no question of that kind, act on."""
        del self.waiting[slot]
        self._chosen = self._rankings.pop(slot).get(kind or "")
        return super()._decide(slot, may_ask=True)

    def context(self, slot: int, rankings: Mapping[str, Ranking] | None = None) -> AskContext:
        """Return a slot's present state, with the best candidate of each of these rankings."""
        posterior = self.conversations[slot].listener.understanding.posterior
        episode = self.executor.episodes[slot]
        return AskContext(
            episode.briefing.episode_id,
            episode.follower.memory.steps,
            dict(self._measure(slot)),
            1 - max(posterior.belief.weights),
            None if self._rules.budget is None else self._left(slot),
            slot in self._moments and self._moments[slot].has_work,
            {
                kind: Proposal(each.best.question().text, max(each.scores))
                for kind, each in (rankings or {}).items()
            },
            partial(_hidden_state, posterior),
        )

    def end(self, slot: int) -> list[Consultation]:
        for by_slot in (self.waiting, self._moments, self._rankings):
            by_slot.pop(slot, None)
        return super().end(slot)

    def _ranking(self, slot: int) -> Ranking | None:
        return self._chosen

    def _decide(self, slot: int, may_ask: bool) -> Decision:
        follower, before = self.executor.episodes[slot].follower, self._moments.get(slot)
        has_work, search = follower.peek() is not None, self._search_question(slot)
        long_search = before.long_search if before else None
        if search and follower.skills.search_steps >= self._rules.wait:
            long_search = search, follower.memory.steps - follower.skills.search_steps
        else:
            search = None
        now = _Moment(len(self.conversations[slot].asked), has_work, long_search)
        self._moments[slot] = now
        is_open = now != before and self._left(slot) > 0
        rankings = self._by_kind(slot, has_work, search) if is_open else {}
        if before and not rankings:
            return super()._decide(slot, may_ask=False)
        self._rankings[slot], self.waiting[slot] = rankings, self.context(slot, rankings)
        return Inquiry((), preview=False)

    def _by_kind(self, slot: int, has_work: bool, search: Option | None) -> dict[str, Ranking]:
        rankings = {search.kind.name: Ranking([search], [1.0])} if search else {}
        if self._may_ask_about_goal(self.conversations[slot]):
            ranking = self._about_goal(slot, not has_work)
            for option, score in zip(ranking.options, ranking.scores, strict=True):
                kind = "what_next" if option.kind in (WHAT_NEXT, MISSING) else option.kind.name
                own = rankings.setdefault(kind, Ranking([], []))
                own.options.append(option)
                own.scores.append(score)
        return rankings


class PolicyAsker(SteeredAsker):
    """An `Agent` that a policy steers, for all the waiting slots at once.

    Args:
        steering: The policy.
        parts: Those of a `GoalAskingAgent`, whose own timing is not used.
    """

    def __init__(self, steering: ContextPolicy, *parts: Any) -> None:
        super().__init__(*parts)
        self._steering = steering

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        return {**super().act(observations), **self._steer_all()}

    def resume(self, answers: Mapping[int, Sequence[Answer | None]]) -> Mapping[int, Decision]:
        return {**super().resume(answers), **self._steer_all()}

    def _steer_all(self) -> dict[int, Decision]:
        if not (slots := list(self.waiting)):
            return {}
        kinds = self._steering.choose(list(self.waiting.values()))
        return {slot: self.steer(slot, kind) for slot, kind in zip(slots, kinds, strict=True)}


def _hidden_state(posterior: Posterior) -> Vector:
    if not isinstance(posterior.planner, LearnedGoalPlanner):  # it is told the goal
        return np.zeros(0, np.float32)
    return posterior.planner.hidden_state(posterior.briefing)
