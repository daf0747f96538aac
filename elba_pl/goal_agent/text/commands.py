"""Commands in words, such as `put mug 1 in the sink`, and what each verb applies to."""

import re
from collections import Counter
from functools import cache
from typing import Literal, NamedTuple

from elba_pl.contracts.goals import Which
from elba_pl.goal_agent.memory.objects import Instance, ObjectMemory
from elba_pl.language.names import CLASSES, MEANINGS, noun, plural
from elba_pl.language.tokens import tokenize
from elba_pl.language.which import TRAITS, described
from elba_pl.teach.lexicon import SHUT_AWAY, TWIN_TYPES, preposition, words
from elba_pl.teach.objects import (
    PICKUPABLE,
    PIECE_OF,
    RECEPTACLES,
    SEATS,
    SLICEABLE,
    is_a,
    is_piece,
)

_TYPES = sorted({*CLASSES, *PIECE_OF.values(), *TWIN_TYPES})
_DESCRIBED = re.compile(
    rf"((?:(?:{'|'.join(TRAITS)}) )*)(.+?)( (?:on|in|to|by|near|next|beside|that|which) .+)?"
)


def type_name(kind: str) -> str:
    """`CounterTop` → `counter top`, `BreadSliced` → `bread slice`, `EggCracked` → `cracked egg`."""
    return noun(kind) if is_piece(kind) else words(kind)


def types_named(name: str, among: frozenset[str] | None = None) -> list[str]:
    """Return the types that a name may mean, the usual one first.

    Args:
        name: In lower case. Spaces do not matter, so `countertop` is `counter top`.
        among: Only these. A type's own name means nothing else, if that type is one of them.
    """
    key = name.replace(" ", "")
    meant = [k for each in _meanings().get(key, ()) for k in (each, *_members(each))]
    meant = [kind for kind in dict.fromkeys(meant) if among is None or kind in among]
    if meant and key == meant[0].lower():
        return [kind for kind in meant if is_a(kind, meant[0])]
    return meant


def split_description(text: str) -> tuple[str, Which]:
    """`dirty plate 2 by sink` → `plate 2`, and the rest. What is not followed stays in the name."""
    found = _DESCRIBED.fullmatch(text)
    if not found or types_named(text):
        return text, Which("")
    before, name, after = found.groups("")
    tokens = tokenize(f"the {before} mug {after}")  # any name will do
    which = described(tokens, 2 + len(before.split()), "")
    is_followed = not after or which.container or which.near or after.endswith(("left", "right"))
    return (name, which) if is_followed and not after[-1:].isdecimal() else (text, Which(""))


def _members(name: str) -> list[str]:
    return [kind for kind in _TYPES if is_a(kind, name)]


@cache
def _meanings() -> dict[str, tuple[str, ...]]:
    meanings = {plural(name): kinds for name, kinds in MEANINGS.items()} | MEANINGS
    for whole, piece in PIECE_OF.items():
        name = words(whole)
        for each in (f"{name} slices", f"slice of {name}", f"sliced {name}", type_name(piece)):
            meanings[each] = (piece,)
    meanings["toast"] = ("BreadSliced",)
    own = {words(kind): (kind,) for kind in _TYPES if words(kind) not in MEANINGS}
    return {name.replace(" ", ""): kinds for name, kinds in (meanings | own).items()}


class InstanceNames:
    """Numbers the instances of each type from 1, as they are met. A name never changes."""

    def __init__(self, objects: ObjectMemory) -> None:
        self._objects = objects
        self._numbers: dict[Instance, int] = {}
        self._counts: Counter[str] = Counter()
        self._met = 0

    def update(self) -> None:
        """Name the instances that are new in the memory."""
        if self._met == len(self._objects):
            return
        self._met = len(self._objects)
        for each in (each for each in self._objects if each not in self._numbers):
            self._counts[each.kind] += 1
            self._numbers[each] = self._counts[each.kind]

    def of(self, instance: Instance) -> str:
        """Return such as `mug 1`."""
        return f"{type_name(instance.kind)} {self._numbers[instance]}"

    def place(self, receptacle: Instance) -> str:
        """Return such as `in sink basin 1` or `on sofa 2`."""
        return f"{preposition(receptacle.kind.removesuffix('Basin'))} {self.of(receptacle)}"

    def find(self, kinds: list[str], number: int) -> Instance | None:
        """Return the remembered instance with this number, of the first type that has one."""
        numbered = {e.kind: e for e in self._objects if self._numbers[e] == number}
        return next((numbered[kind] for kind in kinds if kind in numbered), None)


Verb = Literal[
    "find", "find another", "go to", "pickup", "place", "open", "close", "toggle on", "toggle off",
    "slice", "pour", "stop",
]  # fmt: skip

