"""A round of DAgger: the learner plays and hears answers, and the expert labels every step."""

import random
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, groupby
from typing import NamedTuple

import numpy as np

from elba_pl.contracts.agent import Move
from elba_pl.contracts.plans import Interaction
from elba_pl.contracts.questioner import TypedPlan
from elba_pl.contracts.questions import Answer, Candidate, Question
from elba_pl.contracts.timeline import Briefing, briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.language.plans import subgoal_text
from elba_pl.language.questions import (
    APPEARANCE,
    CURRENT_SUBGOAL,
    DIRECTION,
    GENERATED,
    LOCATION,
    NEXT_SUBGOAL,
)
from elba_pl.learning.batches import IGNORED
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.oracle.experts.teacher import Advice, Teacher
from elba_pl.oracle.pointer import class_map
from elba_pl.oracle.reference import needed_plan
from elba_pl.paper_agent.actioner.listening.module import LabelledStep, Trajectory
from elba_pl.paper_agent.actioner.listening.network import (
    CELL,
    ListeningActioner,
    ListeningExecutor,
    cues_of,
    opening,
)
from elba_pl.paper_agent.config import ExecutorConfig
from elba_pl.paper_agent.tracker import Tracker
from elba_pl.rollout.engine import EpisodeBatch
from elba_pl.rollout.episode import BaseEpisode
from elba_pl.rollout.rules import Rules
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, Action
from elba_pl.teach.instance import EdhInstance
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES, SHUT_AWAY, base_type, words
from elba_pl.teach.pose import HEADINGS, Pose

_ELSEWHERE = 0.4  # share of tasks that start at a random pose
# Shares of the tasks: the human's plan, that and another, another alone, and fetching something.
_TASKS = {"own": 0.45, "longer": 0.15, "other": 0.2, "fetch": 0.2}
_HIDDEN = 0.5  # share of the fetching that is of something out of sight, if there is any
_HIDING = SHUT_AWAY | {"Chair", "Floor", "GarbageCan", "Shelf", "Sink", "Stool"}
_DRAWS = 20  # of another instance's plan, until one fits the room


class TrainingTask(NamedTuple):
    """An episode to train on: its past, its room at the start, and the sub-goals to follow."""

    briefing: Briefing
    twin: Twin
    plan: list[Interaction]
    is_errand: bool  # whether the plan is not the one that the dialogue led to


class TaskSampler:
    """A split's instances, game by game, in a shuffled order that goes round and round.

    Errands are drawn at fixed rates, not from the Planner, so that either can be retrained alone.
    The words in its `keyed_random` keys are part of the seed: other words train other weights.
    """

    def __init__(self, corpus: Corpus, split: str, seed: int, has_errands: bool = True) -> None:
        self._corpus, self._split, self._seed = corpus, split, seed
        self._kinds = _TASKS if has_errands else {"own": 1.0}
        games = [list(g) for _, g in groupby(corpus.edh_instances(split), lambda i: i.game_id)]
        keyed_random(seed, "syllabus").shuffle(games)
        self._instances = [instance for game in games for instance in game]

    def tasks(self, start: int, count: int) -> Iterator[TrainingTask]:
        """Yield `count` tasks from number `start` on. A task depends only on its number."""
        first = start % len(self._instances)
        instances = cycle(self._instances[first:] + self._instances[:first])
        for number, instance in zip(range(start, start + count), instances, strict=False):
            yield self._task(instance, keyed_random(self._seed, "lesson", number))

    def _task(self, instance: EdhInstance, rng: random.Random) -> TrainingTask:
        twin = self._corpus.twin_at(self._split, instance)
        if rng.random() < _ELSEWHERE and twin.walkable:
            cell, yaw = rng.choice(sorted(twin.walkable)), rng.choice(list(HEADINGS))
            twin.teleport(Pose(cell, yaw, twin.pose.horizon))
        (kind,) = rng.choices(list(self._kinds), list(self._kinds.values()))
        plan = needed_plan(instance) if kind in ("own", "longer") else []
        if kind != "own":
            plan += (kind != "fetch" and self._other_plan(twin, rng)) or _fetching(twin, rng)
        return TrainingTask(briefing_of(instance), twin, plan, kind != "own")

    def _other_plan(self, twin: Twin, rng: random.Random) -> list[Interaction]:
        present = {base_type(obj["objectId"]) for obj in twin.objects}
        plans = (needed_plan(rng.choice(self._instances)) for _ in range(_DRAWS))
        return next((p for p in plans if len(p) > 1 and {e.target for e in p} <= present), [])


