"""The settings of `--sim thor`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from elba_pl.storage.settings import Settings, setting

TEACH_COMMIT = "fdc047690ee0ab7a91ede50d286bd387d379713a"


@dataclass(frozen=True)
class ThorConfig(Settings):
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
    simulators: int = setting(4, least=1, below=1_000_000)
    start_timeout: float = setting(300.0, above=0, below=1_000_000)
    call_timeout: float = setting(100.0, above=0, below=1_000_000)
    attempts: int = setting(5, least=1, below=1_000_000)
