"""What a message means for the goal, given the question that it answers."""

from collections.abc import Sequence
from dataclasses import replace

from elba_pl.contracts.coverage import brings_about, working_rank
from elba_pl.contracts.goals import ALL, Condition, SentenceReading, Target
from elba_pl.goal_agent.asking.conditions import (
    Conditions,
    IsMet,
    Option,
    instructed_targets,
    is_about,
    is_same,
)
from elba_pl.goal_agent.asking.posterior import Posterior, Test, wants
from elba_pl.goal_agent.asking.understanding import Understanding
from elba_pl.language.questions import ABOUT, CHOOSE, CONFIRM, HOW_MANY, MISSING, WHAT_NEXT
from elba_pl.teach.lexicon import CLASS_INDEX, uncut_type
from elba_pl.teach.objects import is_piece

# The weight that a goal keeps if the answer left out, or passed over, something that it wants.
# People need not say all, nor in order, and the agent may be wrong about what is open.
_OMITTED = 0.1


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


class _Answer:
    """A message that answers a question about the goal."""

    def __init__(
        self,
        readings: Sequence[SentenceReading],
        targets: Sequence[Target],
        asked: Option,
        is_met: IsMet,
    ) -> None:
        self._readings, self._targets, self._asked = readings, targets, asked
        self._is_met = is_met
        self._verdict = next((each.verdict for each in readings if each.verdict), None)
        self._kinds = {each.kind for each in readings}

    def applied_to(self, before: Understanding) -> Understanding:
        kind, posterior = self._asked.kind, before.posterior
        if kind is CHOOSE and (chosen := self._chosen()):
            passed = self._asked.conditions[: self._asked.conditions.index(chosen)]
            posterior = posterior.adopted([chosen], is_counted=False)
            return replace(before, posterior=posterior.weighed(_wants_none(passed), _OMITTED))
        if kind is CONFIRM and self._verdict == "yes":
            posterior = posterior.adopted(self._asked.conditions, is_counted=False)
        elif kind.is_closed and self._verdict == "no":
            posterior = posterior.weighed(_wants_none(self._asked.conditions))
        elif kind is HOW_MANY and not self._targets:
            posterior = self._counted(posterior)
        now = before if posterior is before.posterior else replace(before, posterior=posterior)
        if self._targets:
            return self._instructed(now)
        if any(each.unread for each in self._readings):  # that may be what is still wanted
            return now
        says_nothing = self._verdict == "no" or "done" in self._kinds
        if kind is ABOUT and (says_nothing or any(each.avoid for each in self._readings)):
            return replace(now, posterior=posterior.weighed(self._leaves_open_only([])))
        is_last = kind in (WHAT_NEXT, MISSING)
        if "done" in self._kinds or (is_last and self._verdict == "no"):
            fits = self._leaves_open_only([], of_all=True)
            if posterior.trust(posterior.chance(fits)) > 0.5:
                now = now.ended()
            return replace(now, posterior=posterior.weighed(fits))
        return now

    def _instructed(self, before: Understanding) -> Understanding:
        posterior, is_met = before.posterior, self._is_met
        said = [self._as_wanted(c) for target in self._targets for c in target.conditions()]
        if posterior.is_over_tasks:
            told, direct = said, list(self._targets)
            posterior = posterior.adopted(told).weighed(_adds_no_state(told), _OMITTED)
        else:
            direct = [each for each in self._targets if not _is_countable(each)]
            told = [each for each in said if _is_countable(each)]
            if told:
                posterior = self._with_omissions(posterior.adopted(told), told)
        now = replace(before, posterior=posterior, disputed=tuple(filter(is_met, told)))
        if any(each.is_last for each in self._readings):
            earlier = [each.target() for each in posterior.trusted() if each not in told]
            return now.ended().with_targets([*earlier, *self._targets], is_met)
        return now.with_targets(direct, is_met)

    def _as_wanted(self, condition: Condition) -> Condition:
        """Taking is enough, unless the object has been taken already."""
        taken = condition._replace(state="taken")
        return taken if condition.state == "held" and not self._is_met(taken) else condition

    def _with_omissions(self, posterior: Posterior, told: Sequence[Condition]) -> Posterior:
        """Take in what an open question's answer did not say."""
        if any(each.unread for each in self._readings):
            return posterior
        if self._asked.kind is ABOUT:
            return posterior.weighed(self._leaves_open_only(told), _OMITTED)
        if self._asked.kind.is_closed:
            return posterior
        is_met = self._is_met

        def comes_first(wanted: Conditions) -> bool:
            own = next((w for w in wanted if is_same(w, told[0])), told[0])
            return all(is_met(w) for w in wanted if working_rank(w) < working_rank(own))

        return posterior.weighed(comes_first, _OMITTED)

    def _leaves_open_only(self, told: Sequence[Condition], of_all: bool = False) -> Test:
        name, is_met = self._asked.object or "", self._is_met

        def fits(wanted: Conditions) -> bool:
            own = (each for each in wanted if of_all or is_about(each, name))
            return all(any(is_same(each, t) for t in told) or is_met(each) for each in own)

        return fits

    def _chosen(self) -> Condition | None:
        """Return the alternative that the answer names, by its instruction, object or place."""
        offered = self._asked.conditions
        said = [each for target in self._targets for each in target.conditions()]
        if option := next((each.option for each in self._readings if each.option), None):
            return dict([*enumerate(offered, 1), (-1, offered[-1])]).get(option)
        if said:
            found = [o for o in offered if any(o[:3] == each[:3] for each in said)]
            found += [o for o in offered if any(is_same(each, o, False) for each in said)]
            return next(iter(found), None)
        names = {name for each in self._readings for name in each.named}
        if names.isdisjoint(n for each in offered for n in (uncut_type(each.object), each.place)):
            names |= {name for each in self._readings for vague in each.vague for name in vague}
        names -= {name for each in self._readings for name in each.avoid}
        hits = [len(names & {uncut_type(each.object), each.place}) for each in offered]
        return offered[hits.index(max(hits))] if max(hits) > min(hits) else None

    def _counted(self, posterior: Posterior) -> Posterior:
        number = next((each.number for each in self._readings if each.number), None)
        if number is None or (number == ALL and not posterior.is_over_tasks):
            return posterior
        return posterior.adopted([self._asked.conditions[0]._replace(number=number)])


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