def _fetching(twin: Twin, rng: random.Random) -> list[Interaction]:
    """Return a plan that takes any loose thing to any furniture."""
    lying: dict[str, list[bool]] = {}
    places = set()
    for obj in twin.objects:
        if (name := base_type(obj["objectId"])) not in OBJECT_CLASSES:
            continue
        if obj["pickupable"]:
            holders = {base_type(parent) for parent in obj["parentReceptacles"] or ()}
            lying.setdefault(name, []).append(not holders.isdisjoint(_HIDING))
        elif obj["receptacle"] and name != "Floor":
            places.add(name)
    hidden = sorted(name for name, are_hidden in lying.items() if all(are_hidden))
    thing = rng.choice(hidden if hidden and rng.random() < _HIDDEN else sorted(lying))
    place = rng.choice(sorted(places))
    return [Interaction(Action.PICKUP, thing), Interaction(Action.PLACE, place)]


_SLOTS = 48
_TEACHER_SIZE = 96  # pixels of the masks by which it tries its clicks, which is most of its work
_SILENT = 0.45  # share of the humans' own plans in which nothing is heard
_RATES = (0.03, 0.15, 0.3, 0.5, 0.75, 1.0)  # an episode's chance of hearing a pair at each step
_TOLD = (0.6, 0.9, 1.0)  # and at a new sub-goal, unless it is on an errand, when it always does
_CHANGED = 0.005  # chance at each step of an errand that a sub-goal is dropped
_WRONG, _BLANK = 0.04, 0.02  # shares of the answers
_UNANSWERED = 0.2  # share of the silent episodes in which it asks, and every answer is blank
_KINDS = (DIRECTION, LOCATION, CURRENT_SUBGOAL, GENERATED, NEXT_SUBGOAL, APPEARANCE)
_USUALLY, _AT_A_NEW_SUBGOAL = (8, 6, 3, 2, 1, 0.5), (0, 2, 8, 2, 0, 0)  # their weights


class Lesson(BaseEpisode):
    """A task being played, with its expert and the trajectory so far."""

    def __init__(self, task: TrainingTask, frame_size: int, rng: random.Random) -> None:
        super().__init__(task.briefing, Driver(task.twin), Rules(frame_size, is_stored=False))
        self.task, self.rng = task, rng
        self.teacher = Teacher(task.twin, _TEACHER_SIZE)
        self.steps: list[LabelledStep] = []
        self.advice = Advice(Action.STOP, "None")  # the expert's, for the present step
        self.rate = self.told = self.help_rate = 0.0
        self.is_unanswered = False
        self.turn = -1  # the tracker's, at the last step

    def advise(self, tracker: Tracker) -> None:
        """Ask the expert, and skip the sub-goals that it cannot do."""
        while tracker.current:
            if advice := self.teacher.advise(tracker.current, tracker.following, len(tracker.done)):
                self.advice = advice
                return
            tracker.skip()
        self.advice = Advice(Action.STOP, "None")


