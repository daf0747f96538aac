"""The part of the agent that moves: it steps an Actioner, and keeps the plan up to date."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from elba_pl.contracts.agent import (
    Account,
    Consultation,
    Decision,
    Fault,
    Move,
    RolloutAgent,
)
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import Interaction
from elba_pl.contracts.questioner import Plan, TypedPlanner
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.timeline import Briefing
from elba_pl.learning.belief import Actioner, Belief
from elba_pl.paper_agent.config import ExecutorConfig
from elba_pl.paper_agent.tracker import Tracker
from elba_pl.teach.actions import Action

# Nats that a move loses for each time that it was made from this view, and for having failed there.
_REPEATED, _FAILED = 2.0, 2000.0


class Trial(NamedTuple):
    """What the Actioner would make of some episodes, had it heard a question and its answer."""

    belief: Belief  # a row for each of `actioner_states`
    actioner_states: dict[int, Any]  # by slot


@dataclass(kw_only=True)
class EpisodeState:
    """One episode, as the agent knows it from its own actions and views."""

    briefing: Briefing
    actioner_state: Any
    tracker: Tracker
    has_flicker: bool = False  # whether water and flames may change the view by themselves
    step: int = 0  # actions taken so far
    view: Observation = field(init=False)  # set by the first `see`
    last_move: Move | None = None
    failed: bool = False  # whether that move did
    views: Counter[int] = field(default_factory=Counter)  # how often each was seen
    _penalties: Counter[tuple[int, Move]] = field(default_factory=Counter)

    def see(self, view: Observation) -> None:
        """Take in the next view. TEACh gives no flag for success, but a failure changes nothing."""
        if move := self.last_move:
            if self.has_flicker and view.is_like(self.view):
                view = self.view
            self.failed = view.view_id == self.view.view_id
            self._penalties[self.view.view_id, move] += _FAILED if self.failed else _REPEATED  # type: ignore[assignment]
            target = move.object_class
            done = Interaction(Action(move.action), target) if target else None
            self.tracker.note(done, worked=not self.failed)
        self.view = view
        self.views[view.view_id] += 1

    def penalty(self, move: Move) -> float:
        """Return the nats that a move loses for having been made from the present view."""
        return self._penalties[self.view.view_id, move]


class Executor(RolloutAgent):
    """Turns an Actioner into moves, for many episodes at once, one in each slot.

    Alone, it is the silent agent. `ELBAAgent` asks its questions between `observe` and `move`.
    It stops on seeing one frame more than `patience` times, which ends cycles.

    Args:
        actioner: The network, of the architecture that the subclass is written for.
        planner: None for an agent that needs no plan.
        config: Its limits.
    """

    state: ClassVar[type[EpisodeState]] = EpisodeState

    def __init__(
        self, actioner: Actioner[Any], planner: TypedPlanner | None, config: ExecutorConfig
    ) -> None:
        self.actioner, self.planner, self.config = actioner, planner, config
        self.episodes: dict[int, EpisodeState] = {}

    @abstractmethod
    def _look(self, episodes: Sequence[EpisodeState]) -> Sequence[object]:
        """Return the Actioner's states after each episode's last move and present view."""

    @abstractmethod
    def _choose(
        self, episode: EpisodeState, actions: list[float], objects: list[float]
    ) -> Move | Fault:
        """Return an episode's move, given the Actioner's logits."""

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        """Start an episode in each of these slots."""
        states = self.actioner.start(list(briefings.values()))
        for (slot, past), state in zip(briefings.items(), states, strict=True):
            tracker = Tracker(past, self.config.subgoal_steps)
            self.episodes[slot] = self.state(
                briefing=past,
                actioner_state=state,
                tracker=tracker,
                has_flicker=self.config.has_flicker,
            )

    def observe(self, observations: Mapping[int, Observation]) -> None:
        """Take in each slot's present view, which also shows how its last move went."""
        episodes = [self.episodes[slot] for slot in observations]
        for episode, view in zip(episodes, observations.values(), strict=True):
            episode.see(view)
        self.replan(observations)
        for episode, state in zip(episodes, self._look(episodes), strict=True):
            episode.actioner_state = state

    def replan(self, slots: Iterable[int]) -> None:
        """Plan in those of these slots whose plan is yet to be made, or is out of date."""
        episodes = [self.episodes[slot] for slot in slots]
        due = [e for e in episodes if e.tracker.is_due(self.config.replans)]
        if self.planner and due:
            pasts = [episode.tracker.past for episode in due]
            for episode, plan in zip(due, self.planner.typed_plans(pasts), strict=True):
                episode.tracker.adopt(plan, episode.step)

    def intentions(self, slots: Collection[int], belief: Belief) -> list[Move | Fault]:
        """Return the move that the Actioner would make in each slot, on this belief."""
        rows = zip(slots, *(each.tolist() for each in belief.logits()), strict=True)
        return [self._choose(self.episodes[slot], *logits) for slot, *logits in rows]

    def move(self, slots: Collection[int]) -> dict[int, Decision]:
        """Choose the next move of each of these slots, and count it as made."""
        if not slots:
            return {}
        moves: dict[int, Decision] = {}
        for slot, intended in zip(slots, self.intentions(slots, self.belief(slots)), strict=True):
            episode = self.episodes[slot]
            is_stuck = 0 < self.config.patience < episode.views[episode.view.view_id]
            moves[slot] = move = Move(Action.STOP) if is_stuck else intended
            if isinstance(move, Move):
                episode.last_move, episode.step = move, episode.step + 1
        return moves

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        """Observe and move, with no question between."""
        self.observe(observations)
        return self.move(observations.keys())

    def belief(self, slots: Collection[int]) -> Belief:
        """Return the Actioner's output at the present step, with a row for each slot."""
        return self.actioner.belief([self.episodes[slot].actioner_state for slot in slots])

    def try_answers(self, pairs: Mapping[int, Candidate]) -> Trial:
        """Let the Actioner hear an answered question in each slot. Nothing changes until `keep`."""
        states = [self.episodes[slot].actioner_state for slot in pairs]
        texts = [(c.question.text, c.answer.text if c.answer else "") for c in pairs.values()]
        tried = self.actioner.try_utterances(states, texts)
        return Trial(self.actioner.belief(tried), dict(zip(pairs, tried, strict=True)))

    def keep(self, trial: Trial, pairs: Mapping[int, Candidate]) -> None:
        """Go on in these slots as having heard the trial's pairs."""
        for slot in pairs:
            self.episodes[slot].actioner_state = trial.actioner_states[slot]

    def first_plan(self, slot: int) -> Plan | None:
        """Return the plan that the episode began with, if it had one."""
        plans = self.episodes[slot].tracker.plans if slot in self.episodes else []
        return plans[0][1] if plans else None

    def account(self, slot: int) -> Account | None:
        """Return its plans, and what it gave up on. It has no goal in mind."""
        tracker = self.episodes[slot].tracker if slot in self.episodes else None
        return Account(None, tracker.plans, tracker.given_up) if tracker and tracker.plans else None

    def end(self, slot: int) -> list[Consultation]:
        self.episodes.pop(slot, None)
        return []
