"""The table of architectures, by the names that settings and bundles use."""

from collections.abc import Mapping
from typing import Any, TypeVar

from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.training.architectures.base import ActionerArchitecture, PlannerArchitecture
from elba_pl.training.architectures.et import ETArchitecture
from elba_pl.training.architectures.progress import ProgressArchitecture
from elba_pl.training.architectures.stream import StreamArchitecture
from elba_pl.training.architectures.t5 import T5Architecture
from elba_pl.training.bundle.bundle import Bundle

Entry = TypeVar("Entry")

ACTIONERS: dict[str, ActionerArchitecture[Any]] = {
    "et": ETArchitecture(),
    "stream": StreamArchitecture(),
}
PLANNERS: dict[str, PlannerArchitecture[Any]] = {
    "t5": T5Architecture(),
    "progress": ProgressArchitecture(),
}


def actioner_in(bundle: Bundle) -> ActionerArchitecture[Any]:
    """Return the architecture of a bundle's trained Actioner."""
    return _entry(ACTIONERS, bundle, "actioner", ActionerConfig.architecture)


def planner_in(bundle: Bundle) -> PlannerArchitecture[Any]:
    """Return the architecture of a bundle's trained Planner."""
    return _entry(PLANNERS, bundle, "planner", PlannerConfig.architecture)


def _entry(table: Mapping[str, Entry], bundle: Bundle, name: str, default: str) -> Entry:
    """Weights that are older than the setting have its default."""
    key = str(bundle.setting(name, "architecture") or default)
    if key not in table:
        raise ElbaError(
            f"{bundle.root / name}: its architecture is {key!r}, and this release has "
            f"{' and '.join(table)}. Upgrade elba_pl."
        )
    return table[key]
