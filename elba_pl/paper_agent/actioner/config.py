"""The Actioner's settings."""

from dataclasses import dataclass, field
from typing import Literal

from elba_pl.learning.config import Schedule
from elba_pl.paper_agent.actioner.et.config import ETConfig
from elba_pl.paper_agent.actioner.stream.config import DaggerConfig, StreamConfig
from elba_pl.storage.settings import Settings, setting


@dataclass(frozen=True)
class ActionerConfig(Settings):
    """The Actioner.

    Args:
        architecture: et is the paper's, cloned from the humans and shaped by `model`. stream
            follows a plan and listens to answers; `stream` shapes it and `dagger` trains it.
        next_object_weight: Weight of an object loss on motion steps too, whose label is the
            object used next. E.T. has none.
        val_max_steps: Step limit of the validation rollouts.
    """

    architecture: Literal["et", "stream"] = "et"
    model: ETConfig = field(default_factory=ETConfig)
    stream: StreamConfig = field(default_factory=StreamConfig)
    dagger: DaggerConfig = field(default_factory=DaggerConfig)
    schedule: Schedule = field(default_factory=Schedule)
    next_object_weight: float = setting(0.0, least=0)
    val_max_steps: int = setting(1000, least=1)
