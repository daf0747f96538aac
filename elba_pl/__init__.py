"""Embodied Learning-By-Asking on TEACh. See docs/extending.md and docs/training.md."""

# ruff: noqa: F403, F405  (`__getattr__` imports the names; the star shows them to type checkers)

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elba_pl.api import *

__version__ = "0.1.0"
__all__ = [
    "Action",
    "Answer",
    "AskContext",
    "ElbaError",
    "Inquiry",
    "Move",
    "Question",
    "Result",
    "SceneAnswerer",
    "SilentAgent",
    "TextAgent",
    "build",
    "evaluate",
    "save",
]
# Public too, but their base classes import torch, which `from elba_pl import *` must not.
_LIGHTNING = {
    "ELBAInferenceModule": "elba_pl.evaluation.inference",
    "EpisodeDataModule": "elba_pl.evaluation.episodes",
}


def __getattr__(name: str) -> Any:
    """Late, so that importing the package or a part of it costs nothing."""
    if name not in __all__ and name not in _LIGHTNING:
        raise AttributeError(f"module 'elba_pl' has no attribute {name!r}")
    return getattr(import_module(_LIGHTNING.get(name, "elba_pl.api")), name)


def __dir__() -> list[str]:
    return [*__all__, *_LIGHTNING, "__version__"]
