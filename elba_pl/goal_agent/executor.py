"""The executor that follows goals: it acts on the belief's best guess, with memory and skills."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from elba_pl.contracts.agent import (
    Account,
    Consultation,
    Decision,
    GivenUp,
    Move,
    RolloutAgent,
)
from elba_pl.contracts.coverage import decide
from elba_pl.contracts.goals import GoalBelief, GoalPlanner
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import held_after
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.config import ActingConfig
from elba_pl.goal_agent.planning.follower import GoalFollower, outline
from elba_pl.goal_agent.planning.planner import targets_of
from elba_pl.language.plans import subgoal_texts
from elba_pl.teach.actions import Action


class GoalEpisode:
    """One episode, which begins with the goal that its belief suggests."""

    def __init__(self, config: ActingConfig, briefing: Briefing, belief: GoalBelief) -> None:
        self.briefing, self.follower = briefing, GoalFollower(briefing, config)
        self.first_goal = decide(belief)
        self.follower.pursue(self.first_goal)

    def observe(self, view: Observation) -> None:
        """Take in the present view, which also shows how the last move went."""
        assert view.percept is not None, "an agent that follows goals must be granted a percept"
        self.follower.memory.observe(view.percept)

    def decide(self) -> Decision:
        """Return the next move, which is Stop once it can do no more for its goal."""
        return self.follower.move() or Move(Action.STOP)

    def account(self) -> Account:
        """Return what it set out to do, its plans, and what it gave up on."""
        given_up: list[GivenUp] = [
            (outcome.about, "not_found" if outcome.reason == "not_found" else "interaction_failed")
            for outcome in self.follower.failures
        ]
        return Account(self.follower.goal, self.follower.plans, list(dict.fromkeys(given_up)))


EpisodeT = TypeVar("EpisodeT", bound=GoalEpisode)


class GoalExecutor(RolloutAgent, Generic[EpisodeT]):
    """Plays an episode in each slot. Alone, it is the silent agent.

    Args:
        planner: Says what is probably wanted.
        open_episode: Makes an episode from its past and the belief about it.
    """

    def __init__(
        self, planner: GoalPlanner, open_episode: Callable[[Briefing, GoalBelief], EpisodeT]
    ) -> None:
        self._planner, self._open_episode = planner, open_episode
        self.episodes: dict[int, EpisodeT] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        beliefs = self._planner.beliefs(list(briefings.values()))
        for (slot, briefing), belief in zip(briefings.items(), beliefs, strict=True):
            self.episodes[slot] = self._open_episode(briefing, belief)

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        for slot, view in observations.items():
            self.episodes[slot].observe(view)
        return {slot: self.episodes[slot].decide() for slot in observations}

    def first_plan(self, slot: int) -> Plan | None:
        """Return the plan that the episode began with, as the paper words sub-goals."""
        if (episode := self.episodes.get(slot)) is None:
            return None
        held = held_after(episode.follower.memory.past)
        return subgoal_texts(outline(targets_of(episode.first_goal), held), held)

    def account(self, slot: int) -> Account | None:
        return self.episodes[slot].account() if slot in self.episodes else None

    def end(self, slot: int) -> list[Consultation]:
        self.episodes.pop(slot, None)
        return []
