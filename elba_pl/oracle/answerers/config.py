"""The answerers' settings."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.storage.plugins import PluginSpec
from elba_pl.storage.settings import Settings, setting

Colours = Literal["paper", "steady"]
Tampering = Literal["blank", "foreign", "reworded"]


@dataclass(frozen=True)
class AnswererConfig(Settings):
    """Who answers, and how.

    Args:
        answerer: scene (the paper's oracle), commander (who knows the goal too), or a CLASS.
        colours: paper names colours by Appendix D's ranges; steady is less swayed by shade.
        tamper: A control: answers are blank, foreign (another episode's), or reworded in ways
            that training never saw.
    """

    answerer: PluginSpec = setting("scene", built_in=("scene", "commander"))
    colours: Colours = "paper"
    tamper: Tampering | None = setting(None, draws=lambda how: how is not None)
