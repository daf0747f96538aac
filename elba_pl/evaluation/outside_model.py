"""Other people's TEACh model classes, adapted to `RolloutAgent`.

A model is built once, as process 0 of 1, and runs one episode at a time on 900 px frames. An
exception, a falsy start, or an interaction without a point ends that episode with `error` 1.

Unlike TEACh's runner, this withholds the future and the goal. The instance's three lists about the
future are empty, `interactions` ends with the history, the state diffs and goal counts are absent,
and `edh_name` is a bare file name.
"""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import msgspec
from PIL import Image

from elba_pl.contracts.agent import Decision, Fault, Move, SilentAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.timeline import Briefing
from elba_pl.sim.backend import SCREEN
from elba_pl.storage.blame import PartError, users_code, writable
from elba_pl.storage.plugins import PluginSpec, build_plugin
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.instance import EdhInstance, Instance

log = logging.getLogger(__name__)

_PAST = """game_id instance_id dialog_history dialog_history_cleaned driver_action_history
driver_image_history history_subgoals pred_start_idx""".split()
# Empty, not absent: TEACh's own E.T. wrapper reads the first, though it does not use it.
_FUTURE = ("driver_actions_future", "driver_images_future", "future_subgoals")


class TeachModel(Protocol):
    def start_new_edh_instance(self, instance: Any, images: Any, name: str, /) -> object: ...

    def get_next_action(
        self, img: Any, instance: Any, prev_action: Any, img_name: str, name: str, /
    ) -> Any: ...


class OutsideModel(SilentAgent):
    """Unlike TEACh's runner, it withholds the future and the goal, and the instance file's path."""

    frame_size = SCREEN

    def __init__(self, spec: PluginSpec, instances: Sequence[Instance]) -> None:
        """Such a model holds one episode at a time, so it must be given a single slot."""
        self._model: TeachModel = build_plugin("--agent", spec, TeachModel, 0, 1, model_args=[])
        self._instances = {each.instance_id: each for each in instances}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        (briefing,) = briefings.values()
        self._id, self._step = briefing.episode_id, 0
        self._past = _past_of(self._instances[self._id])
        self._history: list[Image.Image] | None = list(map(Image.fromarray, briefing.frames))
        self._previous: dict[str, Any] | None = None

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        ((slot, observation),) = observations.items()
        try:
            with users_code():
                return {slot: self._ask(Image.fromarray(observation.frame))}
        except PartError as error:  # as in TEACh, it costs the model this episode alone
            log.warning("The model failed in %s.", self._id, exc_info=error.__cause__)
            return {slot: Fault(str(error))}

    def _ask(self, image: Image.Image) -> Decision:
        name, history, self._history = f"{self._id}.json", self._history, None
        if history is not None and not self._model.start_new_edh_instance(
            self._past, history, name
        ):
            return Fault("start_new_edh_instance returned nothing true")
        self._step += 1
        image_name = f"img__{self._id}_{self._step}.jpeg"
        action, point = self._model.get_next_action(
            image, self._past, self._previous, image_name, name
        )
        self._previous = {"action": action, "obj_relative_coord": point}
        if action not in INTERACTIONS:
            return Move(writable(str(action)))
        if point is None or not all(map(math.isfinite, point)):
            return Fault(f"{action} came without a point")
        y, x = map(float, point)
        return Move(action, point=(x, y))


def _past_of(instance: Instance) -> dict[str, Any]:
    past = {key: getattr(instance, key) for key in _PAST if hasattr(instance, key)}
    if isinstance(instance, EdhInstance):
        past["interactions"] = instance.history
    return msgspec.json.decode(msgspec.json.encode(past | dict.fromkeys(_FUTURE, ())))
