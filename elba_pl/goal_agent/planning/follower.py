"""Follows one goal a sub-goal at a time, and outlines its plan in the paper's words."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from elba_pl.contracts.agent import Move
from elba_pl.contracts.goals import Goal, State, Target
from elba_pl.contracts.plans import Interaction, held_after
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.config import ActingConfig
from elba_pl.goal_agent.memory.memory import Attempt, Memory
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.planning.planner import Planning, SubGoal, Verb, targets_of
from elba_pl.goal_agent.skills.chores import Chores
from elba_pl.goal_agent.skills.outcome import Failed, Outcome, Steps, move_of, must
from elba_pl.goal_agent.skills.search import Hints
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import OBJECT_CLASSES, uncut_type

_MOST_TRIES = 4  # of one sub-goal; more means that it fails, or is undone, each time
_MOST_SEARCHES = 40  # for one class. Each ends by itself, and may find one more of many.


class GoalFollower:
    """Turns a goal into moves. The goal may change at any step; what was learnt and done stays.

    Each step is `memory.observe`, then any number of `pursue` and `peek`, then `move`.

    Args:
        briefing: The episode's past.
        config: Its `search_steps`, `memory` and `replanning` are read.

    Attributes:
        goal: What it is working towards.
        subgoal: What it is doing now.
        plans: Each different plan that it has made, with its step.
        finished: Each sub-goal whose skill worked.
        failures: The outcome of each sub-goal that failed.
        rules_out: If set, it is asked at each planning which further instances are not meant.
    """

    def __init__(self, briefing: Briefing, config: ActingConfig) -> None:
        self.memory = Memory(briefing)
        self.skills = Chores(self.memory, Hints(briefing), config.search_steps)
        self.goal = Goal()
        self.subgoal: SubGoal | None = None
        self.plans: list[tuple[int, tuple[str, ...]]] = []
        self.finished: list[SubGoal] = []
        self.failures: list[Outcome] = []
        self.rules_out: Callable[[Instance], bool] | None = None
        self._config = config
        self._shunned: Collection[Instance] = ()
        self._swept: set[str] = set()
        self._unsuited: set[str] = set()  # missing, though some are known that were not allowed
        self._work: Iterator[Attempt] = iter(())
        self._next: Attempt | None = None

    def pursue(
        self, goal: Goal, avoid: Collection[str] = (), shunned: Collection[Instance] = ()
    ) -> None:
        """Work towards this goal from now on.

        Args:
            goal: All that is wanted, what is done included.
            avoid: Classes not to use as tools.
            shunned: Instances not to choose, as after "the other one".
        """
        if tuple(avoid) != tuple(self.skills.avoided) or shunned != self._shunned:
            self.skills.missing -= self._unsuited
        self.goal, self._shunned, self.skills.avoided = goal, shunned, tuple(avoid)
        self._work, self._next = self._pursuit(), None

    def run(self, skill: Iterator[Attempt]) -> None:
        """Make the next moves those of one skill, in place of working towards the goal."""
        self._work, self._next = skill, None

    def peek(self) -> Attempt | None:
        """Return what it would do next, or None if it can do no more for the goal."""
        if self._next is None:
            self._next = next(self._work, None)
        return self._next

    def move(self) -> Move | None:
        """Return the next move and count it as made; None if it can do no more for the goal."""
        attempt, self._next = self.peek(), None
        if attempt is None:
            return None
        self.memory.note(attempt)
        return move_of(attempt, self.memory)

    def remaining(self) -> list[SubGoal]:
        """Return the sub-goals that the goal still needs, as far as the agent can tell."""
        goal, skills = self.goal, self.skills
        shunned = self._shunned
        if self.rules_out:
            shunned = [*shunned, *filter(self.rules_out, self.memory.objects)]
        planning = Planning(
            self.memory, bool(goal.conditions), skills.missing, self._swept, shunned
        )
        targets = targets_of(goal)
        subgoals = planning.subgoals(targets)
        skills.keep, skills.preferred = planning.chosen, {each.object for each in targets}
        return subgoals

    def _pursuit(self) -> Iterator[Attempt]:
        tries: Counter[tuple[object, ...]] = Counter()
        while True:
            if not self._config.memory:
                self.memory.forget_unseen()
            plan = [each for each in self.remaining() if self._may_try(each, tries)]
            self._record(plan)
            if not plan:
                self.subgoal = None
                return
            for subgoal in plan[:1] if self._config.replanning else plan:
                self.subgoal = subgoal
                tries[subgoal[:4]] += 1
                yield from self._attempt(subgoal)
                if subgoal.instance and tries[subgoal[:4]] == _MOST_TRIES - 1:
                    subgoal.instance.failures += 1  # so that another is preferred
                if subgoal.instance is None:  # what it found, or did not, changes the plan
                    break

    def _may_try(self, subgoal: SubGoal, tries: Counter[tuple[object, ...]]) -> bool:
        if subgoal.instance is None:
            return tries[subgoal[:4]] < _MOST_SEARCHES
        return tries[subgoal[:4]] < (_MOST_TRIES if self._config.replanning else 1)

    def _attempt(self, subgoal: SubGoal) -> Iterator[Attempt]:
        try:
            yield from _carry_out(subgoal, self.skills)
            self.finished.append(subgoal)
        except Failed as failure:
            outcome = failure.outcome
            if subgoal.verb == "find more":
                self._swept.add(subgoal.kind)
                return
            self.failures.append(outcome)
            if outcome.reason == "not_found":
                self.skills.missing.add(outcome.about)
                if self.memory.objects.of(outcome.about):
                    self._unsuited.add(outcome.about)

    def _record(self, plan: list[SubGoal]) -> None:
        """Keep a plan, unless it is only what was left of the last."""
        texts = tuple(each.text for each in plan)
        if texts and not (self.plans and self.plans[-1][1][-len(texts) :] == texts):
            self.plans.append((self.memory.steps, texts))


def _carry_out(subgoal: SubGoal, skills: Chores) -> Steps:
    """Run the skill that meets a sub-goal. It raises `Failed` if it does not."""
    verb, kind, instance, other = subgoal[:4]
    if verb in ("find", "find more"):
        return must(skills.find([kind], is_sweep=verb == "find more"))
    assert instance is not None
    chores: dict[Verb, Callable[[Instance], Steps]] = {
        "rinse": skills.rinse, "fill": skills.fill, "pour out": skills.pour_out,
        "water": skills.water, "slice": skills.slice, "cook": skills.cook, "brew": skills.brew,
    }  # fmt: skip
    if verb in chores:
        return chores[verb](instance)
    if verb == "put":
        assert other is not None
        return skills.put(instance, other, subgoal.is_last_resort)
    if verb == "set aside":
        return skills.set_aside(instance, other)
    if verb == "boil":
        return skills.boil(instance, subgoal.place)
    if verb in ("turn on", "turn off"):
        return must(skills.switch(instance, verb == "turn on"), instance)
    skill = {"take": skills.take, "open": skills.open, "close": skills.close}[verb]
    return must(skill(instance), instance)


_PUT, _ON, _OFF = Action.PLACE, Action.TOGGLE_ON, Action.TOGGLE_OFF
# What is done, with the object in the hand, for each state.
_TREATMENTS: dict[State, Sequence[tuple[Action, str]]] = {
    "clean": ((_PUT, "Sink"), (_ON, "Faucet"), (_OFF, "Faucet")),
    "water": ((_PUT, "Sink"), (_ON, "Faucet"), (_OFF, "Faucet")),
    "empty": ((Action.POUR, "Sink"),),
    "coffee": ((_PUT, "CoffeeMachine"), (_ON, "CoffeeMachine")),
    "boiled": ((_PUT, "Pot"), (_ON, "StoveKnob")),
    "cooked": ((_PUT, "Microwave"), (_ON, "Microwave"), (_OFF, "Microwave")),
    "taken": (),
}
_TOASTING = ((_PUT, "Toaster"), (_ON, "Toaster"))
_IN_PLACE = {
    "sliced": Action.SLICE, "open": Action.OPEN, "closed": Action.CLOSE, "on": _ON, "off": _OFF,
}  # fmt: skip


def outline(targets: Sequence[Target], held: str | None) -> list[Interaction]:
    """Return the interactions, without looking at the room. `held` is the class in the hand."""
    plan: list[Interaction] = []
    for target in sorted(targets, key=lambda each: "sliced" not in each.states):
        for needed, steps in _steps(target, target.place):
            hand = held_after(plan, held)
            if needed and needed not in (hand or ""):
                plan += [Interaction(_PUT, "CounterTop")] if hand else []
                plan.append(Interaction(Action.PICKUP, needed))
            plan += [Interaction(*step) for step in steps]
    return [each for each in plan if each.target in OBJECT_CLASSES]


def _steps(
    target: Target, place: str | None
) -> Iterator[tuple[str | None, Sequence[tuple[Action, str]]]]:
    """Yield what must be in the hand, and what is then done."""
    kind, states = uncut_type(target.object), set(target.states)
    for _ in range(max(1, target.number)):
        if kind == "HousePlant":
            yield "Cup", [(Action.POUR, kind)]
            continue
        for state, steps in _TREATMENTS.items():
            if state in states and not (state == "water" and "clean" in states):
                yield kind, _TOASTING if (state, kind) == ("cooked", "Bread") else steps
        for part in target.holds:
            yield from _steps(part, kind)
        if place:
            yield kind, [(_PUT, place)]
        for name in sorted(states & _IN_PLACE.keys()):
            yield "Knife" if name == "sliced" else None, [(_IN_PLACE[name], kind)]
        if "held" in states:
            yield kind, []
