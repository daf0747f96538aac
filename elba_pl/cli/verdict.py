"""Whether an evaluation's figures can be taken at face value, as its exit status."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

log = logging.getLogger(__name__)

_LISTED = 10


def exit_status(results: Iterable[Mapping[str, Any]]) -> int:
    """Of the runs with these `metrics.json`. What is wrong with them is logged."""
    return int(any([_is_unsound(metrics) for metrics in results]))  # noqa: C419  (all are logged)


def _is_unsound(metrics: Mapping[str, Any]) -> bool:
    if broken := metrics.get("broken"):
        log.error(
            "elba: the machinery broke %d episodes, which count as failures. metrics.json lists "
            "them under `broken`, and the same command runs them again.",
            len(broken),
        )
        for name, cause in list(broken.items())[:_LISTED]:
            log.error("  %s: %s", name, cause)
    episodes = metrics["traj_stats"].values()
    if faults := [each for each in episodes if each["ended_by"] == "error"]:
        name, cause = faults[0]["instance_id"], faults[0]["error_message"]
        log.warning("The agent broke down in %d episodes, such as %s: %s", len(faults), name, cause)
    never_acted = bool(faults) and not any(each["pred_actions"] for each in episodes)
    if never_acted:
        log.error("elba: the agent never took an action. Mend it, and evaluate it again.")
    return bool(broken) or never_acted
