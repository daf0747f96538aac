"""The world's side of one episode. The agent never holds one."""

from collections.abc import Sequence
from functools import partial

import msgspec
import numpy as np

from elba_pl.contracts.agent import (
    Account,
    Consultation,
    Crash,
    Fault,
    Inquiry,
    Move,
    RolloutAgent,
    Trace,
)
from elba_pl.contracts.goals import Condition
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import Interaction, done_in, interactions_of
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.records import BROKEN, Ending, EpisodeRecord, InteractionRecord
from elba_pl.contracts.scene import Answerer, Scene, knows_goal, sees_goal
from elba_pl.contracts.timeline import NO_FRAMES, Briefing, Frames, briefing_of
from elba_pl.corpus.replay import replay_steps
from elba_pl.oracle.answerers.goal.scene import commander_scene
from elba_pl.oracle.commander import GoalScene
from elba_pl.oracle.goals import open_conditions, true_goal
from elba_pl.oracle.pointer import point_at_class
from elba_pl.oracle.reference import count_ill_timed, reference_plan
from elba_pl.rollout.causes import GoalWatch, cause_of
from elba_pl.rollout.questions import QuestionLog
from elba_pl.rollout.rules import Rules, Views
from elba_pl.rollout.teach_files import logged_event, write_teach_files
from elba_pl.sim.backend import Point
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.storage.errors import PartError, writable
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, Action
from elba_pl.teach.game import GameSetup
from elba_pl.teach.instance import EdhInstance, Instance
from elba_pl.teach.lexicon import base_type, exact_type
from elba_pl.teach.progress import Progress, check_progress, score_episode
from elba_pl.teach.tasks import edh_task, task_name, task_of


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
        if move.action in INTERACTIONS:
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


