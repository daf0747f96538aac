"""The Actioner's settings."""

from dataclasses import dataclass, field
from typing import Literal

from elba_pl.learning.config import Schedule
from elba_pl.paper_agent.actioner.et.config import ETConfig
from elba_pl.paper_agent.actioner.listening.config import DaggerConfig, ListeningConfig
from elba_pl.storage.settings import Need, Settings, setting

_ET = (Need(lambda c: c.architecture == "et", "--actioner.architecture et"),)
_LISTENING = (Need(lambda c: c.architecture == "listening", "--actioner.architecture listening"),)


@dataclass(frozen=True)
class ActionerConfig(Settings):
    """The Actioner.

    Args:
        architecture: et is the paper's, cloned from the humans and shaped by `model`. listening
            hears answers as it goes; `listening` shapes it and `dagger` trains it.
        next_object_weight: Weight of an object loss on motion steps too, whose label is the
            object used next. The paper's E.T. has none.
        val_max_steps: Step limit of the validation rollouts.
    """

    architecture: Literal["et", "listening"] = "et"
    model: ETConfig = setting(ETConfig(), needs=_ET)
    listening: ListeningConfig = setting(ListeningConfig(), needs=_LISTENING)
    dagger: DaggerConfig = setting(DaggerConfig(), needs=_LISTENING)
    schedule: Schedule = field(default_factory=Schedule)
    next_object_weight: float = setting(0.0, least=0, needs=_ET)
    val_max_steps: int = setting(1000, least=1)
