"""What the agent takes to be wanted, and how a message changes that, given the question."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from elba_pl.contracts.coverage import brings_about, is_consistent, working_rank
from elba_pl.contracts.goals import ALL, Condition, Goal, SentenceReading, Target
from elba_pl.goal_agent.asking.conditions import (
    Conditions,
    IsMet,
    Option,
    conditions_in,
    instructed_targets,
    is_about,
    is_same,
)
from elba_pl.goal_agent.asking.posterior import Posterior, Test, wants
from elba_pl.goal_agent.planning.planner import targets_of
from elba_pl.language.questions import ABOUT, CHOOSE, CONFIRM, HOW_MANY, MISSING, WHAT_NEXT
from elba_pl.teach.lexicon import CLASS_INDEX, classes_of, uncut_type
from elba_pl.teach.objects import is_piece


@dataclass(frozen=True)
class Understanding:
    """What the agent takes to be wanted. Hearing more returns a new one.

    Args:
        posterior: Over the goals that the belief can hold.
        targets: Instructions that are followed as they were given.
        is_guessing: Whether it also acts on the posterior. Not after "stop", after "that's all"
            or once a person has given an instruction unasked.
        avoided: The classes that it was told to leave alone.
        disputed: Conditions that it took to be met, and was then told to bring about.
        sure: Of its guess, it acts only on what is at least this likely.
    """

    posterior: Posterior
    targets: tuple[Target, ...] = ()
    is_guessing: bool = True
    avoided: frozenset[str] = frozenset()
    disputed: Conditions = ()
    sure: float = 0.0

    def goal(self) -> Goal:
        """Return all that is to be pursued."""
        guess = self.posterior.sure_part(self.sure) if self.is_guessing else Goal()
        planned = conditions_in(guess)
        targets = [
            target
            for target in self.targets
            if not all(any(is_same(p, c) for p in planned) for c in target.conditions())
        ]
        if guess.task and any(self._is_avoided(each) for each in planned):
            guess, targets = Goal(), [*targets, *targets_of(guess)]
        told = [each for target in targets for each in target.conditions()]
        conditions = tuple(
            each
            for each in guess.conditions
            if not self._is_avoided(each) and not any(_replaces(new, each) for new in told)
        )
        return Goal(conditions, guess.task, tuple(self._allowed([*guess.targets, *targets])))

    def with_targets(self, new: Sequence[Target], is_met: IsMet) -> "Understanding":
        """Add instructions. They replace those that are done, or that they contradict."""
        targets = [t for t in self.targets if not all(map(is_met, t.conditions()))]
        earlier = len(targets)
        for target in new:
            same = (i for i, t in enumerate(targets) if t.object == target.object)
            # Within one message, two places mean two objects.
            at = next(
                (i for i in same if i < earlier or not (targets[i].place and target.place)), -1
            )
            if at < 0:
                targets.append(target)
            else:
                targets[at] = _amended(targets[at], target)
        named = {uncut_type(name) for t in new for name in (t.object, t.place or "")}
        return replace(self, targets=tuple(targets), avoided=self.avoided - named)

    def ended(self) -> "Understanding":
        """Drop all that is not yet done, as after "stop"."""
        return replace(self, targets=(), is_guessing=False, disputed=())

    def _is_avoided(self, wanted: Condition | Target) -> bool:
        names = (uncut_type(wanted.object), wanted.place or "")
        return any(not self.avoided.isdisjoint(classes_of(name)) for name in names)

    def _allowed(self, targets: Iterable[Target]) -> list[Target]:
        allowed = (each for each in targets if not self._is_avoided(each))
        return [each._replace(holds=tuple(self._allowed(each.holds))) for each in allowed]


def _replaces(new: Condition, old: Condition) -> bool:
    return brings_about(new, old) or not is_consistent((new, old))


def _amended(old: Target, new: Target) -> Target:
    """Join two instructions about one object: "wash the mug", then "put it in the sink"."""
    added = new.conditions()
    kept = [c for c in old.conditions() if not any(_replaces(each, c) for each in added)]
    states = {*new.states, *(each.state for each in kept if each.state != "in")}
    place = new.place or (None if "held" in states else old.place)
    return new._replace(states=tuple(sorted(states)), place=place)


# The weight that a goal keeps if the answer left out, or passed over, something that it wants.
# People need not say all, nor in order, and the agent may be wrong about what is open.
_OMITTED = 0.1
_DENIAL = re.compile(r"\b(no|not|never|but|except|without|dont)\b|n\Wt\b", re.I)


def understood(
    before: Understanding,
    readings: Sequence[SentenceReading],
    asked: Option | None,
    is_met: IsMet,
) -> Understanding:
    """Return the understanding after one message. One that tells nothing changes nothing.

    Args:
        before: The understanding so far.
        readings: Of the message's sentences.
        asked: The question that it answers; None if it came unasked.
        is_met: Whether a condition holds now, as far as the agent can tell.
    """
    posterior, now = before.posterior, before
    targets = [
        target
        for reading in readings
        for target in instructed_targets(
            reading, lambda t: posterior.chance(wants(t.conditions(), False))
        )
    ]
    if any(each.kind == "stop" for each in readings):
        now = now.ended()
    if asked is None or not now.is_guessing or not asked.kind.is_about_goal:
        if targets:  # the person has taken over
            now = replace(now.with_targets(targets, is_met), is_guessing=False)
        elif any(each.kind == "done" for each in readings):
            now = now.ended()
    else:
        now = _Answer(readings, targets, asked, is_met).applied_to(now)
    if avoided := {name for each in readings for name in each.avoid} - now.avoided:
        now = replace(now, avoided=now.avoided | avoided)
    return now


def without(before: Understanding, name: str) -> Understanding:
    """Return the understanding after learning that the room has no object of a class."""

    def fits(wanted: Conditions) -> bool:
        return not any(is_about(each, name) or each.place == name for each in wanted)

    return replace(before, posterior=before.posterior.weighed(fits))


class _Answer(NamedTuple):
    """A message that answers a question about the goal."""

    readings: Sequence[SentenceReading]
    targets: Sequence[Target]
    asked: Option
    is_met: IsMet

    def applied_to(self, before: Understanding) -> Understanding:
        kind, posterior = self.asked.kind, before.posterior
        verdict = next((each.verdict for each in self.readings if each.verdict), None)
        is_done = any(each.kind == "done" for each in self.readings)
        if kind is CHOOSE and (chosen := self._chosen()):
            passed = self.asked.conditions[: self.asked.conditions.index(chosen)]
            posterior = posterior.adopted([chosen], is_counted=False)
            return replace(before, posterior=posterior.weighed(_wants_none(passed), _OMITTED))
        if kind is CONFIRM and verdict == "yes":
            posterior = posterior.adopted(self.asked.conditions, is_counted=False)
        elif kind.is_closed and verdict == "no":
            posterior = posterior.weighed(_wants_none(self.asked.conditions))
        elif kind is HOW_MANY and not self.targets:
            posterior = self._counted(posterior)
        now = before if posterior is before.posterior else replace(before, posterior=posterior)
        if self.targets:
            return self._instructed(now)
        if any(each.unread for each in self.readings):  # that may be what is still wanted
            return self._hinted(now)
        says_nothing = verdict == "no" or is_done
        if kind is ABOUT and (says_nothing or any(each.avoid for each in self.readings)):
            return replace(now, posterior=posterior.weighed(self._leaves_open_only([])))
        is_last = kind in (WHAT_NEXT, MISSING)
        if is_done or (is_last and verdict == "no"):
            fits = self._leaves_open_only([], of_all=True)
            if posterior.trust(posterior.chance(fits)) > 0.5:
                now = now.ended()
            return replace(now, posterior=posterior.weighed(fits))
        return now

    def _possible_moves(self, posterior: Posterior) -> list[Condition]:
        """Return what the answer may want besides: "get the mug in the sink" is read as a fetch."""
        held = [each.object for each in self.targets if "held" in each.states]
        sources = {e.object: e.container for reading in self.readings for e in reading.which}
        moves = (Condition(n, "in", place) for n in held if (place := sources.get(uncut_type(n))))
        return [each for each in moves if posterior.chance(wants([each], False))]

    def _hinted(self, before: Understanding) -> Understanding:
        """An answer that was not followed adds no goal, but favours those about what it names."""
        names = {name for each in self.readings if each.unread for name in each.named}
        is_denied = any(_DENIAL.search(text) for each in self.readings for text in each.unread)

        def fits(wanted: Conditions) -> bool:
            left = (each for each in wanted if not self.is_met(each))
            return any(names <= {uncut_type(each.object), each.place} for each in left)

        if is_denied or not (names and before.posterior.chance(fits)):
            return before
        return replace(before, posterior=before.posterior.weighed(fits, _OMITTED))

    def _instructed(self, before: Understanding) -> Understanding:
        posterior, is_met = before.posterior, self.is_met
        said = [c for target in self.targets for c in target.conditions()]
        if moves := self._possible_moves(posterior):  # both readings begin with taking it
            posterior = posterior.weighed(wants(moves, False), _OMITTED)
            said = [c._replace(state="taken") if c.state == "held" else c for c in said]
        said = [*map(self._as_wanted, said)]
        if posterior.is_over_tasks:
            told, direct = said, list(self.targets)
            posterior = posterior.adopted(told).weighed(_adds_no_state(told), _OMITTED)
        else:
            direct = [each for each in self.targets if not _is_countable(each)]
            told = [each for each in said if _is_countable(each)]
            if told:
                posterior = posterior.adopted(told)
                posterior = posterior if moves else self._with_omissions(posterior, told)
        disputed = () if moves else tuple(filter(is_met, told))
        now = replace(before, posterior=posterior, disputed=disputed)
        if any(each.is_last for each in self.readings):
            earlier = [each.target() for each in posterior.trusted() if each not in told]
            return now.ended().with_targets([*earlier, *self.targets], is_met)
        return now.with_targets(direct, is_met)

    def _as_wanted(self, condition: Condition) -> Condition:
        """Taking is enough, unless the object has been taken already."""
        taken = condition._replace(state="taken")
        return taken if condition.state == "held" and not self.is_met(taken) else condition

    def _with_omissions(self, posterior: Posterior, told: Sequence[Condition]) -> Posterior:
        """Take in what an open question's answer did not say."""
        if any(each.unread for each in self.readings):
            return posterior
        if self.asked.kind is ABOUT:
            return posterior.weighed(self._leaves_open_only(told), _OMITTED)
        if self.asked.kind.is_closed:
            return posterior

        def comes_first(wanted: Conditions) -> bool:
            own = next((w for w in wanted if is_same(w, told[0])), told[0])
            return all(self.is_met(w) for w in wanted if working_rank(w) < working_rank(own))

        return posterior.weighed(comes_first, _OMITTED)

    def _leaves_open_only(self, told: Sequence[Condition], of_all: bool = False) -> Test:
        name, is_met = self.asked.object or "", self.is_met

        def fits(wanted: Conditions) -> bool:
            own = (each for each in wanted if of_all or is_about(each, name))
            return all(any(is_same(each, t) for t in told) or is_met(each) for each in own)

        return fits

    def _chosen(self) -> Condition | None:
        """Return the alternative that the answer names, by its instruction, object or place."""
        offered = self.asked.conditions
        said = [each for target in self.targets for each in target.conditions()]
        if option := next((each.option for each in self.readings if each.option), None):
            return dict([*enumerate(offered, 1), (-1, offered[-1])]).get(option)
        if said:
            found = [o for o in offered if any(o[:3] == each[:3] for each in said)]
            found += [o for o in offered if any(is_same(each, o, False) for each in said)]
            return next(iter(found), None)
        names = {name for each in self.readings for name in each.named}
        if names.isdisjoint(n for each in offered for n in (uncut_type(each.object), each.place)):
            names |= {name for each in self.readings for vague in each.vague for name in vague}
        names -= {name for each in self.readings for name in each.avoid}
        hits = [len(names & {uncut_type(each.object), each.place}) for each in offered]
        return offered[hits.index(max(hits))] if max(hits) > min(hits) else None

    def _counted(self, posterior: Posterior) -> Posterior:
        number = next((each.number for each in self.readings if each.number), None)
        if number is None or (number == ALL and not posterior.is_over_tasks):
            return posterior
        return posterior.adopted([self.asked.conditions[0]._replace(number=number)])


def _wants_none(conditions: Sequence[Condition]) -> Test:
    denied = [each._replace(number=1) for each in conditions]
    return lambda wanted: not any(brings_about(w, each) for w in wanted for each in denied)


def _adds_no_state(told: Sequence[Condition]) -> Test:
    """Of slices, a task's instruction says all: if it does not say cooked, they are raw."""
    pieces, changes = {c.object for c in told if is_piece(c.object)}, {c[:2] for c in told}
    return lambda wanted: all(w[:2] in changes for w in wanted if w.object in pieces)


def _is_countable(wanted: Condition | Target) -> bool:
    """Return whether an EDH goal could hold it: so many objects of one type, in one type."""
    names = (uncut_type(wanted.object), wanted.place or "Floor")
    return wanted.number != ALL and all(name in CLASS_INDEX for name in names)
