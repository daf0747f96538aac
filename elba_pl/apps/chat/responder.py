"""What the agent does about each of a person's messages, and what it says back."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from elba_pl.apps.chat.errand import Errand, Origins
from elba_pl.apps.chat.vetting import ADDS, Vetted, completed, obstacle, vet
from elba_pl.apps.chat.wording import goal_texts, reading_text, target_text
from elba_pl.contracts.goals import GoalEntry, SentenceReading, Whereabouts
from elba_pl.goal_agent.asking.answers import Understanding
from elba_pl.goal_agent.asking.conditions import Option
from elba_pl.goal_agent.asking.listener import Listener
from elba_pl.goal_agent.memory.memory import Attempt
from elba_pl.goal_agent.planning.follower import GoalFollower
from elba_pl.goal_agent.planning.planner import targets_of
from elba_pl.language.names import noun
from elba_pl.language.questions import MISSING, WHAT_NEXT
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import uncut_type

Readings = Sequence[SentenceReading]

# A reading does not tell "that is all" from "you are done", nor from "nothing" about one object.
_FINISHED = re.compile(r"\b(done|finished|completed?)\b", re.I)
_NOTHING = re.compile(r"\b(nothing|none)\b", re.I)
_MOTIONS = {
    "left": ("turn left", [Action.TURN_LEFT]),
    "right": ("turn right", [Action.TURN_RIGHT]),
    "behind": ("turn around", [Action.TURN_LEFT] * 2),
    "front": ("step forward", [Action.FORWARD]),
}


class Responder:
    """Gives a person's messages to the episode's `Listener`, and replies to each.

    It holds the conversation's state. An instruction is a promise, which is kept a step at a time
    and puts the agent's own guess aside. Whatever might be an objection stops the agent, since some
    actions cannot be undone.

    Args:
        listener: Reads messages and applies them to the goal.
        follower: The episode's pursuit of its goal.
        say: Is given each of the agent's replies.

    Attributes:
        is_dismissed: Whether nothing is wanted beyond what it has promised.
    """

    def __init__(self, listener: Listener, follower: GoalFollower, say: Callable[[str], None]):
        self._listener, self._follower, self._say = listener, follower, say
        self.is_dismissed = False
        self._is_stopped = False  # by the person, who must then say "go on"
        self._told: list[SentenceReading] = []  # every instruction so far
        self._promised: list[Vetted] = []  # the steps still to take, the present one first
        self._errand: Errand | None = None  # of that one
        self._origins: Origins = {}
        # What "go on" takes up again: steps that were stopped or failed, or else the guess.
        self._shelved: list[Vetted] = []
        self._guess: Understanding | None = None

    @property
    def intentions(self) -> list[str]:
        """All that the agent means to do, in words."""
        promised = [text for each in self._promised for text in goal_texts(each.reading)]
        return promised or _guess_texts(self._listener.understanding)

    def hear(self, text: str, asked: Option | None, apply: Callable[[Readings], None]) -> None:
        """Act on a message, and reply.

        Args:
            text: The message.
            asked: The question that was open.
            apply: Has the listener apply the readings, once they are checked.
        """
        listener, follower = self._listener, self._follower
        is_answer = bool(asked and asked.kind.is_about_goal)
        was_busy = bool(asked or self._promised) or follower.peek() is not None
        sought = (asked and asked.object) or follower.skills.sought or listener.topic
        read = completed(text, listener.read(text, asked), [] if is_answer else self._told)
        vetted = vet(text, read, follower.memory.objects)
        readings, before = [each.reading for each in vetted], listener.understanding
        refusals = [refusal for each in vetted for refusal in each.refusals]
        replies = [reading_text(each, is_answer, sought) for each in readings]
        is_unclear = any(reply is None for reply in replies)
        is_over = any(_is_dismissal(each, text, asked) for each in readings)
        if is_answer:  # it is evidence of the whole goal, even if it is also an instruction
            apply([structs.replace(each, is_other=False) for each in readings])
        if is_told := any(each.goal for each in readings):
            self.is_dismissed = is_over or any(each.is_last for each in readings)
            self._promise(vetted, is_answer)
        if not is_answer:
            apply([*map(_remainder, readings)])
        for each in () if is_told or asked else readings:
            listener.topic = each.topic_after(listener.topic)
        self._drop({name for each in readings for name in each.avoid})
        is_objection = refusals or is_unclear or any(_is_objection(r, asked) for r in readings)
        if is_told:
            replies += ["Then I will do no more."] * self.is_dismissed
        elif is_over:
            replies = [self._dismiss(is_cut_short=not asked and bool(_FINISHED.search(text)))]
        elif is_objection:
            if was_busy:
                self._stop(before)
                replies.append("I have stopped. Tell me what to do, or say “go on”.")
        elif is_answer and listener.understanding is not before:
            replies += [f"I now mean to {'; '.join(self.intentions)}."] * bool(self.intentions)
        elif is_answer and not {"thanks", "unknown"} & {each.kind for each in readings}:
            replies.append("That does not help me to choose.")
        elif not was_busy:
            replies = self._while_waiting(readings) or replies
        unclear = [_unclear_text(readings, is_told)] * (
            is_unclear or any(r.unread for r in readings)
        )
        said = dict.fromkeys(filter(None, [*refusals, *replies]))
        lines = [*said, *unclear] if is_told else [*unclear, *said]
        self._say(" ".join(lines) or ("I will go on." if was_busy else "I am waiting for you."))

    def review(self) -> bool:
        """After a step or a message, return whether the person's instructions are over.

        Say how each step went as it ends, and begin the next.
        """
        follower, errand = self._follower, self._errand
        if errand:
            errand.reconsider()
        attempt = follower.peek()
        if attempt and (target := attempt.target):
            if attempt.action == Action.PICKUP:
                self._origins[uncut_type(target.kind)] = follower.memory.objects.support(target)
            elif attempt.action == Action.OPEN and errand:
                errand.opened.append(target)
        if attempt or self._listener.understanding.is_guessing:
            return False
        if not self._promised:
            return True
        if not (errand and errand.reading):
            self._begin()
        elif not errand.shuts_doors():
            self._finish(*errand.report())
        return self.review()

    def _promise(self, vetted: Sequence[Vetted], is_answer: bool) -> None:
        """Take on a message's instructions. They replace the open ones, unless they add to them."""
        listener, readings = self._listener, [each.reading for each in vetted]
        if listener.understanding.is_guessing:
            self._guess = replace(listener.understanding, targets=()) if is_answer else None
        is_added = ADDS.search(vetted[0].text) and readings[0].verdict != "no"
        if not (is_added and self._promised):
            if self._promised:
                self._say(f"I will no longer {', and '.join(self.intentions)}.")
            self._promised = []
            self._rest()
        self._told += [each for each in readings if each.goal]
        self._promised += [step for each in vetted for step in each.steps()]
        self._shelved, self._is_stopped = [], False
        if not self._errand:
            self._begin()
        listener.topic = self._told[-1].goal[-1].object

    def _begin(self) -> None:
        """Begin the next step, after a search for its landmark if need be."""
        step = self._promised[0]
        if self._errand is None:
            self._errand = Errand(step, self._listener, self._follower, self._say)
            if self._errand.seeks_landmark():
                return
        if not self._errand.begin(self._origins):
            self._say(f"I did not manage to {goal_texts(step.reading)[0]}: I do not know where.")
            self._shelved.append(self._promised.pop(0))
            self._rest()

    def _finish(self, lines: list[str], is_done: bool) -> None:
        """Say how the present step went."""
        step = self._promised.pop(0)
        self._shelved += [step] * (not is_done)
        if self._guess and not (self._promised or self._shelved or self.is_dismissed):
            lines.append("Tell me what is next, or say “go on” and I will guess and ask.")
        if lines:
            self._say(" ".join(lines))
        self._rest()

    def _rest(self) -> None:
        """Leave the present step. The follower's last choice of objects stays, for "it"."""
        self._follower.run(iter(()))
        self._follower.rules_out = self._errand = None
        self._follower.skills.is_thorough = False
        self._listener.understanding = self._listener.understanding.ended()

    def _drop(self, avoided: set[str]) -> None:
        """Give up the later steps that are about what it is to leave alone."""

        def is_allowed(step: Vetted) -> bool:
            return all(avoided.isdisjoint((e.object, e.place)) for e in step.reading.goal)

        self._promised[1:] = filter(is_allowed, self._promised[1:])
        self._shelved = [*filter(is_allowed, self._shelved)]

    def _stop(self, understanding: Understanding) -> None:
        self._guess = understanding if understanding.is_guessing else self._guess
        # It has chosen by now, and must not pass on to yet another.
        steps = [
            s._replace(reading=structs.replace(s.reading, is_other=False)) for s in self._promised
        ]
        self._shelved, self._promised = [*self._shelved, *steps], []
        self._is_stopped, self.is_dismissed = True, False
        self._rest()

    def _dismiss(self, is_cut_short: bool) -> str:
        """Take in that no more is wanted, and return the reply."""
        self.is_dismissed, self._guess, self._shelved = True, None, []
        if self._promised and not is_cut_short:
            return f"I will {', and '.join(self.intentions)}, and then do no more."
        self._promised = []
        self._rest()
        return "Good. I will do no more."

    def _while_waiting(self, readings: Readings) -> list[str | None]:
        """Go on after "yes" or a hint, or walk where the person says; return the replies."""
        listener, last = self._listener, readings[-1]
        where = last.place
        if where and not where.container and {*last.named} <= {where.near}:
            self._follower.run(self._walk(where))
            motion = f"go to the {noun(where.near)}" if where.near else None
            return [f"I will {motion or _MOTIONS[where.side or 'front'][0]}."]
        is_retried = where and self._shelved and not self._is_stopped
        if not (is_retried or (last.kind == "yes" and (self._shelved or self._guess))):
            waits = "I stay stopped until you say “go on”." if self._is_stopped else None
            return ["Noted." if where else reading_text(last, False, None), waits]
        self._follower.skills.missing -= {*last.named}  # it may be a tool that was given up
        self._promised, self._shelved, self._is_stopped = self._shelved, [], False
        if self._guess and not self._promised:
            listener.revise(replace(self._guess, avoided=listener.understanding.avoided))
        plan = f"I mean to {'; '.join(self.intentions)}." if self.intentions else None
        return [reading_text(last, False, None), "I will go on.", plan]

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


def _guess_texts(understanding: Understanding) -> list[str]:
    """Return each thing that the agent guesses it should do, once, if it can be done at all."""
    targets = [
        each
        for whole in targets_of(understanding.goal())
        for each in (*(p._replace(place=whole.object) for p in whole.holds if p.number), whole)
        if (each.states or each.place)
        and not obstacle(GoalEntry(uncut_type(each.object), 1, each.place, each.states))
    ]
    return [*dict.fromkeys(map(target_text, targets))]


def _remainder(reading: SentenceReading) -> SentenceReading:
    """Return what a sentence tells the listener at once. Its goal is given a step at a time."""
    if reading.goal or reading.kind in ("stop", "done"):
        return SentenceReading("unclear", avoid=reading.avoid)
    return reading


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
        unread = " or ".join(f"“{clause}”" for each in readings for clause in each.unread)
        return f"I did not understand {unread or 'the rest'}, and will not act on that."
    names = [name for each in readings for name in each.named]
    return f"I did not understand{f' what to do with the {noun(names[0])}' if names else ''}."
