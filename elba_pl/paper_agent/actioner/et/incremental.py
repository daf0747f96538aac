"""E.T.'s last hidden state, exactly as `forward` gives it, for a fraction of the work.

Episodes are packed end to end, with no padding. They share the linear layers, and each attends to
its own keys and values, which are laid out as (2, heads, tokens, head width).
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from elba_pl.paper_agent.actioner.et.network import (
    EpisodicTransformer,
    Layer,
    joint_mask,
    layers_of,
    without_cudnn_attention,
)
from elba_pl.paper_agent.actioner.et.vocabulary import PAD
from elba_pl.paper_agent.actioner.tape import Tape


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
