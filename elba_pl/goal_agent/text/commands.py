"""Commands in words, such as `put mug 1 in the sink`, and what each verb applies to."""

import re
from typing import Literal, NamedTuple

from elba_pl.teach.affordances import PICKUPABLE, RECEPTACLES, SEATS, SLICEABLE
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

_INTO = "(?:in on|in or on|in|into|inside|on top of|on|onto|to|at|over)"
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
        source: For `pickup`, what to take it from.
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
