"""One episode as the plan-following agent knows it, and the cue that sums it up."""

from collections import Counter
from dataclasses import dataclass, field, replace

from elba_pl.actioner.stream.cue import ACTION_INDEX, COUNTS, CUE_SIZES, Cue
from elba_pl.actioner.stream.inference import StreamState
from elba_pl.agent.executors.compass import Compass
from elba_pl.agent.executors.decoding import Decoder
from elba_pl.agent.executors.tracker import Tracker
from elba_pl.contracts.agent import Move
from elba_pl.contracts.masks import CLASS_INDEX
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import ALL_DONE
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import Question
from elba_pl.contracts.timeline import Briefing, Utterance


@dataclass
class Errand:
    """One episode, as the agent knows it."""

    briefing: Briefing
    state: StreamState
    tracker: Tracker
    decoder: Decoder
    before: StreamState  # the state before the present view
    first_plan: Plan = ()
    view: Observation = field(init=False)  # set by the first `observe`
    view_id: int = 0
    compass: Compass = field(default_factory=Compass)
    step: int = 0
    last_move: Move | None = None
    failed: bool = False
    focus: str | None = None
    visits: Counter[int] = field(default_factory=Counter)
    turn: int = 0  # the tracker's, when the last cue was made
    planned_without: frozenset[str] = frozenset()
    replans: int = 0
    doubt: float = 1.0  # the Planner's own, in its first plan; full if it has no measure of it
    instructed: list[tuple[int, str]] = field(default_factory=list)  # after how many interactions

    @property
    def search_steps(self) -> int:
        return self.tracker.steps

    def remember(self, question: Question, answer: str) -> None:
        if question.kind == "location" and question.object:
            self.compass.hear(question.object, answer)

    @property
    def is_unconfirmed(self) -> bool:
        """Whether the plan's end may not be the task's: nobody said so, or a sub-goal failed."""
        is_complete = self.instructed and self.instructed[-1][1].endswith(ALL_DONE)
        return not is_complete or self.tracker.has_skipped

    @property
    def progress(self) -> Briefing:
        """The briefing, with what has been done and instructed since."""
        past, done = self.briefing, self.tracker.done
        start = len(past.actions)
        told = (Utterance("Commander", text, start + count) for count, text in self.instructed)
        return replace(
            past,
            dialogue=(*past.dialogue, *told),
            actions=(*past.actions, *(interaction.action for interaction in done)),
            targets=(
                *past.targets,
                *[None] * (start - len(past.targets)),
                *(d.target for d in done),
            ),
            missing=frozenset(self.tracker.missing),
        )


def next_cue(errand: Errand) -> Cue:
    """For the present view, which it counts as visited. A new sub-goal begins a new count."""
    tracker = errand.tracker
    if errand.turn != tracker.turn:
        errand.turn, errand.focus, errand.visits = tracker.turn, None, Counter()
        errand.decoder.next_subgoal()
    visits = errand.visits[errand.view_id]
    errand.visits[errand.view_id] += 1
    subgoals = (
        index
        for interaction in (tracker.current, tracker.following, tracker.previous)
        for index in (
            (ACTION_INDEX[interaction.action], CLASS_INDEX[interaction.target])
            if interaction
            else (0, 0)
        )
    )
    cue = Cue(0, int(errand.failed), *subgoals)._replace(
        held=CLASS_INDEX[tracker.held or "None"],
        focus=CLASS_INDEX[errand.focus or "None"],
        visits=min(visits, COUNTS - 1),
        search=min(tracker.steps.bit_length(), CUE_SIZES.search - 1),
    )
    return errand.compass.annotate(cue, tracker.sought)
