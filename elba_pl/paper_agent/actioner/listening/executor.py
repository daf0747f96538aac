"""The listening E.T.'s executor."""

from collections.abc import Sequence

from elba_pl.contracts.agent import Move
from elba_pl.paper_agent.actioner.listening.inference import ListeningActioner
from elba_pl.paper_agent.actioner.listening.network import Cues
from elba_pl.paper_agent.executor import EpisodeState, Executor
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, Action
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES

_UNTAUGHT = (Action.BACKWARD, Action.PAN_LEFT, Action.PAN_RIGHT)  # the expert never takes these
_CHOICES = [(index, action) for index, action in enumerate(ACTIONS) if action not in _UNTAUGHT]


def cues_of(episode: EpisodeState) -> Cues:
    last, held = episode.last_move or Move(Action.STOP), episode.tracker.held
    target = CLASS_INDEX[last.object_class or "None"]
    action = ACTIONS.index(Action(last.action))
    return Cues(action, target, int(episode.failed), CLASS_INDEX[held or "None"])


class ListeningExecutor(Executor):
    """Takes the likeliest move, but shuns those that it has made from the same view.

    The plan reaches this Actioner only as answers, so it may well do something else.
    """

    actioner: ListeningActioner

    def _look(self, episodes: Sequence[EpisodeState]) -> list[object]:
        states, frames = [e.actioner_state for e in episodes], [e.view.frame for e in episodes]
        return [*self.actioner.advance(states, list(map(cues_of, episodes)), frames)]

    def _choose(self, episode: EpisodeState, actions: list[float], objects: list[float]) -> Move:
        target = OBJECT_CLASSES[max(range(1, len(objects)), key=objects.__getitem__)]
        logits = {Move(a, target if a in INTERACTIONS else None): actions[i] for i, a in _CHOICES}
        return max(logits, key=lambda move: logits[move] - episode.penalty(move))
