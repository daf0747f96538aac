"""The settings of when the agent asks: its timing, and its measure of confusion."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.storage.plugins import PluginSpec
from elba_pl.storage.settings import Settings, setting

Timing = Literal["never", "entropy", "gradient", "fixed", "random", "start", "always"]


@dataclass(frozen=True)
class TimingConfig(Settings):
    """When to ask.

    Args:
        ask: When to ask: by entropy or gradient confusion, at a fixed interval, at random, once
            at the start, or always.
        interval: Steps between questions for --ask fixed, and their mean for --ask random.
        policy: A CLASS in place of the timing and keep rule that --ask chooses.
    """

    ask: Timing = setting("entropy", draws=lambda ask: ask == "random", commands=("chat", "serve"))
    interval: int = setting(3, least=1, timings=("fixed", "random"), commands=("chat", "serve"))
    policy: PluginSpec | None = setting(None, built_in=(), commands=("chat", "serve"))


@dataclass(frozen=True)
class ConfusionConfig(Settings):
    """When the agent counts as confused.

    Args:
        action_threshold: Entropy of the action, in nats, above which the agent is confused.
            Default, for all three: what `elba calibrate` stored for the budget; for an E.T.
            that has none, the paper's 0.9, 0.9 and 1.2.
        object_threshold: The same for the object of an interaction.
        gradient_threshold: Gradient norm above which the agent is confused.
        confusion: A CLASS in place of the entropy or gradient measure.
    """

    action_threshold: float | None = setting(
        None, may_be_infinite=True, timings=("entropy",), commands=("chat", "serve")
    )
    object_threshold: float | None = setting(
        None, may_be_infinite=True, timings=("entropy",), commands=("chat", "serve")
    )
    gradient_threshold: float | None = setting(
        None, may_be_infinite=True, timings=("gradient",), commands=("chat", "serve")
    )
    confusion: PluginSpec | None = setting(None, built_in=(), commands=("chat", "serve"))
