"""The settings of perception."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.storage.settings import SHARE, Settings, setting


@dataclass(frozen=True)
class PerceptionConfig(Settings):
    """What an agent that perceives masks, depth and states is shown.

    Args:
        perception: true is the simulator's own. noisy drops objects, mislabels them and blurs
            depth, afresh at each step.
        drop_rate: Under noisy perception, the chance that an object of middling size is missed.
        mislabel_rate: Under noisy perception, the chance that an object is taken for a look-alike.
        depth_error: Under noisy perception, the standard deviation of depth, as a share of it.
    """

    perception: Literal["true", "noisy"] = setting("true", draws=lambda kind: kind == "noisy")
    drop_rate: float = setting(0.1, **SHARE)
    mislabel_rate: float = setting(0.03, **SHARE)
    depth_error: float = setting(0.02, **SHARE)
