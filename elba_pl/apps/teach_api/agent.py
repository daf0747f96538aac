"""The agent in a simulator that someone else runs: one episode at a time, in TEACh's terms."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
import numpy as np
import torch
from PIL import Image

from elba_pl.assembly.models import open_models
from elba_pl.contracts.agent import Fault, Inquiry
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer
from elba_pl.contracts.timeline import Briefing, Frames, Utterance, dialogue_of
from elba_pl.rollout.engine import decide
from elba_pl.settings.evaluation import AgentConfig
from elba_pl.settings.presets import amend
from elba_pl.settings.workspace import RUNS, open_corpus
from elba_pl.storage.draws import keyed_random
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.game import Event, Speaker
from elba_pl.teach.images import resized
from elba_pl.training.bundle.reference import SHIPPED

log = logging.getLogger(__name__)

_SLOT = 0
_CORNER = (0.0, 0.0)  # the runner needs a click, even if the object is not in view


class _Step(msgspec.Struct):
    action_name: str


class InstanceHistory(msgspec.Struct):
    """All that is read of an instance. TEACh hands models the future and the goal as well."""

    dialog_history: list[tuple[Speaker, str]]
    game_id: str = ""
    instance_id: str = ""
    driver_action_history: list[_Step] = []
    driver_image_history: list[str] = []
    interactions: list[Event] = []

    @classmethod
    def of(cls, instance: Mapping[str, Any]) -> "InstanceHistory":
        try:
            history = instance.get("interactions", [])[: instance.get("pred_start_idx", 0)]
            return msgspec.convert({**instance, "interactions": history}, cls)
        except (msgspec.ValidationError, AttributeError, TypeError, KeyError) as error:
            raise ElbaError(f"edh_instance: {error}. Give a TEACh instance's content.") from error


def _no_answers(inquiries: Mapping[int, Inquiry]) -> dict[int, list[Answer | None]]:
    """TEACh's runner has nobody to ask."""
    return {slot: [None] * len(inquiry.questions) for slot, inquiry in inquiries.items()}


def _needs_games(config: AgentConfig) -> bool:
    """Return whether the weights are to be found, or trained, by the games."""
    if config.weights:
        return False
    has_trained = any(RUNS.glob(f"*/{config.preset}/actioner"))
    return has_trained or config.preset not in SHIPPED


class ServedAgent:
    """Plays one episode at a time from frames that are sent to it.

    Args:
        config: The agent's settings. Its weights must be an E.T.'s, which needs no masks.
        process_index: Chooses the GPU, if there are any.
    """

    def __init__(self, config: AgentConfig, process_index: int = 0) -> None:
        gpus = torch.cuda.device_count()
        device = torch.device(f"cuda:{process_index % gpus}" if gpus else "cpu")
        corpus = open_corpus(config) if _needs_games(config) else None
        models = open_models(corpus, config)
        detector = getattr(config, "detector", None)
        if "pointer" not in models.training.module_names or models.architecture.sees_masks:
            raise ElbaError(
                f"{models.bundle.root}: this agent sees the simulator's masks, which TEACh's "
                "runner does not send. Give the weights of an E.T., or use `elba eval --sim thor`."
            )
        pointer = {"pointer": "detector" if detector else "learned", "sim": "thor"}
        built = models.build(models.settled(amend(config, pointer)))
        for network in models.networks.values():
            network.to(device)
        self._agent, self.frame_size, self._seed = built.agent, built.shown.frame_size, config.seed
        self._detector, self._pointer = built.shown.detector, None if detector else models.pointer()
        self._episode: str | None = None
        self._step = 0
        if config.asks:
            log.info("With no scene to see, only questions that the Planner answers are asked.")

    def start(self, past: InstanceHistory, images: Iterable[Image.Image | Frames]) -> None:
        """Begin an episode, given its past and the view before each of the past's actions."""
        self.stop()
        actions, size = tuple(s.action_name for s in past.driver_action_history), self.frame_size
        views = [resized(image, size) for image in images]
        if len(views) != len(actions):
            raise ElbaError(
                f"The history has {len(actions)} actions and {len(views)} images. Give the "
                "runner all of TEACh's images/."
            )
        frames = np.array(views, np.uint8).reshape(-1, size, size, 3)
        dialogue = dialogue_of(past.interactions) or tuple(
            Utterance(*said, step=0) for said in past.dialog_history
        )
        name = past.instance_id or f"{past.game_id}.tfd"
        self._agent.begin({_SLOT: Briefing(name, dialogue, actions, frames)})
        self._episode, self._step = name, 0

    def stop(self) -> None:
        if self._episode is not None:
            self._agent.end(_SLOT)
        self._episode = None

    def next_action(self, image: Image.Image) -> tuple[str, list[float] | None]:
        """Return the next action's name and, for an interaction, its point as `[y, x]`."""
        if self._episode is None:
            raise ElbaError("No episode is running. Call start_new_edh_instance first.")
        observation = Observation(resized(image, self.frame_size))
        move = decide(self._agent, {_SLOT: observation}, _no_answers)[_SLOT]
        if isinstance(move, Fault):
            raise ElbaError(f"{self._episode} ends in error: {move.reason}.")
        rng = keyed_random(self._seed, self._episode, self._step, "click")
        self._step += 1
        if move.action not in INTERACTIONS:
            return str(move.action), None
        x, y = _CORNER
        if self._detector and move.object_class:
            x, y = self._detector(np.array(image.convert("RGB")), move.object_class, rng)
        elif self._pointer and move.object_class:
            frame = resized(image, self._pointer.frame_size)
            x, y = self._pointer.point(frame, move.object_class) or _CORNER
        return str(move.action), [y, x]
