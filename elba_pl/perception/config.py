"""The settings of perception."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.storage.settings import Need, Settings, setting

_NOISY = Need(lambda config: config.perception == "noisy", "--perception noisy")


@dataclass(frozen=True)
class PerceptionConfig(Settings):
    """What an agent that perceives masks, depth and states is shown.

    Args:
        perception: true is the simulator's own. noisy drops objects, mislabels them and blurs
            depth, afresh at each step.
        drop_rate: Under noisy perception, the chance that an object of middling size is missed.
        mislabel_rate: Under noisy perception, the chance that an object is taken for a look-alike.
        depth_error: Under noisy perception, the standard deviation of depth, as a share of it.
        search_steps: Steps after which such an agent gives a search up.
    """

    perception: Literal["true", "noisy"] = "true"
    drop_rate: float = setting(0.1, least=0, most=1, needs=(_NOISY,))
    mislabel_rate: float = setting(0.03, least=0, most=1, needs=(_NOISY,))
    depth_error: float = setting(0.02, least=0, most=1, needs=(_NOISY,))
    search_steps: int = setting(300, least=1, commands=("chat",))
