"""What has happened in an episode, as far as the agent may know it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.teach.game import Event, Speaker

Frames = NDArray[np.uint8]  # RGB, (..., size, size, 3)
FrameKind = Literal["twin", "official"]  # TEACh's official images are AI2-THOR's frames


class Utterance(NamedTuple):
    speaker: Speaker
    text: str
    step: int  # how many of the Driver's actions came before it


@dataclass(frozen=True)
class Briefing:
    """The past of an episode. It holds no goal and no future, so an agent cannot read them."""

    episode_id: str
    dialogue: tuple[Utterance, ...]
    actions: tuple[str, ...]  # the Driver's, with TEACh's `Text` and `Navigation`
    frames: Frames  # the view before each action


def dialogue_of(events: Iterable[Event]) -> tuple[Utterance, ...]:
    dialogue = []
    step = 0
    for event in events:
        if event.utterance is not None:
            dialogue.append(Utterance(event.speaker, event.utterance, step))
        step += event.is_step
    return tuple(dialogue)


def transcript(dialogue: Iterable[Utterance]) -> str:
    return " ".join(f"{utterance.speaker}: {utterance.text}" for utterance in dialogue)
