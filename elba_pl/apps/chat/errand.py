"""Carrying out one step of a person's instructions, with the objects that they mean."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from msgspec import structs

from elba_pl.apps.chat.vetting import Vetted
from elba_pl.apps.chat.wording import failure_reason, target_text
from elba_pl.contracts.goals import ALL, SentenceReading, Target, Which
from elba_pl.goal_agent.asking.conditions import instructed_targets
from elba_pl.goal_agent.asking.listener import Listener
from elba_pl.goal_agent.memory.choosing import fitting, gap
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.planning.follower import GoalFollower
from elba_pl.goal_agent.planning.planner import Planning, targets_of
from elba_pl.language.names import noun
from elba_pl.language.which import LOOKS
from elba_pl.teach.lexicon import uncut_type, words
from elba_pl.teach.objects import DISHES, SURFACES, is_a

# Steps of searching, before it settles for another instance or another meaning of a word.
_FOR_A_VAGUE_WORD, _FOR_ONE_THAT_NEEDS_IT, _FOR_HALF_A_NAME = 16, 40, 80
_ONE_TO_A_ROOM = {"CoffeeMachine", "Fridge", "Microwave", "Television", "Toaster", "Toilet"}

Origins = dict[str, Instance | None]  # for each class, what held the last one that was taken


@dataclass
class _Preference:
    """The instances of a class that an instruction is likely to be about."""

    fits: Callable[[Instance], bool]
    patience: float = math.inf  # steps left of searching for one that fits; then any will do
    most: int = ALL  # how many may fit
    fitted: set[Instance] = field(default_factory=set)  # moving one must not unfit it


class Errand:
    """Narrows the follower's choice of objects, and widens it again if the search is in vain.

    Args:
        step: What is to be done.
        listener: Holds the instruction.
        follower: Carries it out.
        say: Is given each remark of the agent's.

    Attributes:
        reading: The step's, with its spot as a place; None until it is begun.
        opened: The doors that were opened for it.
    """

    def __init__(
        self, step: Vetted, listener: Listener, follower: GoalFollower, say: Callable[[str], None]
    ) -> None:
        self._step, self._listener, self._follower, self._say = step, listener, follower, say
        self.reading: SentenceReading | None = None
        self.opened: list[Instance] = []
        self._preferences: dict[str, _Preference] = {}
        self._meanings: dict[str, tuple[float, Sequence[str]]] = {}  # with steps to search first
        self._described = {each.object: each for each in step.reading.which}
        self._finished, self._failures = len(follower.finished), len(follower.failures)  # before it
        follower.rules_out = self._rules_out
        follower.skills.is_thorough = True

    def seeks_landmark(self) -> bool:
        """Start to look for what its spot is next to; return whether that is still to be found."""
        follower = self._follower
        marks = [spot for _, spot in self._step.reading.spots if spot not in ("down", "back")]
        if not marks or follower.memory.objects.of(*marks):
            return False
        follower.subgoal = None
        follower.run(follower.skills.find(marks))
        return True

    def begin(self, origins: Origins) -> bool:
        """Give the step to the listener. Return False if it knows of no such spot."""
        self.reading = self._settled(origins)
        if self.reading:
            topic = self._listener.topic
            self._listener.apply([self.reading])
            self._listener.topic = topic  # it is the person's last word that "it" goes by
        return self.reading is not None

    def reconsider(self) -> None:
        """After a step, settle for the next best where the best is not to be found."""
        follower, listener = self._follower, self._listener
        skills, objects = follower.skills, follower.memory.objects
        for name, preference in list(self._preferences.items()):
            known = [each for each in objects.of(name) if each.is_usable]
            preference.fitted &= {*objects.of(name)}  # a mistaken sighting may have been forgotten
            is_idle, fitted = follower.peek() is None, len(preference.fitted)
            allowed = [each for each in known if not self._rules_out(each)]
            if skills.sought == name and len(preference.fitted) > fitted:  # a better view shows it
                self._start_again(name)
            if allowed or not known:
                continue
            preference.patience -= skills.sought == name
            if preference.patience < (math.inf if is_idle else 0):
                del self._preferences[name]
                self._start_again(name)
        for old, (patience, meanings) in list(self._meanings.items()):
            follower.peek()
            is_late = old in skills.missing or (
                skills.sought == old and skills.search_steps >= patience
            )
            new = next((each for each in meanings if self._has_found(each, old)), old)
            if is_late and not self._has_found(old, old) and new != old:
                del self._meanings[old]
                if which := self._described.get(old):
                    self._describe(structs.replace(which, object=new), Target(new))
                self._say(f"I see no {noun(old)}, so I take you to mean the {noun(new)}.")
                targets = tuple(_renamed(each, old, new) for each in listener.understanding.targets)
                listener.topic = new if listener.topic == old else listener.topic
                listener.revise(replace(listener.understanding, targets=targets))

    def shuts_doors(self) -> bool:
        """Start to shut what it opened only on the way; return whether there is any."""
        follower = self._follower
        meant = [each.object for each in self._wanted if "open" in each.states]
        doors = [each for each in self.opened if each.kind not in meant]
        self.opened = []  # one try is enough
        follower.run(attempt for door in doors for attempt in follower.skills.close(door))
        return follower.peek() is not None

    def report(self) -> tuple[list[str], bool]:
        """Return a sentence on how each part went, and whether all are done."""
        outcomes = {each: self._is_met(each, self._follower.skills.keep) for each in self._wanted}
        return [self._outcome(*each) for each in outcomes.items()], all(outcomes.values())

    def _has_found(self, name: str, meant: str) -> bool:
        """Return whether it knows one of a class that lies where the one that is meant does."""
        memory, said = self._follower.memory, self._described.get(meant, Which(meant))
        return bool(fitting(Which(name, (), said.container, said.near), memory, memory.pose))

    def _start_again(self, sought: str) -> None:
        self._follower.skills.missing.discard(sought)
        self._follower.run(iter(()))  # which ends the search
        self._listener.revise(self._listener.understanding)

    @property
    def _wanted(self) -> list[Target]:
        return targets_of(self._listener.understanding.goal())

    def _settled(self, origins: Origins) -> SentenceReading | None:
        """Choose among the instances, and return the reading with its spot as a place."""
        step, reading, described = self._step, self._step.reading, self._described
        for name, options in step.meanings.items():
            said = [word in step.text.lower() for word in words(name).split()]
            patience = _FOR_HALF_A_NAME if said[0] else _FOR_A_VAGUE_WORD  # "soap"; "table"
            self._meanings[name] = math.inf if all(said) else patience, options
        for target in instructed_targets(reading):
            if which := described.get(uncut_type(target.object)):
                self._describe(which, target)
            elif target.number == 1 and "sliced" not in target.states:
                self._preferences[target.object] = self._likeliest(target, reading)
            which = described.get(target.place or "")
            if which and all(each.object != which.object for each in reading.goal):
                self._describe(which, Target(which.object))
        if not reading.spots:
            return reading
        ((name, spot),), (entry,) = reading.spots, reading.goal
        if (holder := (origins.get(name) if spot == "back" else self._holder(spot))) is None:
            return None
        self._meanings.pop(entry.place or "", None)
        self._preferences[holder.kind] = _Preference(lambda each: each is holder)
        near = () if spot in ("down", "back") else (Which(holder.kind, near=spot),)
        goal = (structs.replace(entry, place=holder.kind),)
        return structs.replace(reading, goal=goal, spots=(), which=(*reading.which, *near))

    def _holder(self, spot: str) -> Instance | None:
        memory = self._follower.memory
        surfaces = [each for each in memory.objects.of(*SURFACES) if each.is_usable]
        if spot == "down":
            return min(surfaces, key=memory.distance, default=None)
        if (mark := min(memory.objects.of(spot), key=memory.distance, default=None)) is None:
            return None
        under = memory.objects.support(mark)
        if under and under.kind not in (*DISHES, "Floor"):
            return under
        others = (each for each in surfaces if each is not mark)
        return min(others, key=lambda each: gap(memory, each, mark), default=None)

    def _describe(self, which: Which, target: Target) -> None:
        """Allow only what fits. What is to be made so, as "a clean plate", need not be so yet."""
        memory, pose = self._follower.memory, self._follower.memory.pose
        traits = tuple(each for each in which.traits if each not in (*target.states, *LOOKS))
        # Until the food is cut, it is the whole that lies somewhere.
        name = target.object if memory.objects.of(target.object) else which.object
        which = structs.replace(which, object=name, traits=traits)
        if holder := which.container or which.near:
            self._follower.skills.hints.tell(which.object, holder)
        most = target.number if target.object == which.object else 1
        stop = None if most == ALL else most

        def fits(item: Instance) -> bool:
            if item not in fitting(which, memory, pose)[:stop]:
                return False
            # A pan on the stove seems to be on the counter too, but the person has said otherwise.
            holders, ends = (memory.objects.of(e or "") for e in (which.container, target.place))
            if holders and not item.holder and any(memory.objects.lies_in(item, e) for e in ends):
                item.holder, item.was_put = min(holders, key=partial(gap, memory, item)), True
            return True

        if which != Which(which.object):
            self._preferences[which.object] = _Preference(fits, most=most)

    def _is_met(self, target: Target, among: Collection[Instance]) -> bool:
        """Return whether these instances meet a target, as far as the agent can tell."""
        memory = self._follower.memory
        others = [each for each in memory.objects.of(target.object) if each not in among]
        others += filter(self._rules_out, memory.objects.of(target.place or ""))
        return not Planning(memory, False, swept=[target.object], shunned=others).subgoals([target])

    def _rules_out(self, item: Instance) -> bool:
        found = (each for name, each in self._preferences.items() if is_a(item.kind, name))
        if (preference := next(found, None)) is None or item in preference.fitted:
            return False
        if len(preference.fitted) != preference.most and preference.fits(item):
            preference.fitted.add(item)
        return item not in preference.fitted

    def _likeliest(self, target: Target, reading: SentenceReading) -> _Preference:
        """Prefer the one that it has just dealt with, or one not yet as wanted. A source binds."""
        memory, name = self._follower.memory, target.object

        def needs_it(item: Instance) -> bool:  # "close the drawer" is about an open one
            parts = [each.target() for each in target.conditions() if each.state != "in"]
            return not any(self._is_met(each, [item]) for each in (target, *parts))

        known, chosen = memory.objects.of(name), self._follower.skills.keep
        last = [each for each in known if each is memory.held] or [e for e in known if e in chosen]
        is_pronoun = uncut_type(name) not in reading.named
        is_same = is_pronoun or memory.held in last or any(map(needs_it, last))
        if last and is_same and not reading.is_other:
            return _Preference(last.__contains__, 0)
        if not (source := self._step.sources.get(name)):
            return _Preference(needs_it, 0 if name in _ONE_TO_A_ROOM else _FOR_ONE_THAT_NEEDS_IT)
        self._follower.skills.hints.tell(name, source)
        there = partial(fitting, Which(name, container=source), memory, memory.pose)
        return _Preference(lambda item: needs_it(item) and item in there())

    def _outcome(self, target: Target, is_met: bool) -> str:
        follower, reading = self._follower, self.reading or self._step.reading
        text = target_text(target, reading)
        if not is_met:
            absent = [
                name for name in (target.object, target.place) if name in follower.skills.missing
            ]
            failures = follower.failures[self._failures :]
            return f"I did not manage to {text}{failure_reason(failures, absent, reading)}."
        verbs = {
            each.verb
            for each in follower.finished[self._finished :]
            if each.instance and is_a(uncut_type(each.kind), uncut_type(target.object))
        }
        if not (verbs or follower.failures[self._failures :]) and (target.states or target.place):
            return f"I did not need to {text}: I found that done already."
        if target.number == ALL and "sliced" not in target.states:  # it may have missed some
            found = sum(is_a(each.kind, target.object) for each in follower.skills.keep)
            return f"Done: {text}. I found {found}."
        was_clean = "clean" in target.states and "rinse" not in verbs
        return f"Done: {text}.{' It needed no washing.' * was_clean}"


def _renamed(target: Target, old: str, new: str) -> Target:
    name, place = (new if each == old else each for each in (target.object, target.place))
    return target._replace(object=name or "", place=place)
