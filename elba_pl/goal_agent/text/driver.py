"""One episode's Driver, commanded in words. Each command is run as a skill, a move at a time."""

from collections.abc import Generator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from elba_pl.contracts.agent import Move
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.timeline import NO_FRAMES, Briefing
from elba_pl.goal_agent.config import ActingConfig
from elba_pl.goal_agent.memory.choosing import fitting
from elba_pl.goal_agent.memory.memory import Attempt, Memory
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.skills.chores import Chores
from elba_pl.goal_agent.skills.outcome import Failed, Reason, move_of, must
from elba_pl.goal_agent.skills.search import Hints
from elba_pl.goal_agent.text.commands import (
    TARGETS,
    USAGE,
    Command,
    InstanceNames,
    Verb,
    fits,
    parse_command,
    split_description,
    type_name,
    types_named,
)
from elba_pl.goal_agent.text.look import Look, look_at
from elba_pl.language.which import LOOKS
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import PICKUPABLE

# These are found before the command's own action is tried.
Mistake = Literal["not_understood", "unknown_object", "impossible"]
_WORDING: dict[Reason, str] = {
    "not_found": "No {} was found.",
    "unreachable": "The {} could not be reached.",
    "refused": "The action on the {} was refused.",
    "no_room": "There was no room for what is in the hand.",
    "hand": "The hand did not end up holding the {}.",
}
_STATES = {"dirty", "clean", "open", "closed", "full", "empty"}  # traits that rank nothing
_LAST_CHOICE = 100.0  # metres; more than any walk


class CommandResult(NamedTuple):
    """How a command ended. It is true if the command worked.

    Attributes:
        text: What happened, in a sentence.
        reason: None if it worked. The text was `not_understood`, named an `unknown_object`, or
            asked for the `impossible`; the object was `not_found` or `unreachable`; the simulator
            `refused`, or had `no_room`; or the `hand` did not hold what was needed.
        steps: The actions that it took, failed ones included.
    """

    text: str
    reason: Reason | Mistake | None = None
    steps: int = 0

    def __bool__(self) -> bool:
        return self.reason is None

    def __str__(self) -> str:
        return self.text


class _Rejected(Exception):
    """A command cannot be tried. Its arguments are the text and the reason of the result."""