class Round:
    """Plays training tasks with the listening E.T., and records the expert's label at each step.

    Pairs are heard at random, and some answers are spoilt, so that the Actioner learns both to use
    an answer and to survive a bad one. A blank answer comes with another episode's question, or the
    Actioner would take the object that a question names for an instruction.

    Args:
        actioner: The learner.
        help_rates: Each episode draws one: the chance at each step that the expert's action is
            taken in place of the learner's. With 1, the episode is a demonstration.
        max_steps: An episode ends after this many, or with its plan.
        key: Seeds the draws, together with each task's number.
        questions: People's questions, which stand in for the Generator's. With none, the learner
            hears nothing at all.
    """

    def __init__(
        self,
        actioner: ListeningActioner,
        help_rates: Sequence[float],
        max_steps: int,
        key: str,
        questions: Sequence[str],
    ) -> None:
        self.agent = ListeningExecutor(actioner, None, ExecutorConfig(patience=0))
        self.batch: EpisodeBatch[Lesson] = EpisodeBatch()
        self._answerer = SceneAnswerer()
        self._help_rates, self._max_steps, self._key = help_rates, max_steps, key
        self._questions = questions
        self._last_pairs: dict[str, Candidate] = {}  # by kind, from any episode

    def play(self, tasks: Iterable[TrainingTask], first: int = 0) -> list[Trajectory]:
        """Return the tasks' trajectories in order.

        Args:
            tasks: Drawn from lazily. Playing changes their twins.
            first: The number of the first task within its round.
        """
        trajectories = []
        for slot, task in enumerate(tasks, first):
            trajectories.append(self._begin(slot, task))
            while len(self.batch.episodes) >= _SLOTS:
                self._tick()
        while self.batch.episodes:
            self._tick()
        return trajectories

    def _begin(self, slot: int, task: TrainingTask) -> Trajectory:
        rng, config = keyed_random(self._key, slot), self.agent.actioner.config
        lesson = Lesson(task, config.frame_size, rng)
        lesson.help_rate = rng.choice(self._help_rates)
        if self._questions and (task.is_errand or rng.random() >= _SILENT):
            lesson.rate = rng.choice(_RATES)
            lesson.told = 1.0 if task.is_errand else rng.choice(_TOLD)
        elif self._questions and rng.random() < _UNANSWERED:
            lesson.rate, lesson.is_unanswered = rng.choice(_RATES), True
        self.agent.begin(self.batch.reset({slot: lesson}))
        self.agent.episodes[slot].tracker.adopt(TypedPlan(tuple(task.plan), ()), 0)
        return Trajectory(opening(task.briefing, config.history_events), lesson.steps)

    def _tick(self) -> None:
        """Label the present step of every episode, and take it."""
        self.agent.observe(self.batch.observe())
        for slot, lesson in self.batch.episodes.items():
            tracker = self.agent.episodes[slot].tracker
            if lesson.task.is_errand and lesson.rng.random() < _CHANGED:
                tracker.skip()
            lesson.advise(tracker)
            lesson.steps.append(self._labelled(slot, lesson))
        self.hear()
        for slot, lesson in list(self.batch.episodes.items()):
            if lesson.advice.action == Action.STOP or len(lesson.steps) >= self._max_steps:
                self.batch.remove(slot)
                self.agent.end(slot)
        self.batch.step(self._moves())

    def hear(self) -> None:
        """Let the learner hear a pair in some of the episodes."""
        drawn = {slot: self._draw_pair(slot, each) for slot, each in self.batch.episodes.items()}
        if pairs := {slot: pair for slot, pair in drawn.items() if pair and pair.answer}:
            self.agent.keep(self.agent.try_answers(pairs), pairs)
        for slot, pair in pairs.items():
            assert pair.answer is not None
            self.batch.episodes[slot].steps[-1].heard = pair.question.text, pair.answer.text

    def _labelled(self, slot: int, lesson: Lesson) -> LabelledStep:
        episode, (action, target) = self.agent.episodes[slot], lesson.advice
        frame = episode.view.frame
        return LabelledStep(
            zlib.compress(np.ascontiguousarray(frame).data, 1),
            class_map(lesson.task.twin, len(frame), CELL).tobytes(),
            cues_of(episode),
            ACTIONS.index(action),
            CLASS_INDEX.get(target, IGNORED),
        )

    def _draw_pair(self, slot: int, lesson: Lesson) -> Candidate | None:
        """Return the pair that is heard at this step, if any."""
        tracker, rng = self.agent.episodes[slot].tracker, lesson.rng
        is_new, lesson.turn = lesson.turn != tracker.turn, tracker.turn
        if rng.random() >= (lesson.told if is_new else lesson.rate):
            return None
        (kind,) = rng.choices(_KINDS, _AT_A_NEW_SUBGOAL if is_new else _USUALLY)
        subgoal, sought = subgoal_text(tracker.remaining, tracker.held), tracker.sought
        answer: Answer | None
        if sought is None or kind is CURRENT_SUBGOAL:
            question, answer = CURRENT_SUBGOAL.question(sought), Answer(subgoal, "planner")
        elif kind is NEXT_SUBGOAL:
            later = subgoal_text(tracker.remaining, tracker.held, 1)
            question, answer = kind.question(), Answer(later, "planner")
        elif kind is GENERATED:
            question = Question(kind.name, rng.choice(self._questions), sought)
            answer = Answer(rng.choice((subgoal, words(sought))), "planner")
        else:
            question = kind.question(sought)
            answer = self._answerer.answer(question, lesson.task.twin)
        return self._spoilt(Candidate(question, answer), lesson, is_new)

    def _spoilt(self, pair: Candidate, lesson: Lesson, is_new: bool) -> Candidate | None:
        """Return the pair, or now and then one with a blank answer or another episode's."""
        earlier = self._last_pairs.get(pair.question.kind)
        draw = 1 if is_new else lesson.rng.random()
        if pair.answer and not lesson.is_unanswered:
            self._last_pairs[pair.question.kind] = pair
        if lesson.is_unanswered or draw < _BLANK:
            return earlier and Candidate(earlier.question, Answer("", "scene"))
        if draw < _BLANK + _WRONG:
            return earlier and Candidate(pair.question, earlier.answer)
        return pair

    def _moves(self) -> dict[int, Move]:
        """Return the learner's move or the expert's. The learner may not stop early."""
        moves = {}
        for slot, move in self.agent.move(list(self.batch.episodes)).items():
            assert isinstance(move, Move)
            lesson = self.batch.episodes[slot]
            if lesson.rng.random() < lesson.help_rate or move.action == Action.STOP:
                action, target = lesson.advice
                move = Move(action, target if action in INTERACTIONS else None)
            moves[slot] = self.agent.episodes[slot].last_move = move
        return moves
