"""A round of DAgger: the agent that is evaluated plays, and the expert labels every step."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from elba_pl.actioner.stream.features import ACTION_INDEX, AS_PLANNED
from elba_pl.actioner.stream.inference import StreamActioner, opening_lines, packed_view
from elba_pl.actioner.stream.trajectory import LabelledStep, Trajectory, compress_view
from elba_pl.agent.executors.config import IN_TRAINING
from elba_pl.agent.executors.stream import StreamExecutor
from elba_pl.contracts.agent import Move
from elba_pl.contracts.masks import CLASS_INDEX
from elba_pl.contracts.questioner import TypedPlan, TypedPlanner
from elba_pl.contracts.questions import Question
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import instruction, read_instruction, subgoal_texts
from elba_pl.language.questions import (
    CURRENT_SUBGOAL,
    read_answer,
    search_questions,
)
from elba_pl.learning.batches import IGNORED
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.oracle.experts.teacher import Advice, Teacher
from elba_pl.oracle.pointer import observe_with_masks, point_at_class
from elba_pl.sim.driver import Driver
from elba_pl.storage.draws import keyed_random
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.lexicon import base_type
from elba_pl.training.dagger.tasks import TrainingTask

_SLOTS = 32
_ASKING_RATES = (0, 0, 0.05, 0.12, 0.3)  # an episode's chance of a question at each step
_IN_VIEW = 0.25  # how much rarer questions are while the object can be seen
_ANSWERS_STORED = 0.25  # share of steps
_TOLD = 0.15  # share of episodes whose plan is also said
_WRONG, _USELESS, _BLANK = 0.04, 0.1, 0.04  # shares of the answers heard


class _NoPlanner(TypedPlanner):
    def typed_plans(self, briefings: Sequence[Briefing]) -> list[TypedPlan]:
        return [TypedPlan((), ())] * len(briefings)


@dataclass
class _Play:
    task: TrainingTask
    teacher: Teacher
    rng: random.Random
    asking_rate: float
    help_rate: float  # the chance that the expert's action is taken
    trajectory: Trajectory
    advice: Advice | None = None


class Round:
    def __init__(
        self,
        actioner: StreamActioner,
        help_rates: Sequence[float],
        max_steps: int,
        key: str,
        asks: bool = True,
    ) -> None:
        """Each episode draws one of `help_rates`. `key` seeds the draws."""
        self._agent = StreamExecutor(actioner, _NoPlanner, IN_TRAINING)
        self._help_rates, self._max_steps, self._key = help_rates, max_steps, key
        self._asking_rates = _ASKING_RATES if asks else (0,)
        self._size = actioner.config.frame_size
        self._plays: dict[int, _Play] = {}
        self._last_answers: dict[str, str] = {}  # by kind, from any episode

    def play(self, lessons: Iterable[TrainingTask], first: int = 0) -> list[Trajectory]:
        """`first` is the number of the first task within its round."""
        trajectories = []
        for slot, task in enumerate(lessons, first):
            trajectories.append(self._begin(slot, task))
            while len(self._plays) >= _SLOTS:
                self._tick()
        while self._plays:
            self._tick()
        return [each for each in trajectories if each.steps]

    def _begin(self, slot: int, task: TrainingTask) -> Trajectory:
        rng, config = keyed_random(self._key, slot), self._agent.actioner.config
        self._agent.begin({slot: task.briefing})
        self._agent.episodes[slot].tracker.adopt(task.plan)
        rates = rng.choice(self._asking_rates), rng.choice(self._help_rates)
        trajectory = Trajectory(opening_lines(task.briefing, config.history_lines), [])
        teacher = Teacher(task.twin, self._size)
        self._plays[slot] = _Play(task, teacher, rng, *rates, trajectory)
        return trajectory

    def _tick(self) -> None:
        agent, plays = self._agent, self._plays
        agent.observe({s: observe_with_masks(p.task.twin, self._size) for s, p in plays.items()})
        told = {
            slot: instruction(play.task.plan)
            for slot, play in plays.items()
            if not play.trajectory.steps and play.rng.random() < _TOLD
        }
        agent.receive({slot: read_instruction(text) for slot, text in told.items()})
        for slot in list(plays):
            self._record(slot, told.get(slot))
        episodes = [agent.episodes[slot] for slot in plays]
        heard = [play.trajectory.steps[-1].heard for play in plays.values()]
        states = agent.actioner.try_utterances(
            [episode.actioner_state for episode in episodes], heard
        )
        for episode, state in zip(episodes, states, strict=True):
            episode.actioner_state = state
        for slot, move in agent.move(list(plays)).items():
            assert isinstance(move, Move)
            self._take(slot, move)

    def _record(self, slot: int, told: str | None) -> None:
        """Label the step, or end the episode."""
        play, episode = self._plays[slot], self._agent.episodes[slot]
        tracker, steps = episode.tracker, play.trajectory.steps
        if tracker.current is None or len(steps) >= self._max_steps:
            del self._plays[slot], self._agent.episodes[slot]
            return
        advice = play.teacher.advise(tracker.current, tracker.following, len(tracker.done))
        step = LabelledStep(
            compress_view(packed_view(episode.view)),
            episode.actioner_state.features,
            IGNORED,
            IGNORED,
            told,
        )
        if advice:
            is_planned = advice.object_class == tracker.current.target
            step.action = ACTION_INDEX[advice.action]
            step.object = (
                AS_PLANNED if is_planned else CLASS_INDEX.get(advice.object_class, IGNORED)
            )
        is_searching = not episode.view.shows(tracker.sought or "None")
        asks = play.rng.random() < play.asking_rate * (1 if is_searching else _IN_VIEW)
        if tracker.sought and (asks or play.rng.random() < _ANSWERS_STORED):
            step.answers = _answers(search_questions(tracker.sought), play.task)
        if asks and step.answers:
            question, answer = self._pair(
                play, step.answers, subgoal_texts(tracker.remaining, None)[0]
            )
            step.heard = question.text, answer
            if reading := read_answer(question, answer):
                self._agent.receive({slot: reading})
        play.advice = advice
        steps.append(step)

    def _pair(
        self, play: _Play, answers: tuple[tuple[Question, str], ...], subgoal: str
    ) -> tuple[Question, str]:
        rng = play.rng
        (question, answer), draw = (
            rng.choice([*answers, *answers[:2], *answers[:1] * 2]),
            rng.random(),
        )
        other, self._last_answers[question.kind] = self._last_answers.get(question.kind), answer
        if draw < _WRONG:
            return question, other or answer
        if draw < _WRONG + _BLANK:
            return question, ""
        if draw < _WRONG + _BLANK + _USELESS:
            bystander = base_type(rng.choice(play.task.twin.objects)["objectId"])
            pairs = _answers(search_questions(bystander)[:1], play.task)
            return rng.choice([*pairs, (CURRENT_SUBGOAL.question(), subgoal)])
        return question, answer

    def _take(self, slot: int, move: Move) -> None:
        play, episode = self._plays[slot], self._agent.episodes[slot]
        if play.advice is None:  # nothing can be learnt from this sub-goal
            episode.tracker.adopt(episode.tracker.remaining[1:])
            episode.last_move = None
            return
        if play.rng.random() < play.help_rate:
            action, object_class = play.advice
            move = episode.last_move = Move(
                action, object_class if action in INTERACTIONS else None
            )
        twin, name = play.task.twin, move.object_class
        Driver(twin).step(move.action, point_at_class(twin, name, self._size) if name else None)


def _answers(questions: Sequence[Question], task: TrainingTask) -> tuple[tuple[Question, str], ...]:
    replies = ((question, SceneAnswerer().answer(question, task.twin)) for question in questions)
    return tuple((question, answer.text) for question, answer in replies if answer)
