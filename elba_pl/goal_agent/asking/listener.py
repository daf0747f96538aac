"""From a message in English to a change in what an episode pursues."""

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import replace

from msgspec import structs

from elba_pl.contracts.goals import (
    ALL,
    Condition,
    GoalEntry,
    Reader,
    SentenceReading,
    Target,
    Whereabouts,
)
from elba_pl.contracts.questions import Place
from elba_pl.goal_agent.asking.answers import Understanding, understood, without
from elba_pl.goal_agent.asking.conditions import IsMet, Option
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.planning.follower import GoalFollower
from elba_pl.goal_agent.planning.planner import Planning
from elba_pl.language.tokens import split_sentences
from elba_pl.teach.lexicon import uncut_type
from elba_pl.teach.objects import RECEPTACLES

_MOST_SENTENCES = 16  # a longer message is read as one


class Listener:
    """Applies messages to one episode, at any step between `observe` and `move`.

    Args:
        reader: Turns text into readings.
        follower: The episode's pursuit of its goal.
        understanding: What is taken to be wanted at the start.

    Attributes:
        understanding: What is taken to be wanted now. `follower.goal` is what comes of it.
        pursued: The last goal that it worked on, which outlasts "stop" and "that's all".
        topic: The class that "it" would mean in the next message.
    """

    def __init__(self, reader: Reader, follower: GoalFollower, understanding: Understanding):
        self._reader, self._follower = reader, follower
        self.understanding = understanding
        self.pursued = follower.goal
        self.topic: str | None = None
        self._shunned: list[Instance] = []
        self._again: list[Target] = []

    def read(self, text: str, asked: Option | None = None) -> list[SentenceReading]:
        """Return the reading of each of a message's sentences, and change nothing.

        Each is read alone, as "Slice it. Put it away." differs from "Put a slice away."
        """
        sentences, topic = split_sentences(text), self._topic(asked)
        readings: list[SentenceReading] = []
        for sentence in sentences if 0 < len(sentences) <= _MOST_SENTENCES else [text]:
            (reading,) = self._reader.read([sentence], [topic])
            readings.append(reading := self._in_context(reading, asked))
            topic = reading.goal[-1].object if reading.goal else reading.topic_after(topic)
        return readings

    def apply(self, readings: Sequence[SentenceReading], asked: Option | None = None) -> None:
        """Act on a message's readings, which the caller may have amended since `read`.

        What is unclear changes nothing. An instruction that comes unasked replaces the agent's own
        guess at the goal.
        """
        skills, topic = self._follower.skills, self._topic(asked)
        before = self.understanding
        self.understanding = understood(before, readings, asked, self.progress())
        is_other = False
        for reading in readings:
            named = [entry.object for entry in reading.goal]
            skills.missing -= {*named, *(entry.place for entry in reading.goal)}
            self.topic = topic = named[-1] if named else topic
            subject = topic if named or asked else skills.sought or topic
            if not self.understanding.is_guessing and not reading.is_other:
                self._admit({*named} & {*reading.named})
            is_other |= reading.is_other and self._shun(named or reading.named or [topic or ""])
            if reading.place and subject:
                where = reading.place
                if not (asked or named):  # "the knife is in the sink", while it seeks the bread
                    landmarks = (where.container, where.near)
                    subject = next((e for e in reading.named if e not in landmarks), subject)
                skills.hear(Place(subject, where.side, where.container or where.near))
            if reading.kind == "absent" and (name := next(iter(reading.named), subject)):
                self.note_absence(name)
        if self.understanding is not before or is_other:
            self._pursue(is_other)

    def revise(self, understanding: Understanding) -> None:
        """Take this to be what is wanted, and go on from there."""
        self.understanding = understanding
        self._pursue()

    def note_absence(self, name: str) -> None:
        """Give up on a class of which the room has no object, and doubt the goals that need it."""
        self._follower.skills.missing.add(name)
        self.revise(without(self.understanding, name))

    def progress(self) -> IsMet:
        """Return the test of whether a condition holds now, as far as the agent can tell."""
        memory, is_fresh = self._follower.memory, not self.understanding.posterior.is_over_tasks
        steps, known = memory.steps, dict[Condition, bool]()

        def as_then(condition: Condition) -> bool:  # evidence is tested again on later goals
            if memory.steps == steps and condition not in known:
                planning = Planning(memory, is_fresh, swept=(condition.object,))
                known[condition] = not planning.subgoals([condition.target()])
            return known.get(condition, False)

        return as_then

    def _in_context(self, reading: SentenceReading, asked: Option | None) -> SentenceReading:
        """While it seeks the mug, "mug in sink" says where that is. Otherwise it is an order."""
        named, sought = reading.named, uncut_type(self._follower.skills.sought or "")
        is_where = not asked.kind.is_about_goal if asked else named[:1] == (sought,)
        is_holder = reading.is_choice and asked and not reading.verdict and {*named} & RECEPTACLES
        if is_where and (is_holder or (reading.is_terse and named)):
            place = Whereabouts(container=named[-1])
            return SentenceReading("place", place=place, named=named, vague=reading.vague)
        if not (reading.is_terse and len(named) == 2):
            return reading
        goal = reading.goal or (GoalEntry(named[0], place=named[1]),)
        return structs.replace(reading, kind="instruction", goal=goal, place=None)

    def _topic(self, asked: Option | None) -> str | None:
        held = self._follower.memory.held
        return (asked and asked.object) or self.topic or (held and uncut_type(held.kind)) or None

    def _shun(self, names: Sequence[str]) -> bool:
        """Rule out the instances of these classes that it had chosen; return whether any were."""
        memory, chosen = self._follower.memory, self._follower.skills.keep
        known = memory.objects.of(*names)
        found = [e for e in known if e in chosen or e is memory.held]
        found = found or [e for e in known if e.was_put]  # it has done other things since
        self._admit(names)
        self._shunned += found
        return bool(found)

    def _admit(self, names: Collection[str]) -> None:
        """Let any instance of these classes be chosen again."""
        known = self._follower.memory.objects.of(*names)
        self._shunned = [each for each in self._shunned if each not in known]

    def _pursue(self, is_other: bool = False) -> None:
        understanding, follower = self.understanding, self._follower
        if not understanding.is_guessing:
            self._again = []
        elif understanding.disputed and not is_other:
            self._again += map(self._one_more, understanding.disputed[-1:])
        self.understanding = replace(understanding, disputed=())
        goal = understanding.goal()
        goal = goal._replace(targets=(*goal.targets, *self._again))
        self.pursued = goal if any(goal) else self.pursued
        if goal != follower.goal or is_other or follower.peek() is None or understanding.avoided:
            follower.pursue(goal, understanding.avoided, copy(self._shunned))

    def _one_more(self, condition: Condition) -> Target:
        """Return a target for one further object, since those that it dealt with did not do."""
        known = [e for e in self._follower.memory.objects.of(condition.object) if e.is_usable]
        return condition._replace(number=len(known) + 1 if condition.number == ALL else 1).target()
