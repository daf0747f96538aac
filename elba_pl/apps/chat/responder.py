"""What the agent does about each of a person's messages, and what it says back."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from elba_pl.apps.chat.referents import Referents
from elba_pl.apps.chat.vetting import corrected, vet
from elba_pl.apps.chat.wording import (
    failure_reason,
    reading_text,
    target_text,
    targets_text,
)
from elba_pl.contracts.goals import ALL, GoalEntry, SentenceReading, Target, Whereabouts
from elba_pl.goal_agent.asking.conditions import Option
from elba_pl.goal_agent.asking.listener import Listener
from elba_pl.goal_agent.asking.understanding import Understanding
from elba_pl.goal_agent.memory.memory import Attempt
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.planning.follower import GoalFollower
from elba_pl.goal_agent.planning.subgoals import targets_of
from elba_pl.language.names import noun
from elba_pl.language.questions import MISSING, WHAT_NEXT
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import uncut_type
from elba_pl.teach.objects import is_a

Readings = Sequence[SentenceReading]

# A reading tells neither adding from replacing, nor "that is all" from "nothing" or "thanks".
_THAT_IS_ALL = re.compile(r"\bthat(['’]?s| is) (all|it|everything)\W*$", re.I)
_ADDS = re.compile(r"^\W*(and|then|after\w*|next|when|once)\b|\b(also|too|as well)\b", re.I)
_NOTHING = re.compile(r"\b(nothing|none)\b", re.I)
_MOTIONS = {
    "left": ("turn left", [Action.TURN_LEFT]),
    "right": ("turn right", [Action.TURN_RIGHT]),
    "behind": ("turn around", [Action.TURN_LEFT] * 2),
    "front": ("step forward", [Action.FORWARD]),
}


class Responder:
    """Gives a person's messages to the episode's `Listener`, and replies to each.

    A person's word is final. Whatever might be an objection stops the agent, since some actions
    cannot be undone.

    Args:
        listener: Reads messages and applies them to the goal.
        follower: The episode's pursuit of its goal.
        say: Is given each of the agent's replies.

    Attributes:
        is_dismissed: Whether the last message said that nothing more is wanted.
    """

    def __init__(self, listener: Listener, follower: GoalFollower, say: Callable[[str], None]):
        self._listener, self._follower, self._say = listener, follower, say
        self._referents = Referents(listener, follower, say)
        self.is_dismissed = False
        self._latest: tuple[GoalEntry, ...] = ()  # what "no, the other one" amends
        self._suspended: Understanding | None = None  # what "go on" takes up again
        self._opened: list[Instance] = []  # for the present instructions
        self._finished = self._failures = 0  # the follower's, before the present instructions

    @property
    def wanted(self) -> list[Target]:
        """What the agent takes to be wanted now."""
        return targets_of(self._listener.understanding.goal())

    def hear(self, text: str, asked: Option | None, apply: Callable[[Readings], None]) -> None:
        """Act on a message, and reply.

        Args:
            text: The message.
            asked: The question that was open.
            apply: Has the listener apply the readings, once they are checked.
        """
        listener, follower = self._listener, self._follower
        is_answer = bool(asked and asked.kind.is_about_goal)
        was_busy = bool(asked) or follower.peek() is not None
        sought = (asked and asked.object) or follower.skills.sought or listener.topic
        read = listener.read(text, asked)
        latest = () if is_answer else self._latest
        vetted = [vet(corrected(each, latest), follower.memory.objects) for each in read]
        readings = [each.reading for each in vetted]
        entries = tuple(entry for each in readings for entry in each.goal)
        if entries and _THAT_IS_ALL.search(text):
            readings = [structs.replace(each, is_last=True) for each in readings]
        is_over = not entries and any(_is_dismissal(each, text, asked) for each in readings)
        self.is_dismissed = is_over or any(each.is_last for each in readings)
        before, remarks = listener.understanding, []
        if entries and not is_answer:
            self._make_way(is_added=bool(_ADDS.search(text)) and readings[0].verdict != "no")
            self._latest = entries
            for each in vetted:
                remarks += self._referents.note(text, each.reading, each.meanings)
        apply(readings)
        refusals = [refusal for each in vetted for refusal in each.refusals]
        replies = [reading_text(each, is_answer, sought) for each in readings]
        is_unclear = any(reply is None for reply in replies)
        if entries:
            self._suspended = None
        elif is_over:
            self._suspend(None)
            replies = ["Good. I will do no more."]
        elif any(_is_objection(each, asked) for each in readings) or refusals or is_unclear:
            if was_busy:
                self._suspend(before)
                replies.append("I have stopped. Tell me what to do, or say “go on”.")
        elif is_answer and listener.understanding is before:
            replies.append("That does not help me to choose.")
        elif not was_busy:
            replies = self._while_waiting(readings) or replies
        unclear = [_unclear_text(readings, is_partly=bool(entries))] * is_unclear
        said = dict.fromkeys(filter(None, [*refusals, *replies, *remarks]))
        lines = [*said, *unclear] if entries else [*unclear, *said]
        self._say(" ".join(lines) or ("I will go on." if was_busy else "I am waiting for you."))

    def review(self) -> bool:
        """After a step or a message, return whether the person's instructions are over.

        If they have just ended, say how each went.
        """
        listener, follower = self._listener, self._follower
        if listener.understanding.is_guessing:
            return False
        if listener.understanding.targets:
            self._referents.reconsider()
        if attempt := follower.peek():
            if attempt.action == Action.OPEN and attempt.target:
                self._opened.append(attempt.target)
            return False
        if self.wanted and self._shuts_doors():
            return False
        if wanted := self.wanted:
            unmet = tuple(each for each in wanted if not self._is_met(each))
            self._say(" ".join(self._outcome(each, each not in unmet) for each in wanted))
            self._suspended = replace(listener.understanding, targets=unmet) if unmet else None
        # Not by `revise`, as the follower's last choice of objects is what "it" means next.
        listener.understanding, self._opened = listener.understanding.ended(), []
        self._finished, self._failures = len(follower.finished), len(follower.failures)
        return True

    def _shuts_doors(self) -> bool:
        """Start to shut what it opened only on the way; return whether there is any."""
        follower = self._follower
        meant = [each.object for each in self.wanted if "open" in each.states]
        doors = [each for each in self._opened if each.kind not in meant]
        self._opened = []  # one try is enough
        follower.run(attempt for door in doors for attempt in follower.skills.close(door))
        return follower.peek() is not None

    def _is_met(self, target: Target) -> bool:
        return self._referents.is_met(target, self._follower.skills.keep)

    def _make_way(self, is_added: bool) -> None:
        """Drop the open instructions, unless the new one is added to them."""
        listener = self._listener
        if is_added:
            return
        if dropped := [each for each in listener.understanding.targets if not self._is_met(each)]:
            self._say(f"I will no longer {targets_text(dropped)}.")
        listener.understanding = listener.understanding.ended()
        self._referents.clear()
        self._follower.run(iter(()))

    def _suspend(self, understanding: Understanding | None) -> None:
        self._suspended = understanding
        self._follower.run(iter(()))
        self._listener.understanding = self._listener.understanding.ended()

    def _while_waiting(self, readings: Readings) -> list[str | None]:
        """Go on after "yes" or a hint, or walk where the person says; return the replies."""
        listener, last = self._listener, readings[-1]
        where = last.place
        if where and not where.container and {*last.named} <= {where.near}:
            self._follower.run(self._walk(where))
            motion = f"go to the {noun(where.near)}" if where.near else None
            return [f"I will {motion or _MOTIONS[where.side or 'front'][0]}."]
        if not (self._suspended and (where or last.kind == "yes")):
            return ["Noted."] if where else []
        targets = self._suspended.targets
        self._follower.skills.missing -= {name for t in targets for name in (t.object, t.place)}
        if where:  # it may be about a tool that was given up
            self._follower.skills.missing -= {*last.named}
        listener.revise(replace(self._suspended, avoided=listener.understanding.avoided))
        self._suspended = None
        return [reading_text(last, False, None), "I will go on."]

    def _walk(self, where: Whereabouts) -> Iterator[Attempt]:
        skills, memory, name = self._follower.skills, self._follower.memory, where.near
        self._follower.subgoal = None
        if name is None:
            yield from map(Attempt, _MOTIONS[where.side or "front"][1])
        elif not (yield from skills.find([name], lambda: bool(memory.objects.of(name)))):
            self._say(f"I found no {noun(name)}.")
        elif (yield from skills.go_to(min(memory.objects.of(name), key=memory.distance))):
            self._say(f"I am at the {noun(name)}.")
        else:
            self._say(f"I could not reach the {noun(name)}.")

    def _outcome(self, target: Target, is_met: bool) -> str:
        follower, text = self._follower, target_text(target)
        if not is_met:
            absent = [
                name for name in (target.object, target.place) if name in follower.skills.missing
            ]
            failures = [outcome for _, outcome in follower.failures[self._failures :]]
            return f"I did not manage to {text}{failure_reason(failures, absent)}."
        verbs = {
            each.verb
            for each in follower.finished[self._finished :]
            if each.instance and is_a(uncut_type(each.kind), uncut_type(target.object))
        }
        if not verbs and (target.states or target.place):
            return f"I did not need to {text}: I found that done already."
        if target.number == ALL and "sliced" not in target.states:  # it may have missed some
            found = sum(is_a(each.kind, target.object) for each in follower.skills.keep)
            return f"Done: {text}. I found {found}."
        was_clean = "clean" in target.states and "rinse" not in verbs
        return f"Done: {text}.{' It needed no washing.' * was_clean}"


def _is_dismissal(reading: SentenceReading, text: str, asked: Option | None) -> bool:
    if asked and asked.kind in (WHAT_NEXT, MISSING):
        return reading.kind == "done" or (reading.kind == "no" and asked.kind is MISSING)
    return reading.kind == "done" and not (asked and _NOTHING.search(text))


def _is_objection(reading: SentenceReading, asked: Option | None) -> bool:
    """A "no" that answers nothing and says nothing else means that it is doing something wrong."""
    says_more = reading.is_other or reading.avoid or reading.kind == "absent"
    return reading.kind == "stop" or (reading.verdict == "no" and not (asked or says_more))


def _unclear_text(readings: Readings, is_partly: bool) -> str:
    if is_partly:
        return "I did not understand the rest."
    names = [name for each in readings for name in each.named]
    return f"I did not understand{f' what to do with the {noun(names[0])}' if names else ''}."
