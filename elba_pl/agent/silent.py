"""The Actioner alone: the paper's baseline, and the base of the agent that asks."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from elba_pl.contracts.agent import Decision, Move, SilentAgent
from elba_pl.contracts.timeline import Briefing, Frames
from elba_pl.learning.belief import Actioner, Belief
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES


@dataclass
class Episode:
    briefing: Briefing
    state: Any
    step: int = 0
    last_action: Action | None = None


class ActionerAgent(SilentAgent):
    def __init__(self, actioner: Actioner[Any]) -> None:
        self.actioner = actioner
        self.episodes: dict[int, Episode] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        states = self.actioner.start(list(briefings.values()))
        for (slot, briefing), state in zip(briefings.items(), states, strict=True):
            self.episodes[slot] = Episode(briefing, state)

    def act(self, frames: Mapping[int, Frames]) -> Mapping[int, Decision]:
        self.observe(frames)
        return self.move(frames.keys())

    def observe(self, frames: Mapping[int, Frames]) -> None:
        episodes = [self.episodes[slot] for slot in frames]
        states = self.actioner.advance(
            [e.state for e in episodes], [e.last_action for e in episodes], list(frames.values())
        )
        for episode, state in zip(episodes, states, strict=True):
            episode.state = state

    def belief(self, slots: Collection[int]) -> Belief:
        return self.actioner.belief([self.episodes[slot].state for slot in slots])

    def move(self, slots: Collection[int]) -> dict[int, Decision]:
        """Take the likeliest action and object (Eq. 6 and 7)."""
        if not slots:
            return {}
        actions, objects = (logits.argmax(-1).tolist() for logits in self.belief(slots).logits())
        moves: dict[int, Decision] = {}
        for slot, action_index, object_index in zip(slots, actions, objects, strict=True):
            action, episode = ACTIONS[action_index], self.episodes[slot]
            moves[slot] = Move(
                action, OBJECT_CLASSES[object_index] if action in INTERACTIONS else None
            )
            episode.last_action, episode.step = action, episode.step + 1
        return moves
