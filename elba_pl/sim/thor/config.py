"""The settings of `--sim thor`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from elba_pl.storage.errors import ElbaError

TEACH_COMMIT = "fdc047690ee0ab7a91ede50d286bd387d379713a"


@dataclass(frozen=True)
class ThorConfig:
    """AI2-THOR.

    Args:
        commit: The Unity build. Scores from any but TEACh's are marked as not comparable.
        platform: Linux64 draws on an X server; CloudRendering uses Vulkan, and needs ai2thor 5.
        executable: A Unity build's program, in place of the one that `elba fetch unity` installs.
        displays: X displays that the simulators take in turn, such as ":0,:1". Default:
            $ELBA_DISPLAYS, else $DISPLAY.
        simulators: How many run at once, each in its own process.
        start_timeout: Seconds for Unity to start, and again to load its scene.
        call_timeout: Seconds for each later call.
        attempts: How often an episode is tried in all, each time in a new simulator.
    """

    commit: str = TEACH_COMMIT
    platform: Literal["Linux64", "CloudRendering"] = "Linux64"
    executable: Path | None = None
    displays: str | None = None
    simulators: int = 4
    start_timeout: float = 300.0
    call_timeout: float = 100.0
    attempts: int = 5

    def __post_init__(self) -> None:
        for name in ("simulators", "start_timeout", "call_timeout", "attempts"):
            if not 0 < (value := getattr(self, name)) < 1e6:
                raise ElbaError(f"--thor.{name} is {value}. Give more than 0, and under a million.")
