"""Embodied Learning-By-Asking on TEACh. docs/extending.md shows the Python API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elba_pl.api import (
        Action,
        Answer,
        ElbaError,
        Inquiry,
        Move,
        Question,
        Result,
        SceneAnswerer,
        SilentAgent,
        evaluate,
    )

__version__ = "0.1.0"
__all__ = [
    "Action",
    "Answer",
    "ElbaError",
    "Inquiry",
    "Move",
    "Question",
    "Result",
    "SceneAnswerer",
    "SilentAgent",
    "evaluate",
]


def __getattr__(name: str) -> Any:
    """Late, so that importing the package or a part of it costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'elba_pl' has no attribute {name!r}")
    return getattr(import_module("elba_pl.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
