"""A goal as a checklist in plain words."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import structs

from elba_pl.teach.lexicon import preposition, uncut_type, words
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.progress import Progress, check_progress
from elba_pl.teach.tasks import Component, Relation, Task

_STATES = {  # a property → its words when it is false, and when it is true
    "isToggled": ("off", "on"),
    "isBroken": ("whole", "broken"),
    "isFilledWithLiquid": ("empty", "filled"),
    "isDirty": ("clean", "dirty"),
    "isUsedUp": ("not used up", "used up"),
    "isCooked": ("raw", "cooked"),
    "isOpen": ("closed", "open"),
    "isPickedUp": ("not in hand", "in hand"),
    "simbotPickedUp": ("never picked up", "picked up"),
    "simbotIsCooked": ("raw", "cooked"),
    "simbotIsBoiled": ("not boiled", "boiled"),
    "simbotIsFilledWithWater": ("without water", "filled with water"),
    "simbotIsFilledWithCoffee": ("poured out", "filled with coffee"),  # any Pour clears it
}
_BLANK = re.compile(r"\b(?:[NXY]|(?:In|On)(?= (?:One )?Y))\b")


class Checklist:
    """One line for each of a task's components, then one for each relation."""

    def __init__(self, task: Task) -> None:
        wanted = {key: c for key, c in task.components.items() if c.determiner != "0"}
        self.task = task
        self._alone = [Task(0, key, {key: component}) for key, component in wanted.items()]
        self.lines = [
            *map(_component_text, wanted.values()),
            *(_relation_text(relation, wanted) for relation in task.relations),
        ]

    def check(self, objects: Sequence[SceneObject]) -> list[bool]:
        parts = [check_progress(task, objects) for task in self._alone]
        return [each.success for each in (*parts, *self._relations(objects, parts))]

    def tallies(self, objects: Sequence[SceneObject]) -> list[str]:
        """Return how far each line has come, as `1 of 4`; nothing for a line that needs one."""
        parts = [check_progress(task, objects) for task in self._alone]
        counts = [_instances_met(task, objects) for task in self._alone]
        counts += [(each.satisfied, each.total) for each in self._relations(objects, parts)]
        return [f"{min(met, total)} of {total}" if total > 1 else "" for met, total in counts]

    def _relations(
        self, objects: Sequence[SceneObject], parts: Sequence[Progress]
    ) -> Iterator[Progress]:
        """A relation's counts are what it adds to the components'."""
        for relation in self.task.relations:
            both = check_progress(structs.replace(self.task, relations=[relation]), objects)
            total = both.total - sum(part.total for part in parts)
            satisfied = both.satisfied - sum(part.satisfied for part in parts)
            yield Progress(both.success or satisfied >= total, total, satisfied)


def _instances_met(task: Task, objects: Sequence[SceneObject]) -> tuple[int, int]:
    """Return how many instances of a task's one component exist, and how many it needs."""
    ((key, component),) = task.components.items()
    needed = int(component.determiner) if component.determiner.isdecimal() else 1
    fewer = (structs.replace(component, determiner=str(n + 1)) for n in range(needed))
    return sum(check_progress(Task(0, key, {key: c}), objects).success for c in fewer), needed


def task_title(name: str, params: Sequence[str]) -> str:
    """`Put All X On Y` with Fork, in, Sink → `put all fork in sink`."""
    if len(_BLANK.findall(name)) == len(params):
        values = iter(params)
        name = _BLANK.sub(lambda _: next(values), name)
    return re.sub(r"^(1 (?:cooked )?slice)s", r"\1", words(name))


def _noun(component: Component) -> str:
    if component.task:
        return task_title(component.task.task_name, component.task_params)
    source = uncut_type(component.wanted)
    return f"{component.wanted.removeprefix(source)} {words(source)}".strip().lower()


def _counted(determiner: str, component: Component) -> str:
    count = {"a": "", "1": "", "all": "every "}.get(determiner, f"{determiner} × ")
    return count + _noun(component)


def _component_text(component: Component) -> str:
    states = [
        _state_text(name, value)
        for name, value in component.conditions.items()
        if name not in (component.primary_condition, "receptacle")
    ]
    subject = _counted(component.determiner, component)
    return subject if component.task else f"{subject}: {', '.join(states) or 'exists'}"


def _state_text(name: str, value: Any) -> str:
    if name == "simbotLastParentReceptacle":
        return f"put {preposition(value)} the {words(value)}" if value else "still in hand"
    return _STATES[name][bool(value)] if name in _STATES else f"{name} = {value}"


def _relation_text(relation: Relation, components: dict[str, Component]) -> str:
    heads = zip(relation.head_determiner_list, relation.head_entity_list, strict=True)
    named = [_counted(count, components[key]) for count, key in heads if key in components]
    tail = components[relation.tail_entity_list[0]]
    link = preposition(next(tail.task.atoms()).wanted if tail.task else tail.wanted)
    article = "one" if relation.tail_determiner_list[0] == "the" else "any"
    return f"{', '.join(named)}: {link} {article} {_noun(tail)}"
