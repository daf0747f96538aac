"""The Planner's settings."""

from dataclasses import dataclass, field
from typing import Literal

from elba_pl.learning.config import Schedule, T5Config
from elba_pl.storage.settings import LARGEST_SIZE, SHARE, Need, Settings, setting

_A_T5 = Need(lambda c: c.architecture in ("t5", "tracking"), "a T5 as --planner.architecture")
_PROGRESS = Need(lambda c: c.architecture == "progress", "--planner.architecture progress")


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
class PlannerConfig(Settings):
    """The Planner.

    Args:
        architecture: t5 is the paper's, which reads the dialogue alone. tracking is a T5 that
            also reads what has been done and answered. `model` shapes both. progress is an
            ensemble of small GRUs that reads the same, and `progress` shapes it.
    """

    architecture: Literal["t5", "tracking", "progress"] = "t5"
    model: T5Config = setting(T5Config(), needs=(_A_T5,))
    progress: ProgressConfig = setting(ProgressConfig(), needs=(_PROGRESS,))
    schedule: Schedule = field(default_factory=Schedule)
