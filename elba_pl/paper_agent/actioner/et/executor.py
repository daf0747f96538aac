"""The executor of the paper's E.T. Alone, it is the paper's baseline."""

from collections.abc import Sequence

import numpy as np

from elba_pl.contracts.agent import Fault, Move
from elba_pl.paper_agent.actioner.et.inference import ETActioner
from elba_pl.paper_agent.executor import EpisodeState, Executor
from elba_pl.teach.actions import CHOICES, INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

_NO_ACTION = ""  # what TEACh's E.T. makes of Stop, whose id is also that of padding


class ETExecutor(Executor):
    """Takes the likeliest action and object (Eq. 6 and 7)."""

    actioner: ETActioner

    def _look(self, episodes: Sequence[EpisodeState]) -> Sequence[object]:
        actions = [each.last_move.action if each.last_move else None for each in episodes]
        states, frames = [e.actioner_state for e in episodes], [e.view.frame for e in episodes]
        return self.actioner.advance(states, actions, frames)

    def _choose(
        self, episode: EpisodeState, actions: list[float], objects: list[float]
    ) -> Move | Fault:
        if episode.last_move == Move(_NO_ACTION):
            return Fault("E.T. chose Stop, which it cannot take (cannot_stop)")
        action = CHOICES[np.argmax(actions)]
        if action == Action.STOP and not self.actioner.can_stop:
            action = _NO_ACTION
        return Move(action, OBJECT_CLASSES[np.argmax(objects)] if action in INTERACTIONS else None)
