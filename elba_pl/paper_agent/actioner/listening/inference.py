"""The listening E.T., a token at a time with its keys and values kept, and its executor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from elba_pl.contracts.agent import Move
from elba_pl.contracts.timeline import Briefing, Frames
from elba_pl.learning.belief import Belief
from elba_pl.paper_agent.actioner.et.network import without_cudnn_attention
from elba_pl.paper_agent.actioner.listening.network import Cues, ListeningTransformer, opening
from elba_pl.paper_agent.actioner.tape import Tape
from elba_pl.paper_agent.executor import EpisodeState, Executor
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, Action
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES


class _Sight(NamedTuple):
    """The present step, and what its latest token makes of it."""

    token: Tensor
    cells: Tensor
    sought: Tensor
    hidden: Tensor


class ListeningState(NamedTuple):
    memory: Tape  # keys and values, (layers, 2, heads, tokens, head width)
    opening: int  # how many of those tokens are the past's
    sight: _Sight | None = None  # None before the first view


class ListeningActioner:
    def __init__(self, network: ListeningTransformer) -> None:
        self.network = network
        self.config = network.config

    @torch.no_grad()
    @without_cudnn_attention
    def start(self, briefings: Sequence[Briefing]) -> list[ListeningState]:
        pasts = [opening(briefing, self.config.history_events) for briefing in briefings]
        lengths, kept = [len(past) for past in pasts], []

        def attend(depth: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            kept.append(torch.stack((keys, values), 1))
            return scaled_dot_product_attention(queries, keys, values, is_causal=True)

        tokens = pad_sequence(list(self.network.recall(pasts).split(lengths)), batch_first=True)
        self.network.upper(self.network.lower(tokens, attend), attend)
        memories = zip(torch.stack(kept, 1), lengths, strict=True)
        return [
            ListeningState(Tape(memory[..., :length, :]), length) for memory, length in memories
        ]

    @torch.no_grad()
    def advance(
        self, states: Sequence[ListeningState], cues: Sequence[Cues], frames: Sequence[Frames]
    ) -> list[ListeningState]:
        device = self.network.slopes.device
        pixels = torch.from_numpy(np.stack(frames)).to(device)
        tokens, cells = self.network.see(pixels, torch.tensor(cues, device=device))
        return self._extended(states, tokens, tokens, cells)

    @torch.no_grad()
    def try_utterances(
        self, states: Sequence[ListeningState], utterances: Sequence[Sequence[str]]
    ) -> list[ListeningState]:
        rows = [(state.sight.token, state.sight.cells) for state in states if state.sight]
        steps, cells = map(torch.stack, zip(*rows, strict=True))
        heard = self.network.hear([" ".join(texts) for texts in utterances])
        return self._extended(states, steps + heard, steps, cells)

    def belief(self, states: Sequence[ListeningState]) -> Belief:
        rows = [(state.sight.hidden, state.sight.sought) for state in states if state.sight]
        hidden, sought = map(torch.stack, zip(*rows, strict=True))
        return Belief(hidden, sought, self.network.heads)

    @without_cudnn_attention
    def _extended(
        self, states: Sequence[ListeningState], tokens: Tensor, steps: Tensor, cells: Tensor
    ) -> list[ListeningState]:
        """Add a token, (episodes, width), to each state. It belongs to these steps and maps."""
        network = self.network
        tapes, views = zip(*(state.memory.extended() for state in states), strict=True)
        counts = [len(tape) - state.opening for tape, state in zip(tapes, states, strict=True)]
        fading = network.fading(torch.arange(max(counts) - 1, -1, -1, device=tokens.device)[None])
        fading = fading.to(views[0].dtype)[None]
        biases = [
            pad(fading[..., -n:], (s.opening, 0)) for n, s in zip(counts, states, strict=True)
        ]

        def attend(depth: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            added, mixed = torch.stack((keys, values), 1), []
            for view, query, new, bias in zip(views, queries.split(1), added, biases, strict=True):
                memory = view[depth]
                memory[..., -1:, :] = new
                mixed.append(scaled_dot_product_attention(query, memory[:1], memory[1:], bias))
            return torch.cat(mixed)

        lower = network.lower(tokens[:, None], attend)
        sought = network.seek(lower)
        hidden = network.upper(lower + network.look(sought, cells), attend)
        sights = map(_Sight, steps, cells, sought[:, 0], hidden[:, 0])
        return list(map(ListeningState, tapes, (state.opening for state in states), sights))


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