class TextDriver:
    """Runs commands in words. It knows only what it is shown, and never steps a simulator itself.

    `observe` the first view and `start` a command. Then take each `move` and `observe` the view
    after it, until `move` returns None and `result` says how it went. `stop` yields TEACh's Stop.

    Args:
        briefing: The episode's past.
        search_steps: Steps after which a search is given up.

    Attributes:
        result: Of the last command; None while one runs.
    """

    def __init__(self, briefing: Briefing, search_steps: int = ActingConfig.search_steps) -> None:
        self.memory = Memory(briefing)
        self.result: CommandResult | None = None
        self._skills = Chores(self.memory, Hints(briefing), search_steps)
        self._names = InstanceNames(self.memory.objects)
        self._frame = NO_FRAMES
        self._chosen: list[Instance] = []  # by each command, for "the other one"
        self._work: Generator[Attempt, None, None] | None = None

    def observe(self, observation: Observation) -> None:
        """Take in the present view, which must have a percept."""
        assert observation.percept is not None, "commands in words need a percept"
        self.memory.observe(observation.percept)
        self._names.update()
        self._frame = observation.frame

    def look(self) -> Look:
        """Return what is in view, remembered and held, and the admissible commands."""
        return look_at(self.memory, self._names, self._frame)

    def start(self, command: str) -> None:
        """Begin a command, in place of any that is running. Any text is safe to give."""
        self.result, self._work = None, self._run(command)

    def move(self) -> Move | None:
        """Return the command's next move and count it as made; None once the command has ended."""
        attempt = next(self._work, None) if self._work else None
        if attempt is None:
            return None
        self.memory.note(attempt)
        return move_of(attempt, self.memory)

    def __getstate__(self) -> dict[str, object]:
        """A generator cannot be copied, so a copy has no command running."""
        return vars(self) | {"_work": None}

    def _run(self, text: str) -> Generator[Attempt, None, None]:
        began, command = self.memory.steps, parse_command(text)
        try:
            if command is None:
                raise _Rejected(f"That is not a command. They are: {USAGE}.", "not_understood")
            result = CommandResult((yield from self._carry_out(command)))
        except _Rejected as rejection:
            result = CommandResult(*rejection.args)
        except Failed as failure:
            reason, about = failure.outcome
            assert reason is not None
            result = CommandResult(_WORDING[reason].format(type_name(about) or "object"), reason)
        self.result = result._replace(steps=self.memory.steps - began)

    def _carry_out(self, command: Command) -> Generator[Attempt, None, str]:
        """Run a command's skills, and return what was done."""
        skills, verb = self._skills, command.verb
        if verb == "stop":
            self.result = CommandResult("Stopped.", steps=1)  # no view follows Stop
            yield Attempt(Action.STOP)
            return "Stopped."
        if verb in ("place", "pour"):
            return (yield from self._deliver(command))
        assert command.target is not None
        target = yield from self._choose(verb, command.target, command.source)
        name = self._names.of(target)
        if verb in ("find", "find another"):
            return f"Found {name}."
        if verb == "pickup":
            yield from must(skills.take(target), target)
            return f"Picked up {name}."
        if verb == "slice":
            if "sliced" in target.done:
                raise _Rejected(f"What is left of {name} cannot be sliced.", "impossible")
            yield from skills.slice(target)
            return f"Sliced {name}."
        self._require_put_down(target)
        skill, done = {
            "go to": (skills.go_to(target), "Went to"),
            "open": (skills.open(target), "Opened"),
            "close": (skills.close(target), "Closed"),
            "toggle on": (skills.switch(target, True), "Switched on"),
            "toggle off": (skills.switch(target, False), "Switched off"),
        }[verb]
        yield from must(skill, target)
        return f"{done} {name}."

    def _deliver(self, command: Command) -> Generator[Attempt, None, str]:
        """Place or pour, after picking the item up if it is named."""
        skills, (verb, where, what, mark) = self._skills, command
        places = self._meaning(verb, where)[0] if where else []  # a mistake should cost no steps
        item = (yield from self._choose("pickup", what)) if what else self.memory.held
        if item is None:
            raise _Rejected("The hand is empty. Pick something up first.", "hand")
        name = self._names.of(item)
        if verb == "pour" and not item.state.liquid:
            raise _Rejected(f"There is nothing in {name} to pour.", "impossible")
        if places and not any(fits(item.kind, each) for each in places):
            raise _Rejected(f"The {type_name(places[0])} does not take {name}.", "impossible")
        yield from must(skills.take(item), item)
        if where is None:
            near = (yield from self._choose("find", mark)) if mark else None
            yield from must(skills.free_hand(near))
            return f"Put {name} down."
        target = yield from self._choose(verb, where)
        self._require_put_down(target)
        if verb == "pour":
            yield from must(skills.interact(Action.POUR, target), target)
            return f"Poured {name} into {self._names.of(target)}."
        yield from must(skills.place(target))
        return f"Placed {name} {self._names.place(target)}."

    def _meaning(self, verb: Verb, text: str) -> tuple[list[str], Instance | None]:
        """Return the types that a verb's object may have, and the instance if it is numbered."""
        text, which = split_description(text.removeprefix("other "))
        if looks := [each for each in which.traits if each in LOOKS]:
            raise _Rejected(f"Looks, such as '{looks[0]}', are not perceived.", "not_understood")
        if text == "one" and self._chosen:
            text = type_name(self._chosen[-1].kind)
        name, _, last = text.rpartition(" ")
        name, number = (name, int(last)) if last.isdecimal() else (text, None)
        if not (kinds := types_named(name, TARGETS.get(verb))):
            if types_named(name):
                raise _Rejected(f"The command {verb} does not apply to the {name}.", "impossible")
            raise _Rejected(f"No kind of object is called '{name or last}'.", "unknown_object")
        instance = None if number is None else self._names.find(kinds, number)
        if number is not None and instance is None:
            raise _Rejected(f"There is no {text} in view or in memory.", "unknown_object")
        return kinds, instance

    def _choose(
        self, verb: Verb, text: str, source: str | None = None
    ) -> Generator[Attempt, None, Instance]:
        """Return the instance that is named or, of a class, the handiest; search if need be."""
        kinds, instance = self._meaning(verb, text)
        memory, known = self.memory, set(self.memory.objects.of(*kinds))
        holder = (yield from self._choose("place", source)) if source and not instance else None
        if holder:
            is_shut = holder.kind in SHUT_AWAY
            yield from must((self._skills.open if is_shut else self._skills.go_to)(holder), holder)

        which, pose = split_description(text.removeprefix("other "))[1], memory.pose
        last = [each for each in self._chosen if each.kind in kinds][-1:]
        excluded = known if verb == "find another" else last * text.startswith("other ")

        def cost(each: Instance) -> float:
            found = fitting(replace(which, object=each.kind), memory, pose)
            if each in excluded or each not in found:
                return float("inf")
            if which.near or not _STATES.issuperset(which.traits):
                return _LAST_CHOICE * found.index(each)
            is_pointless = {
                # The one that it moved is where it was wanted.
                "pickup": not memory.objects.lies_in(each, holder) if holder else each.was_put,
                "open": each.state.is_open,
                "close": not each.state.is_open,
                "toggle on": each.state.is_on,
                "toggle off": not each.state.is_on,
                "place": memory.held is not None and memory.held.kind in each.refuses,
            }.get(verb, False) or (verb != "pickup" and each is memory.held)
            is_rim = each.kind in ("Sink", "Bathtub")
            return _LAST_CHOICE * is_pointless + 3 * is_rim + 2 * (each.kind != kinds[0])

        if instance is None or verb == "find another":
            instance = yield from self._skills.tool(kinds, cost)
        self._chosen.append(instance)
        return instance

    def _require_put_down(self, target: Instance) -> None:
        if target.kind in PICKUPABLE and target in (self.memory.held, *self.memory.load):
            text = f"The hand holds {self._names.of(target)}. Put it down first."
            raise _Rejected(text, "impossible")
