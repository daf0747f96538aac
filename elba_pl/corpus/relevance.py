"""Which state changes serve a game's task: our stand-in for TEACh's unpublished filter."""

from elba_pl.teach.instance import Changes
from elba_pl.teach.lexicon import base_type, classes_of, uncut_type
from elba_pl.teach.tasks import Task

# A condition → what it takes to meet it. TEACh's id lists keep spans that change only these.
_TOOLS = {
    "isDirty": ("Faucet",),
    "simbotIsFilledWithCoffee": ("CoffeeMachine",),
    "isCooked": ("Toaster", "Microwave", "StoveKnob"),
    "simbotIsCooked": ("Microwave", "StoveKnob"),
    "simbotIsBoiled": ("Microwave", "StoveKnob"),
}


def relevant_changes(changes: Changes, task: Task) -> Changes:
    """The changes to kinds of object that the task names, and to the tools that it needs."""
    kinds = set()
    for atom in task.atoms():
        kinds.add(source := uncut_type(atom.wanted))
        kinds.update(tool for condition in atom.conditions for tool in _TOOLS.get(condition, ()))
        if source != atom.wanted:
            kinds.add("Knives")
    return {
        object_id: values
        for object_id, values in changes.items()
        if not kinds.isdisjoint(classes_of(base_type(object_id)))
    }
