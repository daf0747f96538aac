"""How a setting is declared, so that no other file need list it.

A setting is a field of a component's config, and its help is its line under `Args:` there:

    gap: int = setting(1, least=1, commands=("calibrate", "chat"))

A plain field is a setting too, with the default `Traits`. An agent's config inherits from its
components' configs, so flags, YAML and manifests are flat, and each component is handed the whole.
"""

import math
import operator
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, TypedDict, TypeVar, Unpack

from elba_pl.storage.errors import ElbaError

T = TypeVar("T")
# Those that take only some of an evaluation's settings. `eval` and `experiment` take all.
Command = Literal["assess", "bench", "calibrate", "chat", "doctor", "serve", "verify"]

LOWEST_SEED, HIGHEST_SEED = -(2**63), 2**64 - 1  # of those that torch takes
SHARE: "Traits" = {"least": 0, "most": 1}
LARGEST_SIZE = 65_536  # of a network's width or length; far more than any machine can train
_BOUNDS = {
    "least": (operator.ge, "{:,} or more"),
    "above": (operator.gt, "more than {:,}"),
    "most": (operator.le, "at most {:,}"),
    "below": (operator.lt, "less than {:,}"),
}


class Need(NamedTuple):
    """A condition on a whole config, without which a setting is not read."""

    holds: Callable[[Any], object]
    words: str  # they complete "It is read only with …"


class Traits(TypedDict, total=False):
    """What the rest of the program must know of a setting. Each may be left out.

    Attributes:
        least: Its lowest value. Bounds hold for each number of a tuple too.
        above: A value that it must exceed.
        most: Its highest value.
        below: A value that it must stay under.
        may_be_infinite: Marks a threshold, which may also be infinite, for always or never.
            No setting may be NaN.
        commands: The commands that have a flag for it, besides `eval` and `experiment`.
        built_in: Marks a setting that can name a class of the user's, and lists its other values.
        needs: What must hold for it to be read. Giving it otherwise is refused.
        in_run_key: False if it says only where things are or how fast they go, so that a run may
            resume with another value.
        in_experiment_key: False if another value does not make it another experiment.
        in_experiment_file: False if all rows of an experiment share it, so that it is only a flag.
    """

    least: float
    above: float
    most: float
    below: float
    may_be_infinite: bool
    commands: tuple[Command, ...]
    built_in: tuple[str, ...]
    needs: tuple[Need, ...]
    in_run_key: bool
    in_experiment_key: bool
    in_experiment_file: bool


def setting(default: T, **traits: Unpack[Traits]) -> T:
    """Declare a field of a config, with its only default and its `Traits`."""
    return field(default=default, metadata={"traits": traits})


def _unmet_range(number: float, traits: Mapping[str, Any]) -> str | None:
    """Return the bound that a number breaks, in words; None if it is in its range."""
    if isinstance(number, float) and not math.isfinite(number):
        if traits.get("may_be_infinite"):
            return "a number" if math.isnan(number) else None
        return "a finite number"
    for bound, (holds, words) in _BOUNDS.items():
        if bound in traits and not holds(number, traits[bound]):
            return words.format(traits[bound])
    return None


@dataclass(frozen=True)
class Settings:
    """The base of a config whose fields are declared with `setting`."""

    def __post_init__(self) -> None:
        for name, traits in self.traits().items():
            value = getattr(self, name)
            for each in value if isinstance(value, tuple | list) else [value]:
                if isinstance(each, int | float) and (wanted := _unmet_range(each, traits)):
                    raise ElbaError(f"--{name.replace('_', '-')} is {value}. Give {wanted}.")
            if value == -math.inf:  # JSON has no infinities, so a run's key would take it for +inf
                object.__setattr__(self, name, -sys.float_info.max)

    def unread(self) -> dict[str, str | None]:
        """Return the settings that these values leave unread, each with what would have it read.

        With None in place of that, giving the setting is no mistake. Nested names have dots.
        """
        unread: dict[str, str | None] = {}
        for name, traits in self.traits().items():
            if unmet := [need for need in traits.get("needs", ()) if not need.holds(self)]:
                unread[name] = unmet[0].words
            elif isinstance(group := getattr(self, name), Settings):
                unread |= {f"{name}.{inner}": words for inner, words in group.unread().items()}
        return unread

    @classmethod
    def traits(cls) -> dict[str, Traits]:
        """Return the traits of every setting of this class, by its name."""
        return {each.name: each.metadata.get("traits", {}) for each in fields(cls)}

    @classmethod
    def names_for(cls, command: Command) -> list[str]:
        """Return the names of the settings that a command has flags for."""
        return [name for name, each in cls.traits().items() if command in each.get("commands", ())]

    @classmethod
    def values_in(cls, config: "Settings") -> dict[str, Any]:
        """Return the values of this class's settings in a config that inherits from it."""
        return {each.name: getattr(config, each.name) for each in fields(cls)}
