"""Sub-goals on instances: their words, and the skill that meets each."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.skills.chores import Chores
from elba_pl.goal_agent.skills.outcome import Steps, must
from elba_pl.teach.lexicon import preposition, words

Verb = Literal[
    "find", "find more", "take", "put", "set aside", "rinse", "fill", "pour out", "water", "slice",
    "cook", "boil", "brew", "turn on", "turn off", "open", "close",
]  # fmt: skip


class SubGoal(NamedTuple):
    """One thing to bring about.

    Attributes:
        verb: What to do.
        kind: The type or class that it is done to.
        instance: Which one; None for what is still to be found.
        other: For `put`, where. For `set aside`, what to put it near.
        place: For `boil`, the type of vessel that the goal wants it in.
        is_last_resort: For `put`, whether no other receptacle would do, so that room must be made.
    """

    verb: Verb
    kind: str
    instance: Instance | None = None
    other: Instance | None = None
    place: str | None = None
    is_last_resort: bool = True

    @property
    def text(self) -> str:
        """Such as `put mug 12 in sink basin 4`. The numbers tell instances apart."""
        text = f"{self.verb} {_name(self.instance) if self.instance else words(self.kind)}"
        if self.verb == "put" and self.other:
            text += f" {preposition(self.other.kind.removesuffix('Basin'))} {_name(self.other)}"
        return text


def _name(instance: Instance) -> str:
    return f"{words(instance.kind)} {instance.number}"


def carry_out(subgoal: SubGoal, skills: Chores) -> Steps:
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
