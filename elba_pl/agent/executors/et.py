"""The Actioner alone: the paper's baseline, and the base of the agent that asks."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from elba_pl.contracts.agent import Decision, Fault, Move, SilentAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Question
from elba_pl.contracts.timeline import Briefing
from elba_pl.learning.belief import Actioner, Belief
from elba_pl.teach.actions import CHOICES, INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

_NO_ACTION = ""  # what TEACh's E.T. makes of Stop, whose id is also that of padding


@dataclass
class Episode:
    briefing: Briefing
    state: Any
    step: int = 0
    view_id: int = 0
    last_action: str | None = None
    views: Counter[int] = field(default_factory=Counter)  # how often each frame was seen
    is_going_in_circles: bool = False

    @property
    def search_steps(self) -> int:
        """With no tracker, the whole episode is one search."""
        return self.step

    def remember(self, question: Question, answer: str) -> None:
        """E.T. has no memory but its dialogue."""


class ActionerAgent(SilentAgent):
    def __init__(self, actioner: Actioner[Any], patience: int) -> None:
        """The agent stops on seeing one frame more than `patience` times; with 0, never.

        This is not in the paper. A cloned policy falls into cycles, such as picking something up
        and putting it down, and would spend most of an evaluation's time on them.
        """
        self.actioner = actioner
        self.patience = patience
        self.episodes: dict[int, Episode] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        states = self.actioner.start(list(briefings.values()))
        for (slot, briefing), state in zip(briefings.items(), states, strict=True):
            self.episodes[slot] = Episode(briefing, state)

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        self.observe(observations)
        return self.move(observations.keys())

    def observe(self, observations: Mapping[int, Observation]) -> None:
        episodes = [self.episodes[slot] for slot in observations]
        frames = [observation.frame for observation in observations.values()]
        states = self.actioner.advance(
            [e.state for e in episodes], [e.last_action for e in episodes], frames
        )
        for episode, state, observation in zip(
            episodes, states, observations.values(), strict=True
        ):
            view = episode.view_id = observation.view_id
            episode.views[view] += 1
            episode.is_going_in_circles = 0 < self.patience < episode.views[view]
            episode.state = state

    def first_plan(self, slot: int) -> None:
        """E.T. follows no plan."""

    def belief(self, slots: Collection[int]) -> Belief:
        return self.actioner.belief([self.episodes[slot].state for slot in slots])

    def move(self, slots: Collection[int]) -> dict[int, Decision]:
        """Take the likeliest action and object (Eq. 6 and 7)."""
        if not slots:
            return {}
        actions, objects = (logits.argmax(-1).tolist() for logits in self.belief(slots).logits())
        moves: dict[int, Decision] = {}
        for slot, action_index, object_index in zip(slots, actions, objects, strict=True):
            episode = self.episodes[slot]
            if episode.last_action == _NO_ACTION:
                moves[slot] = Fault("E.T. chose Stop, which it cannot take (cannot_stop)")
                continue
            action = CHOICES[action_index]
            if episode.is_going_in_circles:
                action = Action.STOP
            elif action == Action.STOP and not self.actioner.can_stop:
                action = _NO_ACTION
            moves[slot] = Move(
                action, OBJECT_CLASSES[object_index] if action in INTERACTIONS else None
            )
            episode.last_action, episode.step = action, episode.step + 1
        return moves
