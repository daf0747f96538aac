"""The stream Actioner with a plan and a tracker: the silent rival, and the body of the asker."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from elba_pl.actioner.stream.cue import AS_PLANNED
from elba_pl.actioner.stream.inference import StreamActioner, packed_view
from elba_pl.agent.executors.decoding import Decoder
from elba_pl.agent.executors.stream_episode import Errand, next_cue
from elba_pl.agent.executors.tracker import Tracker
from elba_pl.contracts.agent import Decision, SilentAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import (
    ALL_DONE,
    Interaction,
    held_after,
    interactions_of,
    read_interactions,
)
from elba_pl.contracts.questioner import Plan, Planner
from elba_pl.contracts.timeline import Briefing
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


class FollowerAgent(SilentAgent):
    def __init__(self, actioner: StreamActioner, planner: Planner, settings: Following) -> None:
        self.actioner = actioner
        self.planner = planner
        self.settings = settings
        self.episodes: dict[int, Errand] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        pasts = list(briefings.values())
        plans = self.planner.plan(pasts)
        starts = zip(briefings, pasts, self.actioner.start(pasts), plans, strict=True)
        for slot, past, state, plan in starts:
            held = held_after(interactions_of(past.actions, past.targets))
            tracker = Tracker(
                read_interactions(SEPARATOR.join(plan)), held, self.settings.subgoal_steps
            )
            decoder = Decoder(self.settings.repeat_penalty, self.settings.door_urge)
            self.episodes[slot] = Errand(
                past, state, tracker, decoder, before=state, first_plan=tuple(plan)
            )
            if doubt := getattr(self.planner, "doubt", None):
                self.episodes[slot].doubt = doubt(past)

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        self.observe(observations)
        return self.move(observations.keys())

    def observe(self, observations: Mapping[int, Observation]) -> None:
        for slot, view in observations.items():
            errand, view_id = self.episodes[slot], view.view_id
            if move := errand.last_move:
                errand.failed = view_id == errand.view_id  # TEACh gives no flag for success
                interaction = (
                    Interaction(Action(move.action), move.object_class)
                    if move.object_class
                    else None
                )
                errand.decoder.note(errand.view_id, move, not errand.failed)
                errand.compass.note(move.action, move.object_class, not errand.failed)
                errand.tracker.note(interaction, not errand.failed)
            errand.view, errand.view_id, errand.before = view, view_id, errand.state
        self._look([self.episodes[slot] for slot in observations])

    def first_plan(self, slot: int) -> Plan | None:
        return errand.first_plan if (errand := self.episodes.get(slot)) else None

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
            plan = read_interactions(text)
            is_clear = plan or text.endswith(ALL_DONE)
            errand.tracker.adopt(plan if is_clear else self._plans([errand.progress])[0])
        self._look([self.episodes[slot] for slot in instructions], list(instructions.values()))

    def give_up(self, classes: Mapping[int, str]) -> None:
        """Plan without these, which the rooms turn out not to have."""
        for slot, object_class in classes.items():
            self.episodes[slot].tracker.give_up(object_class)
        self._look([self.episodes[slot] for slot in classes])

    def _plans(self, briefings: Sequence[Briefing]) -> list[list[Interaction]]:
        return [read_interactions(SEPARATOR.join(plan)) for plan in self.planner.plan(briefings)]

    def _look(self, errands: Sequence[Errand], told: Sequence[str] = ()) -> None:
        """Take in the present view, for the sub-goal that is current now."""
        if not errands:
            return
        self._replan(errands)
        states = [errand.before._replace(cue=next_cue(errand)) for errand in errands]
        if told:
            states = self.actioner.try_utterances(states, [[text] for text in told])
        views = [packed_view(errand.view, self.settings.blind) for errand in errands]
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
