"""E.T. a step at a time, and its executor.

`read` and `step` give the last hidden state exactly as `forward` does, for a fraction of the work.
Episodes are packed end to end, with no padding. They share the linear layers, and each attends to
its own keys and values, which are laid out as (2, heads, tokens, head width).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from elba_pl.contracts.agent import Fault, Move
from elba_pl.contracts.timeline import Briefing, Frames
from elba_pl.learning.batches import chunks
from elba_pl.learning.belief import Belief
from elba_pl.paper_agent.actioner.et.network import (
    EpisodicTransformer,
    Layer,
    joint_mask,
    layers_of,
    without_cudnn_attention,
)
from elba_pl.paper_agent.actioner.et.vocabulary import CHOICE_STEP_IDS, PAD, Vocabulary, step_id
from elba_pl.paper_agent.actioner.tape import Tape
from elba_pl.paper_agent.executor import EpisodeState, Executor
from elba_pl.teach.actions import ACTIONS, CHOICES, INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES


class Past(NamedTuple):
    words: Sequence[int]
    frames: Tensor  # (steps, width)
    actions: Sequence[int]  # one fewer: action t follows frame t


class Reading(NamedTuple):
    hidden: Tensor  # (width,)
    memory: Tape | None = None  # (layers, 2, heads, words + frames, head width)
    action: Tensor | None = None  # the same for the latest action; none is attended to for longer


def read(network: EpisodicTransformer, pasts: Sequence[Past]) -> list[Reading]:
    """A fresh pass. A layer is run only on the tokens that the last frame depends on."""
    tokens, words = _joint_input(network, pasts)
    steps, stack = [len(past.frames) for past in pasts], layers_of(network.joint_layers)
    masks = [joint_mask(w, s, tokens.device)[:-1, :-1] for w, s in zip(words, steps, strict=True)]
    kept: list[list[Tensor]] = [[] for _ in pasts]
    for depth, layer in enumerate(stack):
        sizes = [mask.shape[1] for mask in masks]
        memories = _by_head(layer, layer.memory(tokens)).split(sizes, 2)
        parts = []
        for row, own in enumerate(tokens.split(sizes)):
            kept[row].append(memories[row])
            needed = (words[row] + steps[row], len(stack) - 1 - depth, steps[row] > 1)
            parts.append(_needed(own, *needed))
            masks[row] = _needed(masks[row], *needed)
        tokens = torch.cat(parts)
        queries = layer.queries(tokens).split([len(part) for part in parts], 1)
        tokens = layer.absorb(tokens, _attend(queries, memories, masks))
        if layer is not stack[-1]:
            masks = [
                _needed(mask.T, w + s, len(stack) - 1 - depth, s > 1).T
                for mask, w, s in zip(masks, words, steps, strict=True)
            ]
    return [
        Reading(
            hidden,
            Tape(torch.stack([memory[:, :, : w + s] for memory in layers])),
            torch.stack([memory[:, :, -1:] for memory in layers]) if s > 1 else None,
        )
        for hidden, layers, w, s in zip(tokens, kept, words, steps, strict=True)
    ]


def step(
    network: EpisodicTransformer,
    readings: Sequence[Reading],
    actions: Sequence[int],
    frames: Tensor,
) -> list[Reading]:
    """Add action t - 1 and frame t, (episodes, width), to each reading."""
    tapes, views = zip(*(r.memory.extended(scratch=2) for r in readings if r.memory), strict=True)
    numbers = torch.tensor([actions, [len(tape) - 1 for tape in tapes]], device=frames.device)
    action, position = numbers
    pair = (
        frames + network.positions[position],
        network.action_table(action) + network.positions[position - 1],
    )
    tokens = network.joint_norm(torch.stack(pair, 1))
    masks = []
    for reading, view in zip(readings, views, strict=True):
        view[..., -1:, :] = 0 if reading.action is None else reading.action
        whole = _step_mask(reading.action is not None, network.config.positions, frames.device)
        masks.append(whole[:, -view.shape[-2] :])
    latest, stack = [], layers_of(network.joint_layers)
    for depth, layer in enumerate(stack):
        added = _by_head(layer, layer.memory(tokens))
        latest.append(added[..., 1:, :])
        memories = [view[depth] for view in views]
        for memory, new in zip(memories, added, strict=True):
            memory[:, :, -3:-1] = new
        if layer is stack[-1]:
            tokens, masks = tokens[:, :1], [mask[:1] for mask in masks]
        mixed = _attend(layer.queries(tokens).unbind(), memories, masks)
        tokens = layer.absorb(tokens, mixed.view_as(tokens))
    return list(map(Reading, tokens[:, 0], tapes, torch.stack(latest, 1)))


def _joint_input(network: EpisodicTransformer, pasts: Sequence[Past]) -> tuple[Tensor, list[int]]:
    """Each episode's language, frames and actions in turn; and how many words each has there."""
    positions, lengths = network.positions, [len(past.words) for past in pasts]

    def numbers(rows: Sequence[Sequence[int]]) -> Tensor:
        return torch.tensor([*chain(*rows)], dtype=torch.long, device=positions.device)

    ids, places = numbers([past.words for past in pasts]), numbers([*map(range, lengths)])
    language = network.language_norm(network.word_table(ids) + positions[places])
    are_words = (ids != PAD)[None].split(lengths, 1)
    for layer in layers_of(network.language_layers):
        memories = _by_head(layer, layer.memory(language)).split(lengths, 2)
        mixed = _attend(layer.queries(language).split(lengths, 1), memories, are_words)
        language = layer.absorb(language, mixed)
    spoken = (language + positions[places]).split(lengths)
    actions = network.action_table(numbers([past.actions for past in pasts]))
    counts, parts = [len(past.words) - past.words.count(PAD) for past in pasts], []
    for past, count, words, done in zip(
        pasts, counts, spoken, actions.split([len(past.actions) for past in pasts]), strict=True
    ):
        first = min(count, len(positions) - len(past.frames))
        timing = positions[first : first + len(past.frames)]
        parts += [words[:count], past.frames + timing, done + timing[:-1]]
    return network.joint_norm(torch.cat(parts)), counts


