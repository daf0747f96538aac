"""The stream Actioner's executor, which follows a plan one sub-goal at a time.

The stream opens with the last six utterances and interactions of the history, and reads none of
its frames. A step's token holds the view; true masks of four classes (this sub-goal's object, the
next one's, the class that the object head last chose, and the container that an answer named); the
last, current and next sub-goal; what is held; whether the last action failed; whether the next cell
was trodden or blocked; and where the compass puts the object.

An object that is given up leads to a new plan only if no sub-goal is done yet. Later, a new plan
undoes more than it gains. The agent stops when the plan ends.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import assert_never

from elba_pl.agent.executors.config import ExecutorConfig
from elba_pl.contracts.agent import Decision, Move
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import Interaction, held_after, interactions_of
from elba_pl.contracts.questioner import TypedPlanner
from elba_pl.contracts.questions import Absence, Instruction, Place, Reading
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.language.plans import subgoal_texts
from elba_pl.paper_agent.actioner.stream.compass import Compass
from elba_pl.paper_agent.actioner.stream.decoding import Decoder
from elba_pl.paper_agent.actioner.stream.features import (
    ACTION_INDEX,
    AS_PLANNED,
    COUNTS,
    FEATURE_SIZES,
    StepFeatures,
)
from elba_pl.paper_agent.actioner.stream.inference import StreamActioner, StreamState, packed_view
from elba_pl.paper_agent.executor import EpisodeState, Executor, Search
from elba_pl.paper_agent.tracker import Tracker
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES


@dataclass(kw_only=True)
class StreamEpisodeState(EpisodeState):
    """One episode, as the executor that follows a plan knows it."""

    actioner_state: StreamState
    before_view: StreamState  # so that a view can be taken in again, for another sub-goal
    tracker: Tracker
    decoder: Decoder
    compass: Compass = field(default_factory=Compass)
    view: Observation = field(init=False)  # set by the first `observe`
    last_move: Move | None = None
    failed: bool = False  # whether that move did
    focus: str | None = None  # the class that the object head last chose, if not the sub-goal's
    visits: Counter[int] = field(default_factory=Counter)  # to each view, during this sub-goal
    turn: int = 0  # the tracker's, when the last features were made
    planned_without: frozenset[str] = frozenset()
    replans: int = 0
    # Each with the number of interactions that were done before it.
    instructions: list[tuple[int, Instruction]] = field(default_factory=list)

    @property
    def search(self) -> Search | None:
        tracker = self.tracker
        if tracker.sought is None:
            return None
        subgoal = subgoal_texts(tracker.remaining[:1], tracker.held)
        return Search(self.briefing, tracker.sought, subgoal)

    @property
    def search_steps(self) -> int:
        return self.tracker.steps

    @property
    def is_out_of_plan(self) -> bool:
        return self.tracker.current is None

    @property
    def is_end_confirmed(self) -> bool:
        if not self.instructions or self.tracker.has_skipped:
            return False
        _, latest = self.instructions[-1]
        return latest.is_last

    def updated_briefing(self) -> Briefing:
        """Return the briefing, with what has been done and instructed since."""
        past, done = self.briefing, self.tracker.done
        start = len(past.actions)
        told = (Utterance("Commander", each.text, start + n) for n, each in self.instructions)
        return replace(
            past,
            dialogue=(*past.dialogue, *told),
            actions=(*past.actions, *(interaction.action for interaction in done)),
            targets=(
                *past.targets,
                *[None] * (start - len(past.targets)),
                *(interaction.target for interaction in done),
            ),
            missing=frozenset(self.tracker.missing),
        )

    def note_outcome(self, move: Move, worked: bool) -> None:
        """Account for a move that was made from the present view."""
        target = move.object_class
        self.failed = not worked
        self.decoder.note(self.view_id, move, worked)
        self.compass.note(move.action, target, worked)
        self.tracker.note(Interaction(Action(move.action), target) if target else None, worked)

    def next_features(self) -> StepFeatures:
        """Return the features that go with the present view, and count that view as visited."""
        tracker = self.tracker
        if self.turn != tracker.turn:  # a new sub-goal begins a new count
            self.turn, self.focus, self.visits = tracker.turn, None, Counter()
            self.decoder.next_subgoal()
        visits = self.visits[self.view_id]
        self.visits[self.view_id] += 1
        subgoals = (
            *_indices(tracker.current),
            *_indices(tracker.following),
            *_indices(tracker.previous),
        )
        features = StepFeatures(0, int(self.failed), *subgoals)._replace(
            held=CLASS_INDEX[tracker.held or "None"],
            focus=CLASS_INDEX[self.focus or "None"],
            visits=min(visits, COUNTS - 1),
            search=min(tracker.steps.bit_length(), FEATURE_SIZES.search - 1),
        )
        return self.compass.annotate(features, tracker.sought)


def _indices(subgoal: Interaction | None) -> tuple[int, int]:
    return (ACTION_INDEX[subgoal.action], CLASS_INDEX[subgoal.target]) if subgoal else (0, 0)


class StreamExecutor(Executor):
    """Plans at the start, tracks which sub-goal is current, and tells the Actioner at each step."""

    actioner: StreamActioner
    episodes: dict[int, StreamEpisodeState]

    def __init__(
        self,
        actioner: StreamActioner,
        make_planner: Callable[[], TypedPlanner],
        config: ExecutorConfig,
    ) -> None:
        super().__init__(actioner, make_planner, config)
        self._planner = make_planner()

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        pasts = list(briefings.values())
        plans = self._planner.typed_plans(pasts)
        starts = zip(briefings, pasts, self.actioner.start(pasts), plans, strict=True)
        for slot, past, state, plan in starts:
            held = held_after(interactions_of(past.actions, past.targets))
            self.episodes[slot] = StreamEpisodeState(
                briefing=past,
                actioner_state=state,
                before_view=state,
                tracker=Tracker(plan.interactions, held, self.config.subgoal_steps),
                decoder=Decoder(self.config),
                first_plan=plan.words,
                doubt=self._planner.doubt(past),
            )

    def observe(self, observations: Mapping[int, Observation]) -> None:
        for slot, view in observations.items():
            episode, view_id = self.episodes[slot], view.view_id
            if episode.last_move:  # TEACh gives no flag for success, but a failure changes nothing
                episode.note_outcome(episode.last_move, worked=view_id != episode.view_id)
            episode.view, episode.view_id = view, view_id
            episode.before_view = episode.actioner_state
        self._look([self.episodes[slot] for slot in observations])

    def receive(self, readings: Mapping[int, Reading]) -> None:
        instructed, told, thwarted = [], [], []
        for slot, reading in readings.items():
            episode = self.episodes[slot]
            match reading:
                case Place():
                    episode.compass.hear(reading)
                case Instruction():
                    self._follow(episode, reading)
                    instructed.append(episode)
                    told.append(reading.text)
                case Absence():
                    episode.tracker.give_up(reading.object)
                    thwarted.append(episode)
                case _:
                    assert_never(reading)
        # Their sub-goals have changed, so the Actioner must see the present view again.
        self._look(instructed, told)
        self._look(thwarted)

    def move(self, slots: Collection[int]) -> dict[int, Decision]:
        if not slots:
            return {}
        actions, objects = self.belief(slots).logits()
        moves: dict[int, Decision] = {}
        for slot, logits, index in zip(
            slots, actions.tolist(), objects.argmax(-1).tolist(), strict=True
        ):
            episode = self.episodes[slot]
            episode.focus = None if index == AS_PLANNED else OBJECT_CLASSES[index]
            view = None if self.config.blind else episode.view
            moves[slot] = episode.last_move = episode.decoder.choose(
                logits, episode.focus, episode.tracker, view, episode.view_id, episode.compass
            )
            episode.step += 1
        return moves

    def _follow(self, episode: StreamEpisodeState, instruction: Instruction) -> None:
        """Adopt what was spelt out. Anything vaguer goes to the Planner as dialogue."""
        episode.tracker.has_skipped = False
        episode.instructions.append((len(episode.tracker.done), instruction))
        is_clear = instruction.interactions or instruction.is_last
        episode.tracker.adopt(instruction.interactions if is_clear else self._plans([episode])[0])

    def _plans(self, episodes: Sequence[StreamEpisodeState]) -> list[Sequence[Interaction]]:
        """Plan again, from where these episodes stand."""
        plans = self._planner.typed_plans([episode.updated_briefing() for episode in episodes])
        return [plan.interactions for plan in plans]

    def _look(self, episodes: Sequence[StreamEpisodeState], told: Sequence[str] = ()) -> None:
        """Show the Actioner the present view, for the sub-goal that is current now.

        Args:
            episodes: Those whose Actioner's state is to be made anew from `before_view`.
            told: Nothing, or for each episode an instruction that it hears first.
        """
        if not episodes:
            return
        self._replan(episodes)
        states = [e.before_view._replace(features=e.next_features()) for e in episodes]
        if told:
            states = self.actioner.try_utterances(states, [[text] for text in told])
        views = [packed_view(e.view, self.config.blind) for e in episodes]
        actions = [e.last_move.action if e.last_move else None for e in episodes]
        advanced = self.actioner.advance(states, actions, views)
        for episode, state in zip(episodes, advanced, strict=True):
            episode.actioner_state = state

    def _replan(self, episodes: Sequence[StreamEpisodeState]) -> None:
        """Plan without the objects that were given up, where that is still worth it."""
        thwarted = [
            episode
            for episode in episodes
            if episode.tracker.missing != episode.planned_without
            and episode.replans < self.config.replans
            and episode.tracker.previous is None  # later, a new plan undoes more than it gains
            and not episode.instructions  # an instruction outranks the Planner
        ]
        if not thwarted:
            return
        for episode, plan in zip(thwarted, self._plans(thwarted), strict=True):
            missing = episode.planned_without = frozenset(episode.tracker.missing)
            episode.replans += 1
            episode.tracker.adopt([each for each in plan if each.target not in missing])
