"""The stream Actioner with a plan and a tracker: the silent rival, and the body of the asker."""

import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from elba_pl.actioner.stream.cue import ACTION_INDEX, AS_PLANNED, COUNTS, CUE_SIZES, Cue
from elba_pl.actioner.stream.inference import StreamActioner, StreamState
from elba_pl.agent.compass import Compass
from elba_pl.agent.decoding import Decoder
from elba_pl.agent.tracker import Tracker
from elba_pl.contracts.agent import Decision, Move, SilentAgent
from elba_pl.contracts.masks import CLASS_INDEX
from elba_pl.contracts.plans import ALL_DONE, Deed, deeds_of, held_after, read_deeds
from elba_pl.contracts.questioner import Planner
from elba_pl.contracts.questions import Question
from elba_pl.contracts.timeline import Briefing, Frames, Utterance
from elba_pl.learning.belief import Belief
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import OBJECT_CLASSES
from elba_pl.teach.subgoals import SEPARATOR


@dataclass(frozen=True)
class Following:
    """How a plan is followed. `elba eval` has a flag for each."""

    subgoal_steps: int = 100
    repeat_penalty: float = 2.0
    replans: int = 2
    blind: bool = False
    door_urge: float = 0.0


@dataclass
class Errand:
    """One episode, as the agent knows it."""

    briefing: Briefing
    state: StreamState
    tracker: Tracker
    decoder: Decoder
    before: StreamState  # the state before the present view
    view: Frames = field(default_factory=lambda: np.empty(0, np.uint8))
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
    instructed: list[tuple[int, str]] = field(default_factory=list)  # after how many deeds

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
            actions=(*past.actions, *(deed.action for deed in done)),
            targets=(
                *past.targets,
                *[None] * (start - len(past.targets)),
                *(d.target for d in done),
            ),
            missing=frozenset(self.tracker.missing),
        )


class FollowerAgent(SilentAgent):
    def __init__(self, actioner: StreamActioner, planner: Planner, settings: Following) -> None:
        self.actioner = actioner
        self.planner = planner
        self.settings = settings
        self.episodes: dict[int, Errand] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        pasts = list(briefings.values())
        starts = zip(briefings, pasts, self.actioner.start(pasts), self._plans(pasts), strict=True)
        for slot, past, state, plan in starts:
            held = held_after(deeds_of(past.actions, past.targets))
            tracker = Tracker(plan, held, self.settings.subgoal_steps)
            decoder = Decoder(self.settings.repeat_penalty, self.settings.door_urge)
            self.episodes[slot] = Errand(past, state, tracker, decoder, before=state)
            if doubt := getattr(self.planner, "doubt", None):
                self.episodes[slot].doubt = doubt(past)

    def act(self, frames: Mapping[int, Frames]) -> Mapping[int, Decision]:
        self.observe(frames)
        return self.move(frames.keys())

    def observe(self, frames: Mapping[int, Frames]) -> None:
        for slot, view in frames.items():
            errand, view_id = self.episodes[slot], zlib.crc32(view.tobytes())
            if move := errand.last_move:
                errand.failed = view_id == errand.view_id  # TEACh gives no flag for success
                deed = Deed(Action(move.action), move.object_class) if move.object_class else None
                errand.decoder.note(errand.view_id, move, not errand.failed)
                errand.compass.note(move.action, move.object_class, not errand.failed)
                errand.tracker.note(deed, not errand.failed)
            errand.view, errand.view_id, errand.before = view, view_id, errand.state
        self._look([self.episodes[slot] for slot in frames])

    def belief(self, slots: Collection[int]) -> Belief:
        return self.actioner.belief([self.episodes[slot].state for slot in slots])

    def move(self, slots: Collection[int]) -> dict[int, Decision]:
        if not slots:
            return {}
        actions, objects = self.belief(slots).logits()
        moves: dict[int, Decision] = {}
        for slot, logits, index in zip(
            slots, actions.tolist(), objects.argmax(-1).tolist(), strict=True
        ):
            errand = self.episodes[slot]
            errand.focus = None if index == AS_PLANNED else OBJECT_CLASSES[index]
            view = None if self.settings.blind else errand.view
            moves[slot] = errand.last_move = errand.decoder.choose(
                logits,
                errand.focus,
                errand.tracker,
                view,
                errand.view_id,
                errand.compass,
            )
            errand.step += 1
        return moves

    def instruct(self, instructions: Mapping[int, str]) -> None:
        """Follow what was spelt out. Anything vaguer goes to the Planner as dialogue."""
        for slot, text in instructions.items():
            errand = self.episodes[slot]
            errand.tracker.has_skipped = False
            errand.instructed.append((len(errand.tracker.done), text))
            plan = read_deeds(text)
            is_clear = plan or text.endswith(ALL_DONE)
            errand.tracker.adopt(plan if is_clear else self._plans([errand.progress])[0])
        self._look([self.episodes[slot] for slot in instructions], list(instructions.values()))

    def give_up(self, classes: Mapping[int, str]) -> None:
        """Plan without these, which the rooms turn out not to have."""
        for slot, object_class in classes.items():
            self.episodes[slot].tracker.give_up(object_class)
        self._look([self.episodes[slot] for slot in classes])

    def _plans(self, briefings: Sequence[Briefing]) -> list[list[Deed]]:
        return [read_deeds(SEPARATOR.join(plan)) for plan in self.planner.plan(briefings)]

    def _look(self, errands: Sequence[Errand], told: Sequence[str] = ()) -> None:
        """Take in the present view, for the sub-goal that is current now."""
        if not errands:
            return
        self._replan(errands)
        states = [errand.before._replace(cue=_cue(errand)) for errand in errands]
        if told:
            states = self.actioner.try_utterances(states, [[text] for text in told])
        views = [np.zeros_like(e.view) if self.settings.blind else e.view for e in errands]
        actions = [errand.last_move.action if errand.last_move else None for errand in errands]
        for errand, state in zip(
            errands, self.actioner.advance(states, actions, views), strict=True
        ):
            errand.state = state

    def _replan(self, errands: Sequence[Errand]) -> None:
        thwarted = [
            errand
            for errand in errands
            if errand.tracker.missing != errand.planned_without
            and errand.replans < self.settings.replans
            and errand.tracker.previous is None  # later, a new plan undoes more than it gains
            and not errand.instructed  # an instruction outranks the Planner
        ]
        plans = self._plans([errand.progress for errand in thwarted]) if thwarted else []
        for errand, plan in zip(thwarted, plans, strict=True):
            errand.planned_without = frozenset(errand.tracker.missing)
            errand.replans += 1
            errand.tracker.adopt([d for d in plan if d.target not in errand.planned_without])


def _cue(errand: Errand) -> Cue:
    tracker = errand.tracker
    if errand.turn != tracker.turn:
        errand.turn, errand.focus, errand.visits = tracker.turn, None, Counter()
        errand.decoder.next_subgoal()
    visits = errand.visits[errand.view_id]
    errand.visits[errand.view_id] += 1
    subgoals = (
        index
        for deed in (tracker.current, tracker.following, tracker.previous)
        for index in ((ACTION_INDEX[deed.action], CLASS_INDEX[deed.target]) if deed else (0, 0))
    )
    cue = Cue(0, int(errand.failed), *subgoals)._replace(
        held=CLASS_INDEX[tracker.held or "None"],
        focus=CLASS_INDEX[errand.focus or "None"],
        visits=min(visits, COUNTS - 1),
        search=min(tracker.steps.bit_length(), CUE_SIZES.search - 1),
    )
    return errand.compass.annotate(cue, tracker.sought)
