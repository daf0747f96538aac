"""The Planner's settings."""

from dataclasses import dataclass, field

from elba_pl.learning.config import Schedule, T5Config


@dataclass(frozen=True)
class PlannerConfig:
    """The Planner."""

    model: T5Config = field(default_factory=T5Config)
    schedule: Schedule = field(default_factory=Schedule)
