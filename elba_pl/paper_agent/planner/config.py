"""The Planner's settings."""

from dataclasses import dataclass, field
from typing import Literal

from elba_pl.learning.config import Schedule, T5Config
from elba_pl.storage.plugins import PluginSpec
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Settings, setting


@dataclass(frozen=True)
class ProgressConfig(Settings):
    """The progress Planner's shape.

    Args:
        width: Width of the hidden state.
        word_buckets: Rows of the table of hashed letter triples.
        dropout: Dropout; half as much drops whole words.
        members: Networks in the ensemble.
    """

    width: int = setting(160, least=4, most=LARGEST_SIZE)
    word_buckets: int = setting(2048, least=1, most=2**24)
    dropout: float = setting(0.3, **SHARE)
    members: int = setting(3, least=1, most=1000)


@dataclass(frozen=True)
class PlannerConfig:
    """The Planner.

    Args:
        architecture: t5 is the paper's, reads the dialogue alone, and is shaped by `model`.
            progress also reads what the agent has done, and is shaped by `progress`.
    """

    architecture: Literal["t5", "progress"] = "t5"
    model: T5Config = field(default_factory=T5Config)
    progress: ProgressConfig = field(default_factory=ProgressConfig)
    schedule: Schedule = field(default_factory=Schedule)


@dataclass(frozen=True)
class PlanningConfig(Settings):
    """How an agent comes by its plans.

    Args:
        planner: A CLASS in place of the trained Planner, or a ceiling: recorded gives the humans'
            sub-goals, and goal the true goal.
        plan_samples: The Planner draws this many plans and keeps the most central; 0 is greedy.
    """

    planner: PluginSpec | None = setting(None, built_in=("recorded", "goal"), commands=("serve",))
    plan_samples: int = setting(24, least=0, most=10_000, commands=("assess", "calibrate", "serve"))