def _needed(rows: Tensor, seen: int, layers_left: int, has_action: bool) -> Tensor:
    """Of rows for `seen` words and frames, and then actions, those that later layers need."""
    if layers_left == 0:
        return rows[seen - 1 : seen]
    return torch.cat((rows[:seen], rows[-1:])) if layers_left == 1 and has_action else rows


def _by_head(layer: Layer, memory: Tensor) -> Tensor:
    return memory.unflatten(-1, (2, layer.self_attn.num_heads, -1)).movedim(-4, -2)


@without_cudnn_attention
def _attend(
    queries: Sequence[Tensor], memories: Sequence[Tensor], masks: Sequence[Tensor]
) -> Tensor:
    """(all queries, width)."""
    mixed = [
        scaled_dot_product_attention(query[None], memory[:1], memory[1:], mask)
        for query, memory, mask in zip(queries, memories, masks, strict=True)
    ]
    return torch.cat(mixed, 2)[0].transpose(0, 1).flatten(1)


@lru_cache
def _step_mask(has_action: bool, positions: int, device: torch.device) -> Tensor:
    """What frame t and action t - 1 see of keys that end in these two and action t - 2."""
    with torch.inference_mode(False):  # it outlives the mode that it is first needed in
        allowed = torch.ones(2, positions + 2, dtype=torch.bool)
        allowed[:, -3:] = torch.tensor([[True, True, False], [False, False, has_action]])
        return allowed.to(device)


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
            stepped = step(self.network, [*going.values()], taken, embeddings[[*going]])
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
        return [reading for group in groups for reading in read(self.network, group)]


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