class Episode(BaseEpisode):
    """An instance under TEACh's protocol: it has a goal and limits, and leaves a record.

    Args:
        instance: The EDH or TfD instance.
        game: The game that it was cut from.
        driver: Stands at the game's initial state, or after the history if `is_replayed`.
        rules: The limits, and what the agent is shown.
        frames: The history's views, (steps, size, size, 3), if not those of the replay.
        is_replayed: Whether `driver` has already followed the history.

    Attributes:
        questions: Those so far, with what their answers cost.
    """

    def __init__(
        self,
        instance: Instance,
        game: GameSetup,
        driver: Driver,
        rules: Rules,
        frames: Frames | None = None,
        is_replayed: bool = False,
    ) -> None:
        self._instance = instance
        self._game = game
        history = instance.history
        if frames is None and rules.history_frame_size:
            views = [
                driver.backend.render(rules.frame_size).frame for _ in replay_steps(driver, history)
            ]
            frames = np.array(views, np.uint8).reshape(-1, rules.frame_size, rules.frame_size, 3)
        elif not is_replayed:
            for event in history:
                driver.follow(event)
        if rules.is_rough:
            assert isinstance(driver.backend, Twin)
            driver.backend.roughen(rules.seed, instance.instance_id)
        if isinstance(instance, EdhInstance):
            self._goal = edh_task(instance.state_changes.objects)
            self._initial = Progress(
                False,
                instance.expected_init_goal_conditions_total,
                instance.expected_init_goal_conditions_satisfied,
            )
        else:
            self._goal = task_of(game)
            self._initial = check_progress(self._goal, driver.backend.objects)
        briefing = briefing_of(instance, NO_FRAMES if frames is None else frames)
        super().__init__(briefing, driver, rules)
        self._interactions: list[tuple[int, Interaction]] = []  # each with its step
        self._attempts: list[InteractionRecord] = []
        self._watch = GoalWatch(self._goal, driver.backend.objects)
        self._events = list(history)
        self._fails = 0
        self.questions = QuestionLog(rules.budget)

    @property
    def ending(self) -> Ending | None:
        if ending := super().ending:
            return ending
        if self._fails >= self._rules.max_api_fails:
            return "max_api_fails"
        return "max_traj_steps" if len(self._actions) >= self._rules.max_traj_steps else None

    def answer(self, inquiry: Inquiry, answerer: Answerer) -> list[Answer | None]:
        """Answer the questions that the budget allows, and note them for the record."""
        return self.questions.put(inquiry, len(self._actions), partial(self._ask, answerer))

    def share_met(self) -> float:
        """Return the goal-condition success that the episode would score if it ended now."""
        now = check_progress(self._goal, self._driver.backend.objects)
        return score_episode(self._initial, now, 0, 0).goal_condition_success

    def _scene_for(self, answerer: Answerer) -> Scene:
        room = self._driver.backend
        if sees_goal(answerer):
            return commander_scene(room, self._instance, self._game, self.questions.pairs)
        if not knows_goal(answerer):
            return room
        return GoalScene(
            room.objects,
            room.pose,
            room.walkable,
            room.portrait,
            past=done_in(self.briefing),
            reference=reference_plan(self._instance),
            done=[interaction for _, interaction in self._interactions],
            is_met=check_progress(self._goal, room.objects).success,
        )

    def _note(self, move: Move, point: Point | None, held: str | None, succeeded: bool) -> None:
        self._fails += not succeeded
        if move.action in INTERACTIONS:
            acted_on = self._driver.last_target
            interactions = interactions_of([move.action], [base_type(acted_on or "")])
            self._interactions += [(len(self._actions), each) for each in interactions]
            target = exact_type(acted_on) if acted_on else move.object_class
            step, action = len(self._actions), str(move.action)
            self._attempts.append(InteractionRecord(step, action, held, target, succeeded))
            if succeeded:
                self._watch.update(self._driver.backend.objects)
        super()._note(move, point, held, succeeded)
        if self._rules.teach_files and move.action in ACTIONS and move.action != Action.STOP:
            event = logged_event(self._events, self._driver, move.action, point, succeeded)
            self._events.append(event)

    def conclude(self, agent: RolloutAgent, slot: int) -> EpisodeRecord:
        """Free the agent's slot, and return the record with all that the agent has for it."""
        try:
            try:
                told = agent.trace(slot), agent.first_plan(slot), agent.account(slot)
            finally:
                consultations = agent.end(slot)
        except PartError as error:
            self.break_off("crashed", str(error))
            return self.record([])
        return self.record(consultations, *told)

    def record(
        self,
        consultations: list[Consultation],
        trace: Trace | None = None,
        first_plan: Plan | None = None,
        account: Account | None = None,
    ) -> EpisodeRecord:
        """Judge the final state, however the episode ended, and return its record.

        Args:
            consultations: The agent's attempts to ask.
            trace: Its confusion before each action.
            first_plan: The plan that it began with.
            account: What it set out to do, and what it gave up.
        """
        ending = self.ending
        assert ending is not None
        consultations = self.questions.completed(consultations)
        final = check_progress(self._goal, self._driver.backend.objects)
        if ending in BROKEN:  # whatever it had reached, nobody saw it to its end
            final = self._initial
        reference_length = len(self._instance.driver_actions_future)
        steps = len(self._actions) + bool(self._broken)  # TEACh counts the step that broke
        score = score_episode(self._initial, final, reference_length, steps)
        goal = true_goal(self._instance, self._game)
        self._watch.update(self._driver.backend.objects)  # the state rules follow failures too
        unmet = [] if score.success or ending in BROKEN else self._unmet()
        cause = cause_of(ending, self._watch.is_undone, goal, unmet, account, self._attempts)
        if folder := self._rules.teach_files:
            played = (self._events, self._actions, self._driver.backend)
            write_teach_files(folder, self._instance, self._game, *played)
        return EpisodeRecord(
            **msgspec.structs.asdict(score),
            instance_id=self._instance.instance_id,
            game_id=self._instance.game_id,
            predicted_stop=int(ending == "stop"),
            num_api_fails=self._fails,
            error=int(bool(self._broken)),
            error_message=self._broken[1] if self._broken else None,
            pred_actions=self._actions,
            ended_by=ending,
            final_conditions_total=final.total,
            final_conditions_open=final.open,
            questions_consulted=self.questions.consulted,
            questions_kept=sum(consultation.kept for consultation in consultations),
            answers_previewed=self.questions.previewed,
            questions_not_understood=self.questions.not_understood,
            cost=self.questions.cost,
            price=self._rules.price,
            commander_words=self.questions.words_heard,
            questions_ill_timed=count_ill_timed(
                consultations, reference_plan(self._instance), self._interactions
            ),
            consultations=consultations,
            task_type=task_name(self._game.task_id),
            room=self._game.room,
            confusion_trace=trace or {},
            first_plan=first_plan,
            interactions=self._attempts,
            goal=goal,
            unmet=unmet,
            pursued=account.goal if account else None,
            plans=list(account.plans) if account else [(0, first_plan)] if first_plan else [],
            given_up=list(account.given_up) if account else [],
            cause=None if score.success else cause,
        )

    def _unmet(self) -> list[Condition | str]:
        if isinstance(self._instance, EdhInstance):
            changes = self._instance.state_changes.objects
            return [*open_conditions(changes, self._driver.backend.objects)]
        return [*self._watch.open_lines]
