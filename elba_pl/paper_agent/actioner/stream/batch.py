"""Trajectories as streams of tokens, and the variations in which the Actioner learns from them."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from msgspec import structs
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from elba_pl.contracts.timeline import Frames
from elba_pl.language.paraphrases import mirrored, reworded
from elba_pl.language.questions import read_answer
from elba_pl.paper_agent.actioner.stream.features import (
    StepFeatures,
    mirrored_action,
    mirrored_features,
)
from elba_pl.paper_agent.actioner.stream.trajectory import (
    LabelledStep,
    Trajectory,
    decompress_views,
)

_EXTRA_QUESTIONS = (0, 0, 0.15, 0.4)  # an episode's chance of a further pair where one is stored
_REWORDED, _BLIND = 0.4, 0.015


class StreamBatch(NamedTuple):
    views: Tensor  # (steps, size, size, 4)
    features: Tensor  # (steps, fields of StepFeatures)
    lines: list[str]
    line_features: list[StepFeatures]
    tokens: Tensor  # (episodes, length): the row of a step, or `steps` plus that of a line
    readouts: Tensor  # (choices, 3): the episode, the position and the step of each choice
    labels: Tensor  # (steps, 2): the action and the object


class Variation(NamedTuple):
    """An episode as it will be shown. Its views, which are most of the work, are still packed."""

    trajectory: Trajectory
    is_blind: bool = False
    is_mirrored: bool = False

    def unpacked(self, size: int) -> tuple[Trajectory, Frames]:
        views = decompress_views(self.trajectory.steps, size)
        if self.is_blind:
            views = np.zeros_like(views)
        elif self.is_mirrored:  # a pixel's four bytes move as one
            views = np.ascontiguousarray(views.view(np.uint32)[:, :, ::-1]).view(np.uint8)
        return self.trajectory, views


def varied(trajectory: Trajectory, rng: random.Random) -> Variation:
    """With more questions, reworded answers, and half of the time in a mirror."""
    extra, is_mirrored = rng.choice(_EXTRA_QUESTIONS), rng.random() < 0.5

    def said(line: str) -> str:
        return mirrored(line) if is_mirrored else line

    def changed(step: LabelledStep) -> LabelledStep:
        heard, features, action = step.heard, step.features, step.action
        # An answer with a reading would have changed later steps, so it cannot be added now.
        spare = [(q.text, text) for q, text in step.answers if read_answer(q, text) is None]
        if spare and not heard and rng.random() < extra:
            heard = rng.choice([*spare, spare[0], spare[0]])
        if heard and rng.random() < _REWORDED:
            heard = (heard[0], reworded(heard[1], rng))
        if is_mirrored:
            features, action = mirrored_features(features), mirrored_action(action)
        return structs.replace(
            step, features=features, action=action, heard=tuple(map(said, heard))
        )

    is_blind = rng.random() < _BLIND  # so that the blind control is a fair one
    steps = list(map(changed, trajectory.steps))
    return Variation(Trajectory(list(map(said, trajectory.opening)), steps), is_blind, is_mirrored)


def stream_batch(episodes: Sequence[tuple[Trajectory, Frames]]) -> StreamBatch:
    steps = [step for trajectory, _ in episodes for step in trajectory.steps]
    lines: list[tuple[str, StepFeatures]] = []
    streams, readouts, row = [], [], 0

    def say(texts: Sequence[str], features: StepFeatures) -> range:
        lines.extend((text, features) for text in texts)
        return range(len(steps) + len(lines) - len(texts), len(steps) + len(lines))

    for episode, (trajectory, _) in enumerate(episodes):
        stream = list(say(trajectory.opening, StepFeatures()))
        for step in trajectory.steps:
            stream += [*say([step.told] if step.told else [], step.features), row]
            readouts.append((episode, len(stream) - 1, row))
            if step.heard:
                stream += say(step.heard, step.features)
                readouts.append((episode, len(stream) - 1, row))
            row += 1
        streams.append(torch.tensor(stream))
    return StreamBatch(
        torch.from_numpy(np.concatenate([views for _, views in episodes])),
        torch.tensor([step.features for step in steps]),
        [text for text, _ in lines],
        [features for _, features in lines],
        pad_sequence(streams, batch_first=True),
        torch.tensor(readouts),
        torch.tensor([(step.action, step.object) for step in steps]),
    )
