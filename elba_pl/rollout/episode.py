"""The world's side of one episode, under TEACh's protocol. The agent never holds one."""

from dataclasses import dataclass

import msgspec
import numpy as np

from elba_pl.contracts.agent import Consultation, Inquiry, Move
from elba_pl.contracts.questions import Answer
from elba_pl.contracts.records import Ending, EpisodeRecord
from elba_pl.contracts.scene import Answerer
from elba_pl.contracts.timeline import Briefing, Frames, Utterance, dialogue_of
from elba_pl.corpus.replay import replay_frames
from elba_pl.oracle.pointer import point_at_class
from elba_pl.sim.driver import Driver
from elba_pl.teach.actions import INTERACTIONS, Action
from elba_pl.teach.edh_goal import edh_task
from elba_pl.teach.game import Game
from elba_pl.teach.instance import EdhInstance, Instance
from elba_pl.teach.progress import Progress, check_progress
from elba_pl.teach.scores import MAX_API_FAILS, MAX_TRAJ_STEPS, score_episode
from elba_pl.teach.tasks import task_of


@dataclass(frozen=True)
class Rules:
    frame_size: int
    max_traj_steps: int = MAX_TRAJ_STEPS
    max_api_fails: int = MAX_API_FAILS


class Episode:
    def __init__(self, instance: Instance, game: Game, driver: Driver, rules: Rules) -> None:
        """`driver` stands at the game's initial state; the history is replayed here."""
        self._instance = instance
        self._driver = driver
        self._rules = rules
        history = instance.history if isinstance(instance, EdhInstance) else []
        frames = np.stack(replay_frames(driver, history, rules.frame_size))[:-1]
        if isinstance(instance, EdhInstance):
            dialogue = dialogue_of(history)
            self._goal = edh_task(instance.state_changes.objects)
            self._initial = Progress(
                False,
                instance.expected_init_goal_conditions_total,
                instance.expected_init_goal_conditions_satisfied,
            )
        else:
            dialogue = tuple(Utterance(*said, step=0) for said in instance.dialog_history)
            self._goal = task_of(game)
            self._initial = check_progress(self._goal, driver.backend.objects)
        actions = tuple(event.name for event in history if event.is_step)
        self.briefing = Briefing(instance.instance_id, dialogue, actions, frames)
        self._actions: list[tuple[str, tuple[float, float] | None]] = []
        self._fails = self._consulted = self._previewed = 0

    @property
    def ending(self) -> Ending | None:
        if self._actions and self._actions[-1][0] == Action.STOP:
            return "stop"
        if self._fails >= self._rules.max_api_fails:
            return "max_api_fails"
        return "max_traj_steps" if len(self._actions) >= self._rules.max_traj_steps else None

    def frame(self) -> Frames:
        return self._driver.backend.render(self._rules.frame_size).frame

    def answer(self, inquiry: Inquiry, answerer: Answerer) -> list[Answer | None]:
        """Questions are counted here, so that no agent can under-report them."""
        if inquiry.preview:
            self._previewed += len(inquiry.questions)
        else:
            self._consulted += len(inquiry.questions)
        return [answerer.answer(question, self._driver.backend) for question in inquiry.questions]

    def take(self, move: Move) -> None:
        point = move.point if move.action in INTERACTIONS else None
        if move.action in INTERACTIONS and point is None and move.object_class:
            point = point_at_class(self._driver.backend, move.object_class)
        self._fails += not self._driver.step(move.action, point)
        self._actions.append(
            (str(move.action), (float(point[1]), float(point[0])) if point else None)
        )

    def record(self, consultations: list[Consultation]) -> EpisodeRecord:
        """Judge the final state, however the episode ended."""
        ending = self.ending
        assert ending is not None
        final = check_progress(self._goal, self._driver.backend.objects)
        reference_length = len(self._instance.driver_actions_future)
        score = score_episode(self._initial, final, reference_length, len(self._actions))
        return EpisodeRecord(
            **msgspec.structs.asdict(score),
            instance_id=self._instance.instance_id,
            game_id=self._instance.game_id,
            predicted_stop=int(ending == "stop"),
            num_api_fails=self._fails,
            pred_actions=self._actions,
            ended_by=ending,
            final_conditions_total=final.total,
            final_conditions_open=final.open,
            questions_consulted=self._consulted,
            questions_kept=sum(consultation.kept for consultation in consultations),
            answers_previewed=self._previewed,
            consultations=consultations,
        )
