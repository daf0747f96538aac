"""Commands in words, such as `put mug 1 in the sink`, and what each verb applies to."""

import re
from typing import Literal, NamedTuple

from elba_pl.teach.affordances import PICKUPABLE, RECEPTACLES, SLICEABLE
from elba_pl.teach.lexicon import SHUT_AWAY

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

_INTO = "(?:in|into|inside|on top of|on|onto|to|at|over)"
_PUT, _POUR, _SWITCH = "(?:place|put|set|drop)", "(?:pour|empty)", "(?:toggle|turn|switch)"
# The first that matches counts.
_SPELLINGS: tuple[tuple[Verb, str], ...] = (
    ("stop", "(?:stop|done|finish)"),
    ("find another", "(?:find|look for|search for) (?:another|more|other) (?P<target>.+)"),
    ("find", "(?:find|look for|search for|locate) (?P<target>.+)"),
    ("go to", "(?:go|walk|move|navigate)(?: ?to)? (?P<target>.+)"),
    ("pickup", "pick (?P<target>.+) up"),
    ("pickup", "(?:pick ?up|pick|take|grab|get) (?P<target>.+)"),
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
    ("slice", "(?:slice|cut|chop|crack) (?P<target>.+)"),
)
_WHAT_IS_HELD = (None, "it", "water")
_LONGEST = 200  # characters; it keeps the patterns quick


class Command(NamedTuple):
    """A command, with its objects still in words.

    Attributes:
        verb: What to do.
        target: What it is done to; for `place` and `pour`, where. Without one, `place` sets
            down on the nearest furniture.
        item: For `place` and `pour`, what to pick up first. Default: what is held.
    """

    verb: Verb
    target: str | None = None
    item: str | None = None


def parse_command(text: str) -> Command | None:
    """Return the command that a text spells, or None. Case and articles do not matter."""
    if len(text) > _LONGEST:
        return None
    tokens = re.findall(r"[^\W\d_]+|\d+", text.lower())
    plain = " ".join(token for token in tokens if token not in ("the", "a", "an", "please"))
    for verb, pattern in _SPELLINGS:
        if match := re.fullmatch(pattern, plain):
            item = match.groupdict().get("item")
            return Command(
                verb, match.groupdict().get("target"), None if item in _WHAT_IS_HELD else item
            )
    return None
