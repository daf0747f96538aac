"""The listening E.T.'s examples, and its LightningModule, which takes an episode in one pass."""

import math
import random
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from msgspec import Struct, structs
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from elba_pl.language.paraphrases import mirrored, reworded
from elba_pl.learning.batches import IGNORED
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.paper_agent.actioner.et.network import without_cudnn_attention
from elba_pl.paper_agent.actioner.listening.network import (
    CELL,
    Cues,
    ListeningActioner,
    ListeningTransformer,
    PastEvent,
)
from elba_pl.paper_agent.module_configs import ActionerConfig
from elba_pl.teach.actions import ACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

_REWORDED = 0.25  # share of the answers
_LEFT, _RIGHT = ACTIONS.index(Action.TURN_LEFT), ACTIONS.index(Action.TURN_RIGHT)
_MIRRORED = {_LEFT: _RIGHT, _RIGHT: _LEFT}


class LabelledStep(Struct, array_like=True, gc=False):
    """A step with the expert's labels. The action taken is in the next step's `cues`."""

    frame: bytes  # compressed
    classes: bytes  # the true class of each cell of the frame, which is a label too
    cues: Cues
    action: int
    object: int
    heard: tuple[str, str] | None = None  # a question and its answer


class Trajectory(Struct, array_like=True):
    past: list[PastEvent]
    steps: list[LabelledStep]


class ListeningBatch(NamedTuple):
    pasts: list[list[PastEvent]]
    frames: Tensor  # (steps, size, size, 3)
    classes: Tensor  # (steps, cells)
    cues: Tensor  # (steps, fields of Cues)
    labels: Tensor  # (steps, 2): the action and the object
    lines: list[str]  # the distinct pairs, after an empty one
    tokens: Tensor  # (episodes, length, 2): each token's step and line; -1 is padding


class Shown(NamedTuple):
    """An episode as it will be shown. Its frames, which are most of the work, are still packed."""

    trajectory: Trajectory
    is_mirrored: bool = False


def varied(trajectory: Trajectory, rng: random.Random) -> Shown:
    """With some answers reworded, and half of the time in a mirror."""
    is_mirrored = rng.random() < 0.5
    turned = _MIRRORED if is_mirrored else {}

    def changed(step: LabelledStep) -> LabelledStep:
        heard, last = step.heard, step.cues.last_action
        if heard:
            answer = reworded(heard[1], rng) if rng.random() < _REWORDED else heard[1]
            heard = heard[0], mirrored(answer) if is_mirrored else answer
        cues = step.cues._replace(last_action=turned[last]) if last in turned else step.cues
        action = turned.get(step.action, step.action)
        return structs.replace(step, cues=cues, action=action, heard=heard)

    past = [e._replace(text=mirrored(e.text)) if is_mirrored else e for e in trajectory.past]
    return Shown(Trajectory(past, list(map(changed, trajectory.steps))), is_mirrored)


