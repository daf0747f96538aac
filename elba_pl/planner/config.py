"""The Planner's settings."""

from dataclasses import dataclass, field
from typing import Literal

from elba_pl.learning.config import Schedule, T5Config


@dataclass(frozen=True)
class ProgressConfig:
    """The progress Planner's shape.

    Args:
        width: Width of the hidden state.
        word_buckets: Rows of the table of hashed letter triples.
        dropout: Dropout; half as much drops whole words.
        members: Networks in the ensemble.
    """

    width: int = 160
    word_buckets: int = 2048
    dropout: float = 0.3
    members: int = 3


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
