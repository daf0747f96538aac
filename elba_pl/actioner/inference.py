"""E.T. behind the `Actioner` interface, with keys and values kept between steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from elba_pl.actioner.network import EpisodicTransformer
from elba_pl.actioner.vocabulary import CHOICE_STEP_IDS, PAD, Vocabulary, step_id
from elba_pl.contracts.timeline import Briefing, Frames
from elba_pl.learning.belief import Belief
from elba_pl.teach.actions import ACTIONS


@dataclass(frozen=True)
class _Reading:
    hidden: Tensor  # (width,)
    memory: Tensor  # (1 + words + steps, layers, 2 × width): the latest action, language, frames


@dataclass(frozen=True)
class ETState:
    dialogue: tuple[int, ...]
    pairs: tuple[tuple[int, ...], ...]  # kept questions with their answers, oldest first
    words: tuple[int, ...]  # what the network reads of both
    actions: tuple[int, ...]
    frames: Tensor  # (steps, width)
    object_skip: Tensor | None = None  # this and `reading` are None before the first view
    reading: _Reading | None = None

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
                    frames=self._see(briefing.frames[recent])[0],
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
        stepped = iter(self._step([state for state in grown if state.reading is not None]))
        return [self._read(state) if state.reading is None else next(stepped) for state in grown]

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
            trials.append(self._read(replace(state, pairs=tuple(pairs), words=words)))
        return trials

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
        frames, reading = torch.cat((state.frames, frame[None])), state.reading
        if len(frames) > self.config.max_steps:
            kept = self.config.history_steps
            actions, frames, reading = actions[-kept:], frames[-kept - 1 :], None
        if state.length + len(frames) > self.config.positions:
            reading = None
        return replace(state, actions=actions, frames=frames, object_skip=skip, reading=reading)

    def _read(self, state: ETState) -> ETState:
        words = state.words
        actions = self._tensor([[*state.actions, 0]])  # nothing attends to the last action
        encoded = self.network(self._tensor([words]), state.frames[None], actions, last_only=True)
        memory = torch.stack([layer[0] for layer in encoded.memory], 1)
        seen = memory[len(words) : len(words) + len(state.frames)]
        kept = torch.cat((memory[-2:-1], memory[: state.length], seen))
        return replace(state, reading=_Reading(encoded.hidden[0, 0], kept))

    def _step(self, states: list[ETState]) -> list[ETState]:
        if not states:
            return []
        memories = [state.reading.memory for state in states if state.reading]
        lengths = self._tensor([len(memory) for memory in memories])
        padded = pad_sequence(memories, batch_first=True)
        is_key = torch.arange(padded.shape[1], device=padded.device) < lengths[:, None]
        is_key[:, 0] = self._tensor([len(state.actions) > 1 for state in states])
        encoded = self.network.step(
            padded.transpose(1, 2),
            is_key,
            lengths - 1,
            self._tensor([state.actions[-1] for state in states]),
            torch.stack([state.frames[-1] for state in states]),
        )
        added = torch.stack(encoded.memory, 2)
        return [
            replace(state, reading=_Reading(hidden[0], torch.cat((new[:1], old[1:], new[1:]))))
            for state, hidden, old, new in zip(states, encoded.hidden, memories, added, strict=True)
        ]
