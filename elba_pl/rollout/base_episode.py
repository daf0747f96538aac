"""A Driver in a room, stepped by an agent's moves."""

from collections.abc import Sequence

from elba_pl.contracts.agent import Crash, Fault, Inquiry, Move
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.records import Ending
from elba_pl.contracts.scene import Answerer, Scene
from elba_pl.contracts.timeline import Briefing
from elba_pl.oracle.pointer import point_at_class
from elba_pl.rollout.rules import Rules, Views
from elba_pl.sim.backend import Point
from elba_pl.sim.driver import Driver
from elba_pl.storage.errors import PartError, writable
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.actions import INTERACTIONS, Action


class BaseEpisode:
    """A Driver in a room, with no goal and no limits: what it sees, is told and does.

    Args:
        briefing: The past, as the agent may know it.
        driver: Stands where the episode begins.
        rules: What the agent is shown, and how an object class becomes a click.
    """

    def __init__(self, briefing: Briefing, driver: Driver, rules: Rules) -> None:
        self.briefing = briefing
        self._driver = driver
        self._rules = rules
        self._views = Views(rules)
        self._actions: list[tuple[str, tuple[float, float] | None]] = []  # points are [y, x]
        self._broken: tuple[Ending, str] | None = None

    @property
    def ending(self) -> Ending | None:
        """Why the episode is over, or None while it runs."""
        if self._broken:
            return self._broken[0]
        return "stop" if self._actions and self._actions[-1][0] == Action.STOP else None

    def observe(self) -> Observation:
        """Return the present view, with whatever else the rules grant."""
        key = self.briefing.episode_id, len(self._actions)
        return self._views.observe(self._driver.backend, key)

    def answer(self, inquiry: Inquiry, answerer: Answerer) -> list[Answer | None]:
        """Return an answer, or None, for each of the inquiry's questions."""
        return self._ask(answerer, inquiry.questions)

    def take(self, move: Move | Fault) -> None:
        """Take one action. A `Fault` ends the episode instead."""
        if self.ending == "crashed":  # in this step's inquiry
            return
        if isinstance(move, Fault):
            self.break_off("crashed" if isinstance(move, Crash) else "error", move.reason)
            return
        point = self._point(move) if move.action in INTERACTIONS else None
        held = self._driver.backend.held if move.action in INTERACTIONS else None
        succeeded = self._driver.step(move.action, point)
        if point:
            self._views.forget()
        self._note(move, point, held["objectType"] if held else None, succeeded)

    def break_off(self, ending: Ending, reason: str) -> None:
        """End the episode because the agent or the machinery failed."""
        self._broken = ending, writable(reason)

    def _ask(self, answerer: Answerer, questions: Sequence[Question]) -> list[Answer | None]:
        """If a user's answerer raises, the episode crashes, and the agent is told nothing more."""
        answers: list[Answer | None] = [None] * len(questions)
        if self.ending != "crashed":
            scene = self._scene_for(answerer)
            try:
                for index, question in enumerate(questions):
                    answers[index] = answerer.answer(question, scene)
            except PartError as error:
                self.break_off("crashed", str(error))
        return answers

    def _scene_for(self, answerer: Answerer) -> Scene:
        return self._driver.backend

    def _point(self, move: Move) -> Point | None:
        if move.point or not move.object_class:
            return move.point
        if self._rules.masks:
            return point_at_class(self._driver.backend, move.object_class, self._rules.frame_size)
        if self._rules.detector is None:
            return self._rules.pointer(self._driver.backend, move.object_class)
        rng = keyed_random(self._rules.seed, self.briefing.episode_id, len(self._actions), "click")
        return self._rules.detector(self._views.screen, move.object_class, rng)

    def _note(self, move: Move, point: Point | None, held: str | None, succeeded: bool) -> None:
        """Note an action. `held` is the type that was in the hand before an interaction."""
        row_first = (float(point[1]), float(point[0])) if point else None
        self._actions.append((str(move.action), row_first))
