"""Which object a person means, where a room has several that their words could fit."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from elba_pl.apps.chat.vetting import is_among
from elba_pl.contracts.goals import SentenceReading, Target
from elba_pl.goal_agent.asking.conditions import instructed_targets
from elba_pl.goal_agent.asking.listener import Listener
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.planning.follower import GoalFollower
from elba_pl.goal_agent.planning.planner import Planning
from elba_pl.language.names import noun, place_text
from elba_pl.teach.lexicon import uncut_type, words
from elba_pl.teach.objects import RECEPTACLES, is_a

# Steps of searching, before it settles for another instance or another meaning of a word.
_FOR_A_VAGUE_WORD, _FOR_ONE_THAT_NEEDS_IT, _FOR_WHAT_WAS_NAMED = 16, 40, 80
_ONE_TO_A_ROOM = {"CoffeeMachine", "Fridge", "Microwave", "Television", "Toaster", "Toilet"}


@dataclass
class _Preference:
    """The instances of a class that an instruction is likely to be about."""

    fits: Callable[[Instance], bool]
    patience: int  # steps left of searching for one that fits
    apology: str = ""  # for when it settles for another
    fitted: set[Instance] = field(default_factory=set)  # moving one must not unfit it


class Referents:
    """Narrows the follower's choice of objects, and widens it again if the search is in vain.

    Args:
        listener: Holds the instructions.
        follower: Carries them out.
        say: Is given each remark of the agent's.
    """

    def __init__(self, listener: Listener, follower: GoalFollower, say: Callable[[str], None]):
        self._listener, self._follower, self._say = listener, follower, say
        self._preferences: dict[str, _Preference] = {}
        self._meanings: dict[str, tuple[int, Sequence[str]]] = {}  # with the steps to search first
        follower.rules_out = self._rules_out

    def clear(self) -> None:
        """Forget what earlier instructions were about."""
        self._preferences.clear()
        self._meanings.clear()

    def note(
        self, text: str, reading: SentenceReading, meanings: Mapping[str, Sequence[str]]
    ) -> list[str]:
        """Take in an instruction before the listener does, and return what to remark on it.

        Args:
            text: The message that it is part of.
            reading: The instruction.
            meanings: For each class in it, the classes that its word could mean.
        """
        for name, options in meanings.items():
            is_own_name = words(name) in text.lower()
            self._meanings[name] = (
                _FOR_WHAT_WAS_NAMED if is_own_name else _FOR_A_VAGUE_WORD,
                options,
            )
        remarks = []
        for target in instructed_targets(reading):
            self._preferences.pop(target.object, None)
            if source := _source(target, reading):
                self._preferences[target.object] = self._lying_in(target.object, source)
                remarks.append(f"I will take it from the {noun(source)}.")
            elif target.number == 1 and "sliced" not in target.states:
                self._preferences[target.object] = self._likeliest(target, reading)
        return remarks

    def reconsider(self) -> None:
        """After a step, settle for the next best where the best is not to be found."""
        follower, listener = self._follower, self._listener
        skills, objects = follower.skills, follower.memory.objects
        for name, preference in list(self._preferences.items()):
            known = [each for each in objects.of(name) if each.is_usable]
            is_idle = follower.peek() is None
            if not known or not all(map(self._rules_out, known)):
                continue
            preference.patience -= skills.sought == name
            if is_idle or preference.patience < 0:
                del self._preferences[name]
                if preference.apology:
                    self._say(preference.apology)
                skills.missing.discard(name)
                follower.run(iter(()))  # which ends the search
                listener.revise(listener.understanding)
        for old, (patience, meanings) in list(self._meanings.items()):
            follower.peek()
            is_late = old in skills.missing or (
                skills.sought == old and skills.search_steps >= patience
            )
            new = next((each for each in meanings if objects.of(each)), old)
            if is_late and not objects.of(old) and new != old:
                del self._meanings[old]
                self._say(f"I see no {noun(old)}, so I take you to mean the {noun(new)}.")
                targets = tuple(_renamed(each, old, new) for each in listener.understanding.targets)
                listener.topic = new if listener.topic == old else listener.topic
                listener.revise(replace(listener.understanding, targets=targets))

    def is_met(self, target: Target, among: Collection[Instance]) -> bool:
        """Return whether these instances meet a target, as far as the agent can tell."""
        memory = self._follower.memory
        others = [each for each in memory.objects.of(target.object) if each not in among]
        return not Planning(memory, False, swept=[target.object], shunned=others).subgoals([target])

    def _rules_out(self, item: Instance) -> bool:
        found = (each for name, each in self._preferences.items() if is_a(item.kind, name))
        if (preference := next(found, None)) is None or item in preference.fitted:
            return False
        if preference.fits(item):
            preference.fitted.add(item)
        return item not in preference.fitted

    def _lying_in(self, name: str, source: str) -> _Preference:
        objects = self._follower.memory.objects
        self._follower.skills.hints.tell(name, source)
        return _Preference(
            lambda item: any(objects.lies_in(item, each) for each in objects.of(source)),
            _FOR_WHAT_WAS_NAMED,
            f"I found no {noun(name)} {place_text(source)}, so I will take another.",
        )

    def _likeliest(self, target: Target, reading: SentenceReading) -> _Preference:
        """Prefer the one that it has just dealt with, or else one that is not yet as wanted."""
        memory, name = self._follower.memory, target.object

        def needs_it(item: Instance) -> bool:  # "close the drawer" is about an open one
            parts = [each.target() for each in target.conditions() if each.state != "in"]
            return not any(self.is_met(each, [item]) for each in (target, *parts))

        known, chosen = memory.objects.of(name), self._follower.skills.keep
        last = [each for each in known if each is memory.held] or [e for e in known if e in chosen]
        is_pronoun = uncut_type(name) not in reading.named
        is_same = is_pronoun or memory.held in last or any(map(needs_it, last))
        if last and is_same and not reading.is_other:
            return _Preference(last.__contains__, 0)
        return _Preference(needs_it, 0 if name in _ONE_TO_A_ROOM else _FOR_ONE_THAT_NEEDS_IT)


def _source(target: Target, reading: SentenceReading) -> str | None:
    """Return the fridge of "put the apple from the fridge on the table": a name between the two."""
    named, name = reading.named, uncut_type(target.object)
    if name not in named or {*target.states} - {"held"}:  # it may then be a tool, as a sink is
        return None
    later = named[named.index(name) + 1 :]
    if not later or (target.place and target.place not in later[1:]):
        return None
    is_used = any(later[0] in (entry.object, entry.place) for entry in reading.goal)
    return later[0] if is_among(later[0], RECEPTACLES) and not is_used else None


def _renamed(target: Target, old: str, new: str) -> Target:
    name, place = (new if each == old else each for each in (target.object, target.place))
    return target._replace(object=name or "", place=place)
