"""E.T.'s executor. Alone, it is the paper's baseline."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from elba_pl.contracts.agent import Decision, Fault, Move
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Reading
from elba_pl.contracts.timeline import Briefing
from elba_pl.paper_agent.executor import EpisodeState, Executor
from elba_pl.teach.actions import CHOICES, INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

_NO_ACTION = ""  # what TEACh's E.T. makes of Stop, whose id is also that of padding


@dataclass(kw_only=True)
class ETEpisodeState(EpisodeState):
    """One episode, as E.T.'s executor knows it."""

    last_action: str | None = None
    views: Counter[int] = field(default_factory=Counter)  # how often each frame was seen


class ETExecutor(Executor):
    """Takes the Actioner's likeliest action, and follows no plan.

    It stops on seeing one frame more than `patience` times. That is not in the paper: a cloned
    policy falls into cycles, such as picking something up and putting it down, and would spend
    most of an evaluation's time on them.
    """

    episodes: dict[int, ETEpisodeState]

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        states = self.actioner.start(list(briefings.values()))
        for (slot, briefing), state in zip(briefings.items(), states, strict=True):
            self.episodes[slot] = ETEpisodeState(briefing=briefing, actioner_state=state)

    def observe(self, observations: Mapping[int, Observation]) -> None:
        episodes = [self.episodes[slot] for slot in observations]
        frames = [observation.frame for observation in observations.values()]
        states = self.actioner.advance(
            [e.actioner_state for e in episodes], [e.last_action for e in episodes], frames
        )
        for episode, state, observation in zip(
            episodes, states, observations.values(), strict=True
        ):
            episode.view_id = observation.view_id
            episode.views[episode.view_id] += 1
            episode.actioner_state = state

    def receive(self, readings: Mapping[int, Reading]) -> None:
        """Do nothing: E.T. has no memory but its dialogue, which holds the kept answers."""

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
            if 0 < self.config.patience < episode.views[episode.view_id]:
                action = Action.STOP
            elif action == Action.STOP and not self.actioner.can_stop:
                action = _NO_ACTION
            moves[slot] = Move(
                action, OBJECT_CLASSES[object_index] if action in INTERACTIONS else None
            )
            episode.last_action, episode.step = action, episode.step + 1
        return moves
