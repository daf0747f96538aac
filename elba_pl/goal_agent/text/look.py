"""What the agent sees, remembers and holds, in words, and the commands that it could give."""

from dataclasses import dataclass, field
from typing import NamedTuple

from elba_pl.contracts.plans import held_after, past_of
from elba_pl.contracts.timeline import Briefing, Frames, Utterance
from elba_pl.goal_agent.memory.memory import Memory
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.text.commands import OPENABLE, POURED_INTO, TOGGLEABLE, InstanceNames, fits
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import preposition, words
from elba_pl.teach.objects import PICKUPABLE, RECEPTACLES, SLICEABLE

_LEAVES = {Action.OPEN: "open", Action.TOGGLE_ON: "on", Action.PICKUP: "in the hand"}


def history_text(briefing: Briefing) -> str:
    """Return the dialogue with the Driver's interactions between, and what they left behind."""
    lines, held = [], None
    left: dict[str, str] = {}  # how each class was left when it was last handled
    for event in past_of(briefing):
        if isinstance(event, Utterance):
            lines.append(f"{event.speaker}: {event.text}")
            continue
        action, target = event
        verb, name = words(action), words(target)
        if action in (Action.PLACE, Action.POUR):
            where = f"{'into' if action == Action.POUR else preposition(target)} {name}"
            name = f"{words(held or 'it')} {where}"
            if action == Action.PLACE and held:
                left[held] = where
        elif action == Action.SLICE:
            left[f"some {target}"] = "sliced"  # which no later handling undoes
        else:
            left[target] = _LEAVES.get(action, "")
        lines.append(f"Driver did: {verb} {name}")
        held = held_after([event], held)
    if states := [f"{words(name)} {state}" for name, state in left.items() if state]:
        lines.append(f"That left: {', '.join(states)}.")
    return "\n".join(lines)


class Thing(NamedTuple):
    """One object, as it was last seen.

    Attributes:
        name: Such as `mug 1`. Commands take it.
        object_type: AI2-THOR's, such as `Mug`.
        states: Those of `open`, `on`, `dirty`, `cooked`, `with water` and `with coffee` that hold.
        place: For a loose object, such as `on counter top 2`, if that is known.
    """

    name: str
    object_type: str
    states: tuple[str, ...] = ()
    place: str | None = None

    def __str__(self) -> str:
        details = ", ".join(filter(None, (*self.states, self.place)))
        return f"{self.name} ({details})" if details else self.name


@dataclass(frozen=True, eq=False)
class Look:
    """The room as the agent knows it. As a string, it is `description` and then `commands`.

    Attributes:
        in_view: The objects in view now.
        remembered: Those seen before, and out of view now.
        held: What is in the hand.
        commands: The admissible commands on those objects. `find` takes any class besides.
        frame: The view in RGB, (size, size, 3). It is empty if the agent is shown no frames.
    """

    in_view: tuple[Thing, ...]
    remembered: tuple[Thing, ...]
    held: Thing | None
    commands: tuple[str, ...]
    frame: Frames = field(repr=False)

    @property
    def description(self) -> str:
        """Three lines: what is in view, remembered and held."""
        lines = {
            "In view": ", ".join(map(str, self.in_view)),
            "Remembered": ", ".join(map(str, self.remembered)),
            "Holding": self.held,
        }
        return "\n".join(f"{title}: {things or 'nothing'}." for title, things in lines.items())

    def __str__(self) -> str:
        return f"{self.description}\nCommands: {', '.join(self.commands)}."


def look_at(memory: Memory, names: InstanceNames, frame: Frames) -> Look:
    """Describe all that a memory holds."""
    objects, held = memory.objects, memory.held
    known = [e for e in objects if e is not held and e.kind != "Floor"]
    known.sort(key=lambda each: (each.kind, each.number))

    def thing(instance: Instance) -> Thing:
        is_loose = instance.kind in PICKUPABLE and instance is not held
        support = objects.support(instance) if is_loose else None
        place = names.place(support) if support else None
        return Thing(names.of(instance), instance.kind, _states(instance), place)

    shown = {*objects.in_view, *memory.load}
    commands = [c for e in known if e not in memory.load for c in _commands(e, held, names)]
    return Look(
        tuple(thing(each) for each in known if each in shown),
        tuple(thing(each) for each in known if each not in shown),
        thing(held) if held else None,
        (*commands, "stop"),
        frame,
    )


def _states(instance: Instance) -> tuple[str, ...]:
    state = instance.state
    holds = {
        "open": state.is_open,
        "on": state.is_on,
        "dirty": state.is_dirty,
        "cooked": state.is_cooked,
        f"with {state.liquid}": state.liquid,
    }
    return tuple(name for name, is_so in holds.items() if is_so)


def _commands(target: Instance, held: Instance | None, names: InstanceNames) -> list[str]:
    kind, state, item = target.kind, target.state, names.of(held) if held else ""
    applies = {
        "go to": True,
        "pickup": kind in PICKUPABLE,
        "close" if state.is_open else "open": kind in OPENABLE,
        "toggle off" if state.is_on else "toggle on": kind in TOGGLEABLE,
        "slice": kind in SLICEABLE and "sliced" not in target.done,
        f"pour {item} into": held and held.state.liquid and kind in POURED_INTO,
    }
    commands = [f"{start} {names.of(target)}" for start, is_apt in applies.items() if is_apt]
    if held and kind in RECEPTACLES and fits(held.kind, kind):
        commands.append(f"place {item} {names.place(target)}")
    return commands
