"""Episodes for the stream Actioner to learn from, and their files."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from elba_pl.contracts.questions import Question
from elba_pl.contracts.timeline import Frames
from elba_pl.paper_agent.actioner.stream.features import StepFeatures


class LabelledStep(Struct, array_like=True, gc=False):
    """A step with the expert's labels. The action taken is the next `features.last_action`."""

    view: bytes  # compressed
    features: StepFeatures
    action: int
    object: int
    told: str | None = None  # an instruction, heard before the step
    heard: tuple[str, ...] = ()  # a question and its answer, heard after it
    answers: tuple[tuple[Question, str], ...] = ()  # what the scene would have answered


class Trajectory(Struct, array_like=True):
    opening: list[str]
    steps: list[LabelledStep]


def compress_view(view: Frames) -> bytes:
    return zlib.compress(view.tobytes(), 1)


def decompress_views(steps: Sequence[LabelledStep], size: int) -> Frames:
    pixels = bytearray().join(zlib.decompress(step.view) for step in steps)
    return np.frombuffer(pixels, np.uint8).reshape(-1, size, size, 4)


def write_trajectories(path: Path, trajectories: Sequence[Trajectory]) -> None:
    path.write_bytes(msgspec.msgpack.encode(trajectories))


def read_trajectories(path: Path) -> list[Trajectory]:
    return msgspec.msgpack.decode(path.read_bytes(), type=list[Trajectory])
