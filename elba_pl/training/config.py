"""The settings of `elba train` that do not belong to one agent."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from elba_pl.settings.base import DataConfig, Preset
from elba_pl.settings.evaluation import AgentConfig
from elba_pl.storage.settings import setting


@dataclass(frozen=True)
class TrainConfig(DataConfig):
    """Training. An agent's subclass has a group of settings for each of its modules.

    Args:
        out: Folder of the weight bundle. Default: runs/<dataset>/<preset>.
        start: reference starts the module from the reference weights, if it has their shape, and
            copies from them the modules that the bundle lacks. fresh only copies those, and
            scratch does neither.
        curve_episodes: Validation episodes that the agent plays after each epoch of its
            Evaluator, for the SR curve; 0 for none.
    """

    section: ClassVar[str] = "train"
    module_names: ClassVar[tuple[str, ...]]
    portable: ClassVar[tuple[str, ...]]  # a bundle that lacks one of these uses the shipped one
    shipped: ClassVar[Preset]  # the preset of the agent's reference weights
    evaluation: ClassVar[type[AgentConfig]]
    recipes: ClassVar[str]  # the path of the `Recipes` that make its jobs, which import torch

    out: Path | None = None
    start: Literal["scratch", "fresh", "reference"] = "scratch"
    curve_episodes: int = setting(96, least=0)

    @property
    def modules(self) -> tuple[str, ...]:
        """The modules that `elba train all` trains."""
        return self.module_names

    def check_together(self, names: Collection[str]) -> None:
        """Refuse to train these modules if their settings do not go together."""
