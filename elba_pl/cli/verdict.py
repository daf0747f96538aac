"""Whether an evaluation's figures can be taken at face value, as its exit status."""

import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)

_LISTED = 10


def exit_status(results: Mapping[Path, Mapping[str, Any]]) -> int:
    """Of these run folders, each with its `metrics.json`. What is wrong with them is logged."""
    ranks = sys.modules.get("elba_pl.learning.ranks")  # a run that is only shown has joined none
    if ranks and not ranks.is_first():  # Lightning would take it for a crash, and kill the first
        return 0
    return max(int(_is_unsound(folder, metrics)) for folder, metrics in results.items())


def _is_unsound(folder: Path, metrics: Mapping[str, Any]) -> bool:
    from elba_pl.contracts.records import never_acted

    if broken := metrics.get("broken"):
        log.error(
            "elba: %s: the machinery broke %d episodes, which count as failures. metrics.json "
            "lists them under `broken`, and the same command runs them again.",
            folder,
            len(broken),
        )
        for name, cause in list(broken.items())[:_LISTED]:
            log.error("  %s: %s", name, cause)
    episodes = metrics["traj_stats"].values()
    if faults := [each for each in episodes if each["ended_by"] == "error"]:
        name, cause = faults[0]["instance_id"], faults[0]["error_message"]
        log.warning("The agent broke down in %d episodes, such as %s: %s", len(faults), name, cause)
    took_no_action = all(never_acted(each["ended_by"], each["traj_len"]) for each in episodes)
    if took_no_action:
        log.error("elba: the agent never took an action. Mend it, and evaluate it again.")
    return bool(broken) or took_no_action
