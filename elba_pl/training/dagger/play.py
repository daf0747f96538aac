"""A round of DAgger: the agent that is evaluated plays, and the expert labels every step."""

import random
from collections.abc import Iterable, Sequence

from elba_pl.agent.executors.config import ExecutorConfig
from elba_pl.contracts.agent import Inquiry, Move
from elba_pl.contracts.questioner import TypedPlan, TypedPlanner
from elba_pl.contracts.questions import Question
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import instruction, read_instruction, subgoal_texts
from elba_pl.language.questions import CURRENT_SUBGOAL, read_answer, search_questions
from elba_pl.learning.batches import IGNORED
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.oracle.experts.teacher import Advice, Teacher
from elba_pl.paper_agent.actioner.stream.executor import StreamExecutor
from elba_pl.paper_agent.actioner.stream.features import ACTION_INDEX, AS_PLANNED
from elba_pl.paper_agent.actioner.stream.inference import StreamActioner, opening_lines, packed_view
from elba_pl.paper_agent.actioner.stream.trajectory import LabelledStep, Trajectory, compress_view
from elba_pl.rollout.base_episode import BaseEpisode
from elba_pl.rollout.batch import EpisodeBatch
from elba_pl.rollout.rules import Rules
from elba_pl.sim.driver import Driver
from elba_pl.storage.draws import keyed_random
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.lexicon import CLASS_INDEX, base_type
from elba_pl.training.dagger.tasks import TrainingTask

_SLOTS = 32
_ASKING_RATES = (0, 0, 0.05, 0.12, 0.3)  # an episode's chance of a question at each step
_IN_VIEW = 0.25  # how much rarer questions are while the object can be seen
_ANSWERS_STORED = 0.25  # share of steps
_TOLD = 0.15  # share of episodes whose plan is also said
_WRONG, _USELESS, _BLANK = 0.04, 0.1, 0.04  # shares of the answers heard

_Pair = tuple[Question, str]


class _NoPlanner(TypedPlanner):
    def typed_plans(self, briefings: Sequence[Briefing]) -> list[TypedPlan]:
        return [TypedPlan((), ())] * len(briefings)


class _LabelledEpisode(BaseEpisode):
    """A task being played, with its expert and the trajectory so far."""

    def __init__(
        self,
        task: TrainingTask,
        frame_size: int,
        opening: list[str],
        rng: random.Random,
        asking_rate: float,
        help_rate: float,
    ) -> None:
        rules = Rules(frame_size, masks=True, is_stored=False)
        super().__init__(task.briefing, Driver(task.twin), rules)
        self.task = task
        self.teacher = Teacher(task.twin, frame_size)
        self.trajectory = Trajectory(opening, [])
        self.rng = rng
        self.asking_rate = asking_rate
        self.help_rate = help_rate
        self.advice: Advice | None = None  # the expert's, for the present step


