"""The listening E.T.'s examples: the rounds of DAgger so far, one more with each epoch."""

import random
import zlib
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch
from msgspec import Struct, structs
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from elba_pl.language.paraphrases import mirrored, reworded
from elba_pl.learning.batches import chunks
from elba_pl.learning.data import ScheduledData, Stage
from elba_pl.learning.loaders import divisible_batches, training_loader, validation_loader
from elba_pl.learning.parts import own_part
from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.actioner.listening.network import CELL, Cues, PastEvent
from elba_pl.storage.draws import keyed_random
from elba_pl.teach.actions import ACTIONS, Action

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


class _Shown(NamedTuple):
    """An episode as it will be shown. Its frames, which are most of the work, are still packed."""

    trajectory: Trajectory
    is_mirrored: bool = False


class ListeningData(ScheduledData):
    def __init__(
        self,
        config: ActionerConfig,
        training_round: Callable[[int], list[Trajectory]],
        held_out_round: Callable[[Stage], list[Trajectory]],
    ) -> None:
        """Both play their episodes if need be, and so are called by all ranks at once."""
        super().__init__(config.schedule)
        self.config = config
        self._round, self._held_out_round = cache(training_round), cache(held_out_round)
        # Not a method: a spawned worker is sent it, and the rounds cannot be pickled.
        self._collate = partial(_collate, config.listening.frame_size)

    def train_dataloader(self) -> DataLoader[Any]:
        schedule, pace = self.schedule, self.pace
        rounds = range(1 + pace.epoch if self.config.dagger.episodes else 1)
        examples = [each for index in rounds for each in self._round(index)]
        stream = divisible_batches(
            [sum(1 + bool(step.heard) for step in each.steps) for each in examples],
            schedule.batch_size,
            keyed_random(schedule.seed, "epoch", pace.epoch).getrandbits(32),
        )
        batches = islice(stream, pace.taken, pace.taken + pace.length)
        # Drawn here and for whole batches, so that neither workers nor ranks change a draw.
        rng = keyed_random(schedule.seed, "variations", pace.epoch)
        parts = [own_part([_varied(examples[i], rng) for i in batch]) for batch in batches]
        return training_loader(parts, self._collate, is_heavy=True)

    def val_dataloader(self) -> DataLoader[Any]:
        return self._held_out_loader("val")

    def test_dataloader(self) -> DataLoader[Any]:
        return self._held_out_loader("test")

    def _held_out_loader(self, stage: Stage) -> DataLoader[Any]:
        examples = sorted(self._held_out_round(stage), key=lambda each: len(each.steps))
        batches = chunks(list(map(_Shown, examples)), self.schedule.batch_size)
        return validation_loader(batches, self._collate, is_heavy=True)


def _varied(trajectory: Trajectory, rng: random.Random) -> _Shown:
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
    return _Shown(Trajectory(past, list(map(changed, trajectory.steps))), is_mirrored)


def _collate(size: int, episodes: Sequence[_Shown]) -> ListeningBatch:
    steps: list[LabelledStep] = []
    frames, classes, tokens, lines = [], [], [], {"": 0}
    for trajectory, is_mirrored in episodes:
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
        [trajectory.past for trajectory, _ in episodes],
        torch.from_numpy(np.concatenate(frames).view(np.uint8).reshape(-1, size, size, 3)),
        torch.from_numpy(np.concatenate(classes)).flatten(1).long(),
        torch.tensor([step.cues for step in steps]),
        torch.tensor([(step.action, step.object) for step in steps]),
        list(lines),
        pad_sequence(tokens, batch_first=True, padding_value=-1),
    )
