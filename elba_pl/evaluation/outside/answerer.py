"""From the answerer's settings to an answerer, which may be a user's. It needs no torch."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from elba_pl.agent.part import Part
from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.scene import Answerer, Scene
from elba_pl.contracts.timeline import Frames
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.goal.answerer import GoalAnswerer
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.oracle.commander import CommanderAnswerer, GoalScene
from elba_pl.sim.thor.unity import SimulatorError
from elba_pl.storage.plugins import PluginSpec
from elba_pl.teach.objects import SceneObject, index_by_id
from elba_pl.teach.pose import Cell, Pose


class OutsideAnswerer:
    """A user's `Answerer`, which cannot change the room."""

    def __init__(self, spec: PluginSpec) -> None:
        self._part = Part("--answerer", spec, Answerer, ours=(SimulatorError,))
        # Read once, so that what it is shown stays what the run's manifest says.
        self.knows_goal = bool(self._part.attribute("knows_goal"))

    def answer(self, question: Question, scene: Scene) -> Answer | None:
        view: Scene = _SceneView(scene)
        if isinstance(scene, GoalScene):
            view = replace(scene, objects=view.objects, portrait=view.portrait)
        answer = self._part.call("answer", question, view)
        expected = "None, or an Answer(text, source) of two strings"
        return self._part.checked("answer", answer, Answer | None, expected)


class _SceneView:
    """A `Scene` that hands out copies, and has none of the simulator's other methods."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    @cached_property
    def objects(self) -> Sequence[SceneObject]:
        return pickle.loads(pickle.dumps(self._scene.objects))  # far faster than deepcopy

    @property
    def pose(self) -> Pose:
        return self._scene.pose

    @property
    def walkable(self) -> frozenset[Cell]:
        return self._scene.walkable

    def portrait(self, obj: SceneObject) -> Frames:
        return self._scene.portrait(index_by_id(self._scene.objects)[obj["objectId"]]).copy()


def named_answerer(config: AnswererConfig, seed: int) -> Answerer:
    """Return the answerer that `config.answerer` names, with no tampering."""
    if config.answerer == "goal":
        return GoalAnswerer(config, seed)
    if config.answerer == "scene":
        return SceneAnswerer(config.colours)
    if config.answerer == "commander":
        return CommanderAnswerer(SceneAnswerer(config.colours))
    return OutsideAnswerer(config.answerer)