def collate(examples: Sequence[Shown]) -> ListeningBatch:
    steps: list[LabelledStep] = []
    size = CELL * math.isqrt(len(examples[0].trajectory.steps[0].classes))
    frames, classes, tokens, lines = [], [], [], {"": 0}
    for trajectory, is_mirrored in examples:
        own, order = [], -1 if is_mirrored else 1
        for row, step in enumerate(trajectory.steps, len(steps)):
            own.append((row, 0))
            if step.heard:
                own.append((row, lines.setdefault(" ".join(step.heard), len(lines))))
        steps += trajectory.steps
        tokens.append(torch.tensor(own))
        pixels = b"".join(zlib.decompress(step.frame) for step in trajectory.steps)
        frames.append(np.frombuffer(pixels, "V3").reshape(-1, size, size)[..., ::order])
        cells = np.frombuffer(b"".join(step.classes for step in trajectory.steps), np.uint8)
        classes.append(cells.reshape(-1, size // CELL, size // CELL)[..., ::order])
    return ListeningBatch(
        [trajectory.past for trajectory, _ in examples],
        torch.from_numpy(np.concatenate(frames).view(np.uint8).reshape(-1, size, size, 3)),
        torch.from_numpy(np.concatenate(classes)).flatten(1).long(),
        torch.tensor([step.cues for step in steps]),
        torch.tensor([(step.action, step.object) for step in steps]),
        list(lines),
        pad_sequence(tokens, batch_first=True, padding_value=-1),
    )


# Weights of the losses beside the action's.
_OBJECT, _SOUGHT, _CELLS, _HEAT = 0.3, 0.2, 0.3, 10.0


class Output(NamedTuple):
    """Logits for each token of a step or an answer, and the steps' maps."""

    actions: Tensor
    objects: Tensor
    sought: Tensor
    cells: Tensor


class ListeningModule(LearnedModule):
    network: ListeningTransformer
    config: ActionerConfig

    def __init__(self, config: ActionerConfig | dict[str, Any]) -> None:
        super().__init__(as_config(config, ActionerConfig))
        self.network = ListeningTransformer(self.config.listening)
        self.actioner = ListeningActioner(self.network)

    @without_cudnn_attention
    def forward(self, batch: ListeningBatch) -> Output:
        network, lengths = self.network, [len(past) for past in batch.pasts]
        is_token = batch.tokens[..., 0] >= 0
        steps, lines = batch.tokens[is_token].T
        seen, cells = network.see(batch.frames, batch.cues)
        heard = network.hear(batch.lines).index_select(0, lines) * (lines > 0)[:, None]
        pasts = pad_sequence(list(network.recall(batch.pasts).split(lengths)), batch_first=True)
        start = pasts.shape[1]

        def padded(rows: Tensor) -> Tensor:
            blank = rows.new_zeros(*is_token.shape, rows.shape[-1])
            return functional.pad(blank.index_put((is_token,), rows), (0, 0, start, 0))

        bias = self._bias(lengths, start, is_token.shape[1])

        def attend(depth: int, *parts: Tensor) -> Tensor:
            queries, keys, values = parts
            return functional.scaled_dot_product_attention(queries, keys, values, bias.to(keys))

        tokens = padded(seen.index_select(0, steps) + heard)
        lower = network.lower(tokens + functional.pad(pasts, (0, 0, 0, is_token.shape[1])), attend)
        sought = network.seek(lower[:, start:][is_token])
        place = steps, (lines > 0).long()  # a step's two tokens share one pass over its map
        by_step = sought.new_zeros(len(cells), 2, sought.shape[1]).index_put(place, sought)
        found = network.look(by_step, cells)[place]
        hidden = network.upper(lower + padded(found), attend)[:, start:][is_token]
        return Output(*network.heads(hidden, sought), sought, cells)

    def _bias(self, lengths: list[int], start: int, count: int) -> Tensor:
        """(episodes, heads, tokens, tokens): causal, with the past padded to `start` tokens."""
        place = torch.arange(start + count, device=self.device)
        distances = place[:, None] - place
        bias = self.network.fading(distances).masked_fill((place < start) & (distances >= 0), 0)
        is_padding = (place < start) & (place >= torch.tensor(lengths).to(place)[:, None])
        return bias.masked_fill(is_padding[:, None, None], -torch.inf)

    def loss(self, batch: ListeningBatch) -> Tensor:
        return self._loss(batch, self(batch))

    def measure(self, batch: ListeningBatch) -> Figures:
        output, wanted = self(batch), _labels(batch)[0]
        count = int((wanted != IGNORED).sum())
        accuracy = (output.actions.argmax(-1) == wanted).sum() / max(1, count)
        return {"loss": (self._loss(batch, output), count), "action_accuracy": (accuracy, count)}

    def _loss(self, batch: ListeningBatch, output: Output) -> Tensor:
        actions, objects = _labels(batch)
        count = (actions != IGNORED).sum()
        terms = (1, output.actions, actions), (_OBJECT, output.objects, objects)
        total = sum(
            weight * functional.cross_entropy(logits, wanted, reduction="sum")
            for weight, logits, wanted in (*terms, (_SOUGHT, output.sought, objects))
        )
        seeing = self.weighted(self._seeing_loss(batch, output.cells), len(batch.frames))
        return self.weighted(total / count.clamp(min=1), count) + seeing

    def _seeing_loss(self, batch: ListeningBatch, cells: Tensor) -> Tensor:
        """Teach the map where the expert's object is, and what the smallest things in view are."""
        target = batch.labels[:, 1:].clamp(min=0)
        heat = self.network.heat(functional.one_hot(target, len(OBJECT_CLASSES)).to(cells), cells)
        is_target = (batch.classes == target)[:, None].to(heat)
        areas = cells.new_zeros(len(cells), len(OBJECT_CLASSES), dtype=torch.long)
        areas = areas.scatter_add(1, batch.classes, torch.ones_like(batch.classes))
        by_size = areas.gather(1, batch.classes).argsort(stable=True)
        # Ranks that double: half of these cells are among the sixteenth of the smallest classes.
        chosen = by_size[:, [2**n - 1 for n in range(by_size.shape[1].bit_length())]]
        logits = self.network.keys(
            cells.gather(1, chosen[..., None].expand(-1, -1, cells.shape[2]))
        )
        named = functional.cross_entropy(logits.transpose(1, 2), batch.classes.gather(1, chosen))
        return _CELLS * named + _HEAT * functional.binary_cross_entropy_with_logits(heat, is_target)


def _labels(batch: ListeningBatch) -> Tensor:
    """(2, tokens): a pair's token has its step's labels."""
    steps = batch.tokens[..., 0]
    return batch.labels[steps[steps >= 0]].T
