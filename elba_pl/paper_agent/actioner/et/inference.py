"""E.T. a step at a time, with its keys and values kept or recomputed, and its executor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import torch
from torch import Tensor

from elba_pl.contracts.agent import Fault, Move
from elba_pl.contracts.timeline import Briefing, Frames
from elba_pl.learning.batches import chunks
from elba_pl.learning.belief import Belief
from elba_pl.paper_agent.actioner.et import incremental
from elba_pl.paper_agent.actioner.et.incremental import Past, Reading
from elba_pl.paper_agent.actioner.et.network import EpisodicTransformer
from elba_pl.paper_agent.actioner.et.vocabulary import CHOICE_STEP_IDS, PAD, Vocabulary, step_id
from elba_pl.paper_agent.actioner.tape import Tape
from elba_pl.paper_agent.executor import EpisodeState, Executor
from elba_pl.teach.actions import ACTIONS, CHOICES, INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

_PASS_NUMBERS = 1 << 19  # tokens × width in one fresh pass; more falls out of the cache of a CPU


@dataclass(frozen=True)
class ETState:
    dialogue: tuple[int, ...]
    pairs: tuple[tuple[int, ...], ...]  # kept questions with their answers, oldest first
    words: tuple[int, ...]  # what the network reads of both
    actions: tuple[int, ...]
    frames: Tape  # (steps, width)
    object_skip: Tensor | None = None  # this and `reading` are None before the first view
    reading: Reading | None = None

    @property
    def length(self) -> int:
        """How many of the words reach the joint encoder."""
        return len(self.words) - self.words.count(PAD)


class ETActioner:
    def __init__(self, network: EpisodicTransformer, vocabulary: Vocabulary) -> None:
        self.network = network
        self.vocabulary = vocabulary
        self.config = network.config
        self.can_stop = not self.config.quirks.cannot_stop
        self._choices = CHOICE_STEP_IDS[
            : None if self.config.quirks.may_choose_speech else len(ACTIONS)
        ]

    @torch.no_grad()
    def start(self, briefings: Sequence[Briefing]) -> list[ETState]:
        recent = slice(-self.config.history_steps, None)
        states = []
        for briefing in briefings:
            said = self.vocabulary.encode(utterance.text for utterance in briefing.dialogue)
            dialogue = tuple(said[-self.config.dialogue_tokens :])
            states.append(
                ETState(
                    dialogue=dialogue,
                    pairs=(),
                    words=(*dialogue, self.vocabulary.end_of_dialogue),
                    actions=tuple(map(step_id, briefing.actions[recent])),
                    frames=Tape(self._see(briefing.frames[recent])[0]),
                )
            )
        return states

    @torch.no_grad()
    def advance(
        self, states: Sequence[ETState], actions: Sequence[str | None], frames: Sequence[Frames]
    ) -> list[ETState]:
        embeddings, skips = self._see(np.stack(frames))
        grown = [
            self._grow(*arguments)
            for arguments in zip(states, actions, embeddings, skips, strict=True)
        ]
        if going := {row: state.reading for row, state in enumerate(grown) if state.reading}:
            taken = [grown[row].actions[-1] for row in going]
            stepped = incremental.step(self.network, [*going.values()], taken, embeddings[[*going]])
            for row, reading in zip(going, stepped, strict=True):
                grown[row] = replace(grown[row], reading=reading)
        return self._with_readings(grown)

    @torch.no_grad()
    def try_utterances(
        self, states: Sequence[ETState], utterances: Sequence[Sequence[str]]
    ) -> list[ETState]:
        """New words change every token's state and position, so each trial is a fresh pass."""
        trials = []
        for state, texts in zip(states, utterances, strict=True):
            room = self.config.max_tokens - len(state.dialogue) - 1
            pairs = [*state.pairs, tuple(self.vocabulary.encode(texts))[-room:] if room else ()]
            while sum(map(len, pairs)) > room:
                del pairs[0]
            # Unknown words that were padded go, or they would cut off the answer.
            heard = [word for part in (state.dialogue, *pairs) for word in part if word != PAD]
            words = (*heard, self.vocabulary.end_of_dialogue)
            trials.append(replace(state, pairs=tuple(pairs), words=words, reading=None))
        return self._with_readings(trials)

    def belief(self, states: Sequence[ETState]) -> Belief:
        hidden, skips = [], []
        for state in states:
            assert state.reading is not None and state.object_skip is not None, "advance first"
            hidden.append(state.reading.hidden)
            skips.append(state.object_skip)
        return Belief(torch.stack(hidden), torch.stack(skips), self._heads)

    def _heads(self, hidden: Tensor, object_skip: Tensor) -> tuple[Tensor, Tensor]:
        steps, objects = self.network.heads(hidden, object_skip)
        return steps[:, self._choices], objects

    def _tensor(self, values: object) -> Tensor:
        return torch.tensor(values, device=self.network.positions.device)

    def _see(self, frames: Frames) -> tuple[Tensor, Tensor]:
        return self.network.see(self._tensor(frames))

    def _grow(self, state: ETState, action: str | None, frame: Tensor, skip: Tensor) -> ETState:
        """Append a step. The old reading is dropped if the step cannot simply be added to it."""
        actions = state.actions if action is None else (*state.actions, step_id(action))
        (frames, rows), reading = state.frames.extended(), state.reading
        rows[-1] = frame
        if len(frames) > self.config.max_steps:
            kept = self.config.history_steps
            actions, frames, reading = actions[-kept:], Tape(rows[-kept - 1 :]), None
        if state.length + len(frames) > self.config.positions or not (reading and reading.memory):
            reading = None
        return replace(state, actions=actions, frames=frames, object_skip=skip, reading=reading)

    def _with_readings(self, states: Sequence[ETState]) -> list[ETState]:
        unread = [Past(s.words, s.frames.rows, s.actions) for s in states if s.reading is None]
        fresh = iter(self._read(unread) if unread else ())
        return [state if state.reading else replace(state, reading=next(fresh)) for state in states]

    def _read(self, pasts: Sequence[Past]) -> list[Reading]:
        longest = max(len(past.words) + 2 * len(past.frames) for past in pasts)
        groups = chunks(pasts, max(1, _PASS_NUMBERS // (longest * self.config.width)))
        return [reading for group in groups for reading in incremental.read(self.network, group)]


class RecomputingActioner(ETActioner):
    """Its states keep the frames' visual features, and nothing that comes after them."""

    def _see(self, frames: Frames) -> tuple[Tensor, Tensor]:
        features = self.network.features(self._tensor(frames))
        return features.flatten(1), self.network.embed(features)[1]

    def _read(self, pasts: Sequence[Past]) -> list[Reading]:
        channels, side = cast(tuple[int, int], self.network.visual.shape)
        readings = []
        for words, features, actions in pasts:
            frames, _ = self.network.embed(features.view(-1, channels, side, side))
            ids = self._tensor([words]), self._tensor([[*actions, 0]])  # none attends to the last
            readings.append(Reading(self.network(ids[0], frames[None], ids[1])[0, -1]))
        return readings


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
