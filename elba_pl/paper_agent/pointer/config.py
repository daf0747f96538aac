"""The learned pointer's settings."""

from dataclasses import dataclass, field

from elba_pl.learning.config import Schedule
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.settings import LARGEST_SIZE, Settings, setting


@dataclass(frozen=True)
class PointerConfig(Settings):
    """The learned pointer.

    Args:
        frame_size: Side of the frames that it is shown, in pixels; a multiple of 16.
        channels: Channels at half that size. Each further halving has as many more.
    """

    frame_size: int = setting(96, least=16, most=4096)
    channels: int = setting(24, least=1, most=LARGEST_SIZE)
    schedule: Schedule = field(default_factory=Schedule)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.frame_size % 16:
            raise ElbaError("Set pointer.frame_size to a multiple of 16.")