class Round:
    """Plays training tasks with the stream Actioner, and records the expert's label at each step.

    Questions are put at random, and some answers are spoilt, so that the Actioner learns both to
    use an answer and to survive a bad one.

    Args:
        actioner: The learner.
        help_rates: Each episode draws one: the chance at each step that the expert's action is
            taken in place of the learner's. With 1, the episode is a demonstration.
        max_steps: An episode ends after this many, or with its plan.
        key: Seeds the draws, together with each task's number.
        asks: Whether the learner hears any answers.
    """

    def __init__(
        self,
        actioner: StreamActioner,
        help_rates: Sequence[float],
        max_steps: int,
        key: str,
        asks: bool = True,
    ) -> None:
        # It is handed its plans, so there is no Planner to ask again.
        self._agent = StreamExecutor(actioner, _NoPlanner, ExecutorConfig(replans=0))
        self._batch: EpisodeBatch[_LabelledEpisode] = EpisodeBatch()
        self._answerer = SceneAnswerer()
        self._help_rates, self._max_steps, self._key = help_rates, max_steps, key
        self._asking_rates = _ASKING_RATES if asks else (0,)
        self._last_answers: dict[str, str] = {}  # by kind, from any episode

    def play(self, tasks: Iterable[TrainingTask], first: int = 0) -> list[Trajectory]:
        """Return the tasks' trajectories in order, without those that have no step.

        Args:
            tasks: Drawn from lazily. Playing changes their twins.
            first: The number of the first task within its round.
        """
        trajectories = []
        for slot, task in enumerate(tasks, first):
            trajectories.append(self._begin(slot, task))
            while len(self._batch.episodes) >= _SLOTS:
                self._tick()
        while self._batch.episodes:
            self._tick()
        return [each for each in trajectories if each.steps]

    def _begin(self, slot: int, task: TrainingTask) -> Trajectory:
        rng, config = keyed_random(self._key, slot), self._agent.actioner.config
        asking_rate, help_rate = rng.choice(self._asking_rates), rng.choice(self._help_rates)
        opening = opening_lines(task.briefing, config.history_lines)
        episode = _LabelledEpisode(task, config.frame_size, opening, rng, asking_rate, help_rate)
        self._agent.begin(self._batch.reset({slot: episode}))
        self._agent.episodes[slot].tracker.adopt(task.plan)
        return episode.trajectory

    def _tick(self) -> None:
        """Label the present step of every episode, and take it."""
        self._agent.observe(self._batch.observe())
        told = self._tell_plans()
        for slot, episode in list(self._batch.episodes.items()):
            is_out_of_steps = len(episode.trajectory.steps) >= self._max_steps
            if is_out_of_steps or self._agent.episodes[slot].is_out_of_plan:
                self._batch.remove(slot)
                del self._agent.episodes[slot]  # no slot is used again
            else:
                step = self._label(slot, told.get(slot))
                self._ask(slot, step)
                episode.trajectory.steps.append(step)
        self._hear_answers()
        self._batch.step(self._moves())

    def _tell_plans(self) -> dict[int, str]:
        """Say the plan in some of the episodes that have just begun, and return what was said."""
        told = {
            slot: instruction(episode.task.plan)
            for slot, episode in self._batch.episodes.items()
            if not episode.trajectory.steps and episode.rng.random() < _TOLD
        }
        self._agent.receive({slot: read_instruction(text) for slot, text in told.items()})
        return told

    def _label(self, slot: int, told: str | None) -> LabelledStep:
        """Return what the learner sees, with what the expert would do."""
        episode, state = self._batch.episodes[slot], self._agent.episodes[slot]
        tracker = state.tracker
        assert tracker.current is not None
        advice = episode.teacher.advise(tracker.current, tracker.following, len(tracker.done))
        episode.advice = advice
        view = compress_view(packed_view(state.view))
        step = LabelledStep(view, state.actioner_state.features, IGNORED, IGNORED, told)
        if advice:
            is_planned = advice.object_class == tracker.current.target
            step.action = ACTION_INDEX[advice.action]
            step.object = (
                AS_PLANNED if is_planned else CLASS_INDEX.get(advice.object_class, IGNORED)
            )
        return step

    def _ask(self, slot: int, step: LabelledStep) -> None:
        """At random, store the scene's answers with the step, and choose one to be heard."""
        episode, state = self._batch.episodes[slot], self._agent.episodes[slot]
        sought, rng = state.tracker.sought, episode.rng
        is_in_view = state.view.shows(sought or "None")
        asks = rng.random() < episode.asking_rate * (_IN_VIEW if is_in_view else 1)
        if sought and (asks or rng.random() < _ANSWERS_STORED):
            step.answers = self._answered(slot, search_questions(sought))
        if asks and step.answers:
            question, answer = self._draw_pair(slot, step.answers)
            step.heard = question.text, answer
            if reading := read_answer(question, answer):
                self._agent.receive({slot: reading})

    def _answered(self, slot: int, questions: Sequence[Question]) -> tuple[_Pair, ...]:
        """Return those of the questions that the scene can answer, each with its answer."""
        inquiry = Inquiry(tuple(questions), preview=True)
        answers = self._batch.answer({slot: inquiry}, self._answerer)[slot]
        pairs = zip(questions, answers, strict=True)
        return tuple((question, answer.text) for question, answer in pairs if answer)

    def _draw_pair(self, slot: int, pairs: tuple[_Pair, ...]) -> _Pair:
        """Return one of the pairs, or now and then a wrong, blank or useless one."""
        episode = self._batch.episodes[slot]
        rng = episode.rng
        question, answer = rng.choice([*pairs, *pairs[:2], *pairs[:1] * 2])  # weights 4, 2 and 1
        earlier_answer = self._last_answers.get(question.kind)
        self._last_answers[question.kind] = answer
        draw = rng.random()
        if draw < _WRONG:
            return question, earlier_answer or answer
        if draw < _WRONG + _BLANK:
            return question, ""
        if draw < _WRONG + _BLANK + _USELESS:
            bystander = base_type(rng.choice(episode.task.twin.objects)["objectId"])
            about_bystander = self._answered(slot, search_questions(bystander)[:1])
            subgoal = subgoal_texts(self._agent.episodes[slot].tracker.remaining, None)[0]
            return rng.choice([*about_bystander, (CURRENT_SUBGOAL.question(), subgoal)])
        return question, answer

    def _hear_answers(self) -> None:
        """Give the Actioner the pairs of this step, in one call."""
        states = [self._agent.episodes[slot] for slot in self._batch.episodes]
        heard = [episode.trajectory.steps[-1].heard for episode in self._batch.episodes.values()]
        after = self._agent.actioner.try_utterances([s.actioner_state for s in states], heard)
        for state, actioner_state in zip(states, after, strict=True):
            state.actioner_state = actioner_state

    def _moves(self) -> dict[int, Move]:
        """Return the learner's move or the expert's, for each episode that has advice."""
        moves = {}
        for slot, move in self._agent.move(list(self._batch.episodes)).items():
            assert isinstance(move, Move)
            episode, state = self._batch.episodes[slot], self._agent.episodes[slot]
            if episode.advice is None:  # nothing can be learnt from this sub-goal, so skip it
                state.tracker.adopt(state.tracker.remaining[1:])
                state.last_move = None
                continue
            if episode.rng.random() < episode.help_rate:
                action, object_class = episode.advice
                move = Move(action, object_class if action in INTERACTIONS else None)
            moves[slot] = state.last_move = move
        return moves
