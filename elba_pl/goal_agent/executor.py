"""The executor that follows goals: it acts on the belief's best guess, with memory and skills."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from elba_pl.contracts.agent import Account, Consultation, Decision, GivenUp, Move, SilentAgent
from elba_pl.contracts.coverage import decide
from elba_pl.contracts.goals import Goal, GoalBelief, GoalPlanner
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import held_after
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.config import ActingConfig
from elba_pl.goal_agent.planning.follower import GoalFollower, outline
from elba_pl.goal_agent.planning.subgoals import targets_of
from elba_pl.language.plans import subgoal_texts
from elba_pl.teach.actions import Action


@dataclass
class GoalEpisode:
    """One episode, as the executor that follows goals knows it."""

    briefing: Briefing
    belief: GoalBelief  # at the start
    follower: GoalFollower
    first_goal: Goal


class GoalExecutor(SilentAgent):
    """Follows a goal in each slot. Alone, it is the silent agent.

    Args:
        planner: Says what is probably wanted.
        config: Its `search_steps`, `memory` and `replanning` are read.
    """

    def __init__(self, planner: GoalPlanner, config: ActingConfig) -> None:
        self.planner, self.config = planner, config
        self.episodes: dict[int, GoalEpisode] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        """Start an episode in each of these slots, with the goal that its belief suggests."""
        beliefs = self.planner.beliefs(list(briefings.values()))
        for (slot, briefing), belief in zip(briefings.items(), beliefs, strict=True):
            follower = GoalFollower(briefing, self.config)
            follower.pursue(decide(belief))
            self.episodes[slot] = GoalEpisode(briefing, belief, follower, follower.goal)

    def observe(self, observations: Mapping[int, Observation]) -> None:
        """Take in each slot's present view, which also shows how its last move went."""
        for slot, view in observations.items():
            assert view.percept is not None, "an agent that follows goals must be granted a percept"
            self.episodes[slot].follower.observe(view.percept)

    def move(self, slots: Collection[int]) -> dict[int, Decision]:
        """Return each slot's next move, which is Stop once it can do no more for its goal."""
        return {slot: self.episodes[slot].follower.move() or Move(Action.STOP) for slot in slots}

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        """Observe and move, with no question between."""
        self.observe(observations)
        return self.move(observations.keys())

    def first_plan(self, slot: int) -> Plan | None:
        """Return the plan that the episode began with, as the paper words sub-goals."""
        if (episode := self.episodes.get(slot)) is None:
            return None
        held = held_after(episode.follower.memory.past)
        return subgoal_texts(outline(targets_of(episode.first_goal), held), held)

    def account(self, slot: int) -> Account | None:
        """Return what the episode set out to do, its plans, and what it gave up on."""
        if slot not in self.episodes:
            return None
        follower = self.episodes[slot].follower
        given_up: list[GivenUp] = [
            (outcome.about, "not_found" if outcome.reason == "not_found" else "interaction_failed")
            for _, outcome in follower.failures
        ]
        return Account(follower.goal, follower.plans, list(dict.fromkeys(given_up)))

    def end(self, slot: int) -> list[Consultation]:
        """Free a slot."""
        self.episodes.pop(slot, None)
        return []
