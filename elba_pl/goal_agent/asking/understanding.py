"""All that an episode's messages have made known of what is wanted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from elba_pl.contracts.coverage import brings_about, is_consistent
from elba_pl.contracts.goals import Condition, Goal, Target
from elba_pl.goal_agent.asking.conditions import (
    Conditions,
    IsMet,
    conditions_in,
    is_same,
)
from elba_pl.goal_agent.asking.posterior import Posterior
from elba_pl.goal_agent.planning.subgoals import targets_of
from elba_pl.teach.lexicon import classes_of, uncut_type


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
