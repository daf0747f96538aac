"""What has happened in an episode, as far as the agent may know it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.teach.game import Event, Speaker
from elba_pl.teach.instance import EdhInstance, Instance
from elba_pl.teach.lexicon import base_type

Frames = NDArray[np.uint8]  # RGB, (..., size, size, 3)
FrameKind = Literal["twin", "official"]  # TEACh's official images are AI2-THOR's frames
NO_FRAMES: Frames = np.empty((0, 0, 0, 3), np.uint8)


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
    frames: Frames  # the view before each action; none, for an agent that reads none
    targets: tuple[str | None, ...] = ()  # the class of each action's object
    missing: frozenset[str] = frozenset()  # classes that the agent has given up looking for
    is_whole_task: bool = False  # TfD and live: the goal is a task, from its initial state

    def after(self, interactions: Iterable[tuple[str, str]]) -> "Briefing":
        """Return this past with further interactions, each an action and an object class."""
        added = list(interactions)
        targets = *self.targets, *[None] * (len(self.actions) - len(self.targets))
        return replace(
            self,
            actions=(*self.actions, *(action for action, _ in added)),
            targets=(*targets, *(target for _, target in added)),
        )

    def told(self, question: str, answer: str) -> "Briefing":
        """Return this past with a question of the Driver's, and the Commander's answer."""
        step = len(self.actions)
        exchange = Utterance("Driver", question, step), Utterance("Commander", answer, step)
        return replace(self, dialogue=(*self.dialogue, *exchange))


def dialogue_of(events: Iterable[Event]) -> tuple[Utterance, ...]:
    dialogue = []
    step = 0
    for event in events:
        if event.utterance is not None:
            dialogue.append(Utterance(event.speaker, event.utterance, step))
        step += event.is_step
    return tuple(dialogue)


def briefing_after(
    episode_id: str, events: Sequence[Event], frames: Frames = NO_FRAMES
) -> Briefing:
    steps = [event for event in events if event.is_step]
    targets = tuple(base_type(s.oid) if s.is_interaction and s.oid else None for s in steps)
    return Briefing(episode_id, dialogue_of(events), tuple(s.name for s in steps), frames, targets)


def briefing_of(instance: Instance, frames: Frames = NO_FRAMES) -> Briefing:
    """An instance without its future."""
    if isinstance(instance, EdhInstance):
        return briefing_after(instance.instance_id, instance.history, frames)
    dialogue = tuple(Utterance(*said, step=0) for said in instance.dialog_history)
    return Briefing(instance.instance_id, dialogue, (), frames, is_whole_task=True)


def transcript(dialogue: Iterable[Utterance]) -> str:
    return " ".join(f"{utterance.speaker}: {utterance.text}" for utterance in dialogue)
