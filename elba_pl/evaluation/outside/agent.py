"""A user's agent, written to our interface or for TEACh's runner.

A model is built once, as process 0 of 1, and runs one episode at a time on 900 px frames. An
exception, a falsy start, or an interaction without a point ends that episode with `error` 1.

Unlike TEACh's runner, this withholds the future and the goal. The instance's three lists about the
future are empty, `interactions` ends with the history, the state diffs and goal counts are absent,
and `edh_name` is a bare file name.
"""

import logging
import math
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Annotated, Any, Protocol

import msgspec
from msgspec import Meta
from PIL import Image

from elba_pl.agent.outside import PLAN_IN_WORDS
from elba_pl.agent.part import Part
from elba_pl.contracts.agent import (
    Account,
    Agent,
    Consultation,
    Decision,
    Fault,
    Inquiry,
    Move,
    RolloutAgent,
    Trace,
)
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.timeline import Briefing
from elba_pl.sim.backend import SCREEN
from elba_pl.storage.errors import ElbaError, PartError, users_code, writable
from elba_pl.storage.plugins import PluginSpec, build_plugin
from elba_pl.teach.actions import ACTIONS, CHOICES, INTERACTIONS
from elba_pl.teach.instance import EdhInstance, Instance
from elba_pl.teach.lexicon import CLASS_INDEX
from elba_pl.teach.tasks import build_task

log = logging.getLogger(__name__)

_CLASS_IN_WORDS = "a class from elba_pl.twin.OBJECT_CLASSES, such as 'Mug'"
_POINT_IN_WORDS = "(x, y), as fractions of the frame from 0 to 1"


class OutsideAgent(RolloutAgent):
    """A user's `Agent`, which need not have the optional methods.

    Args:
        spec: Its class, and that class's arguments.
        frame_size: The side of its frames, unless it has a `frame_size` of its own.

    Attributes:
        perceives: Whether it asks for whole `Observation`s, with a percept, and not bare frames.
    """

    def __init__(self, spec: PluginSpec, frame_size: int) -> None:
        self._part = part = Part("--agent", spec, Agent)
        size, kind = part.attribute("frame_size", frame_size), Annotated[int, Meta(ge=1)]
        self.frame_size: int = part.checked("frame_size", size, kind, "a whole number of pixels")
        wish = part.attribute("perceives", False)
        self.perceives: bool = part.checked("perceives", wish, bool, "True or False")

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        self._part.call("begin", briefings)

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        # A copy, as the rollout keeps a percept for the next visit to its pose.
        views = {s: deepcopy(o) if self.perceives else o.frame for s, o in observations.items()}
        return self._decide("act", views)

    def resume(self, answers: Mapping[int, Sequence[Answer | None]]) -> Mapping[int, Decision]:
        return self._decide("resume", answers)

    def trace(self, slot: int) -> Trace:
        trace = self._part.call("trace", slot) if self._part.attribute("trace") else {}
        return self._part.checked("trace", trace, Trace, "a dict of lists of finite numbers")

    def first_plan(self, slot: int) -> Plan | None:
        plan = self._part.call("first_plan", slot) if self._part.attribute("first_plan") else None
        return self._part.checked("first_plan", plan, Plan | None, f"None, or {PLAN_IN_WORDS}")

    def account(self, slot: int) -> Account | None:
        told = self._part.call("account", slot) if self._part.attribute("account") else None
        expected = "None, or an Account(goal, plans, given_up)"
        account: Account | None = self._part.checked("account", told, Account | None, expected)
        if account and account.goal and account.goal.task:
            try:
                build_task(*account.goal.task)
            except ElbaError as error:
                expected = f"one of TEACh's tasks ({error})"
                raise self._part.refusal("account", account.goal.task, expected) from error
        return account

    def end(self, slot: int) -> list[Consultation]:
        expected = "a list, empty or of Consultations whose numbers are finite"
        return self._part.checked("end", self._part.call("end", slot), list[Consultation], expected)

    def _decide(self, method: str, inputs: Mapping[int, Any]) -> dict[int, Decision]:
        slots = list(inputs)
        decisions = self._part.call(method, inputs)
        if not isinstance(decisions, Mapping) or set(decisions) != set(slots):
            raise self._part.refusal(method, decisions, f"a dict with the slots {slots} as keys")
        return {slot: self._decision(method, decisions[slot]) for slot in slots}

    def _decision(self, method: str, decision: object) -> Decision:
        if isinstance(decision, Move):
            return self._move(method, decision)
        if isinstance(decision, Inquiry):
            return self._inquiry(method, decision)
        if isinstance(decision, Fault):
            return Fault(str(decision.reason))
        raise self._part.refusal(method, decision, "a Move, an Inquiry or a Fault")

    def _move(self, method: str, move: Move) -> Move:
        part = self._part
        action = part.checked(method, move.action, str, "an elba_pl.Action, or its name")
        if action not in CHOICES:
            part.warn(action, f"An action fails unless it is one of {', '.join(ACTIONS)}.")
        if action not in INTERACTIONS:
            return Move(action)
        if move.point is not None:
            point = part.checked(method, move.point, tuple[float, float], _POINT_IN_WORDS)
            if not all(0 <= share <= 1 for share in point):
                part.warn(point, f"That is off the screen: a point is {_POINT_IN_WORDS}.")
            return Move(action, point=point)
        object_class = part.checked(method, move.object_class, str | None, _CLASS_IN_WORDS)
        if object_class is None:
            part.warn(move, "An interaction fails unless it has an object class or a point.")
        elif object_class not in CLASS_INDEX:
            raise part.refusal(method, object_class, _CLASS_IN_WORDS)
        return Move(action, object_class)

    def _inquiry(self, method: str, inquiry: Inquiry) -> Inquiry:
        expected = "a tuple of Question(kind, text, object), of strings; the object may be None"
        questions = self._part.checked(method, inquiry.questions, tuple[Question, ...], expected)
        for question in questions:
            if question.object is not None and question.object not in CLASS_INDEX:
                self._part.warn(question, f"A question's object should be {_CLASS_IN_WORDS}.")
        # Nothing holds it to using a previewed answer only for ranking, so none is free.
        return Inquiry(questions, preview=False)


_PAST = """game_id instance_id dialog_history dialog_history_cleaned driver_action_history
driver_image_history history_subgoals pred_start_idx""".split()
# Empty, not absent: TEACh's own E.T. wrapper reads the first, though it does not use it.
_FUTURE = ("driver_actions_future", "driver_images_future", "future_subgoals")


class TeachModel(Protocol):
    def start_new_edh_instance(self, instance: Any, images: Any, name: str, /) -> object: ...

    def get_next_action(
        self, img: Any, instance: Any, prev_action: Any, img_name: str, name: str, /
    ) -> Any: ...


class OutsideModel(RolloutAgent):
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
