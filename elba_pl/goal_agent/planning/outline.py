"""A goal as the interactions that usually meet it, so that Rouge-L can set it beside a person's."""

from collections.abc import Iterator, Sequence

from elba_pl.contracts.goals import State, Target
from elba_pl.contracts.plans import Interaction, held_after
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import OBJECT_CLASSES, uncut_type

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