OPENABLE = SHUT_AWAY.union(
    "Blinds Book Box Kettle Laptop LaundryHamper ShowerCurtain ShowerDoor Toilet".split()
)
TOGGLEABLE = frozenset(
    """Candle CellPhone CoffeeMachine DeskLamp Faucet FloorLamp Laptop LightSwitch Microwave
    ShowerHead StoveKnob Television Toaster""".split()
)
POURED_INTO = frozenset(
    """Bathtub BathtubBasin Bottle Bowl Cup GarbageCan HousePlant Kettle Mug Pot Sink SinkBasin
    Toilet WateringCan WineBottle""".split()
)
# The types that each verb can have as its target. The other verbs take any.
TARGETS: dict[Verb, frozenset[str]] = {
    "pickup": PICKUPABLE,
    "place": RECEPTACLES,
    "open": OPENABLE,
    "close": OPENABLE,
    "toggle on": TOGGLEABLE,
    "toggle off": TOGGLEABLE,
    "slice": SLICEABLE,
    "pour": POURED_INTO,
}
USAGE = (
    "find X, find another X, go to X, pickup X, place X in Y, open X, close X, toggle on X, "
    "toggle off X, slice X, pour X into Y, stop"
)

_INTO = "(?:in on|in or on|in|into|inside|on top of|on|onto|to|at|over)"
_BESIDE = "(?:by|near|beside|next to)"
_FROM = "(?: (?:from|out of|off of|off) (?P<source>.+))?"
_PUT, _POUR, _SWITCH = "(?:place|put|set|drop)", "(?:pour|empty)", "(?:toggle|turn|switch)"
# The first that matches counts.
_SPELLINGS: tuple[tuple[Verb, str], ...] = (
    ("stop", "(?:stop|done|finish)"),
    ("find another", "(?:find|look for|search for) (?:another|more|other) (?P<target>.+)"),
    ("find", "(?:find|look for|search for|locate) (?P<target>.+)"),
    ("go to", "(?:go|walk|move|navigate)(?: back| over)? ?to (?P<target>.+)"),
    ("place", "(?:move|bring|carry|take) (?P<item>.+?) (?:to|into|onto) (?P<target>.+)"),
    ("go to", "(?:go|walk|move|navigate|examine|look at) (?P<target>.+)"),
    ("pickup", f"pick (?P<target>.+) up{_FROM}"),
    ("pickup", f"(?:pick ?up|pick|take(?: out)?|grab|get) (?P<target>.+?){_FROM}"),
    ("place", f"{_PUT}(?!.* {_INTO} (?<!next to ))(?: (?P<item>.+?))?? {_BESIDE} (?P<source>.+)"),
    ("place", f"{_PUT}(?: down)?(?: (?P<item>.+?))??(?: down)? {_INTO} (?P<target>.+)"),
    ("place", f"{_PUT}(?: (?P<item>.+))? down"),
    ("place", f"(?:{_PUT} down|drop)(?: (?P<item>.+))?"),
    ("place", f"{_PUT} (?P<target>.+)"),
    ("pour", f"{_POUR}(?: (?P<item>.+?))?? {_INTO} (?P<target>.+)"),
    ("pour", "pour (?P<target>.+)"),
    ("open", "open (?P<target>.+)"),
    ("close", "(?:close|shut) (?P<target>.+)"),
    ("toggle on", f"{_SWITCH} ?on (?P<target>.+)"),
    ("toggle off", f"{_SWITCH} ?off (?P<target>.+)"),
    ("toggle on", f"{_SWITCH} (?P<target>.+) on"),
    ("toggle off", f"{_SWITCH} (?P<target>.+) off"),
    ("toggle on", "use (?P<target>.+)"),
    ("slice", r"(?:slice|cut|chop|crack) (?P<target>.+?)(?: with (?:butter ?)?knife(?: \d+)?)?"),
)
_LONGEST = 200  # characters; it keeps the patterns quick


class Command(NamedTuple):
    """A command, with its objects still in words.

    Attributes:
        verb: What to do.
        target: What it is done to; for `place` and `pour`, where. Without one, `place` sets
            down on the nearest furniture.
        item: For `place` and `pour`, what to pick up first. Default: what is held.
        source: For `pickup`, what to take it from. For `place`, what to set it down by.
    """

    verb: Verb
    target: str | None = None
    item: str | None = None
    source: str | None = None


def parse_command(text: str) -> Command | None:
    """Return the command that a text spells, or None. Case and articles do not matter."""
    if len(text) > _LONGEST:
        return None
    tokens = re.findall(r"[^\W\d_]+|\d+", text.lower())
    plain = " ".join(token for token in tokens if token not in ("the", "a", "an", "please"))
    for verb, pattern in _SPELLINGS:
        if match := re.fullmatch(pattern, plain):
            command = Command(verb, **match.groupdict())
            return command._replace(item=None) if command.item in ("it", "water") else command
    return None


def question_in(text: str) -> str | None:
    """Return the question in a text that begins with `ask`, or ends with `?`; else None."""
    asked = re.fullmatch(r"ask\b[: ]*(.+)", text, re.IGNORECASE | re.DOTALL)
    return asked[1] if asked else text if text.endswith("?") else None


def fits(item: str, receptacle: str) -> bool:
    """Return whether one type may be placed in another. A toaster and its like take only some."""
    return item in SEATS.get(receptacle, (item,))
