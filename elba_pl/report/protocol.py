"""The priced protocol, which is the one to report, and how a run departs from it."""

from collections.abc import Mapping
from typing import Any

from elba_pl.teach.progress import MAX_API_FAILS, MAX_TRAJ_STEPS

_SPLITS = [f"divided_{use}_{rooms}" for use in ("val", "test") for rooms in ("seen", "unseen")]
# The values that it allows. A manifest leaves out most settings that are at their defaults.
_OF_ANY_RUN: dict[str, list[Any]] = {
    "price": [0.03],
    "benchmark": ["edh", "live"],
    "split": _SPLITS,
    "max_traj_steps": [MAX_TRAJ_STEPS],
    "max_api_fails": [MAX_API_FAILS],
    "limit": [None],
    "ids": [None],
}
_OF_ASKING: dict[str, list[Any]] = {
    "answerer": ["goal"],
    **{
        name: [None]
        for name in ("budget", "tamper", "questions", "wording", "wrong_answers", "unknown_answers")
    },
}
_FORBIDDEN_TRUTH = (
    "the goal",
    "whether its guess is right",
    "recorded future",
    "recorded sub-goals",
)


def departures(provenance: Mapping[str, Any]) -> list[str]:
    """Return each way in which a run differs from the protocol; nothing if it followed it."""
    settings, truths = provenance["settings"], provenance["ground_truth"]
    if settings.get("price") is None:
        return ["no --price"]
    may_ask = any("through answers" in truth for truth in truths)
    found = [
        f"--{name.replace('_', '-')}" + f" {value}" * isinstance(value, str | int | float)
        for name, allowed in (_OF_ANY_RUN | (_OF_ASKING if may_ask else {})).items()
        if (value := settings.get(name)) not in allowed
    ]
    found += ["synthetic games"] * (provenance["data_kind"] == "synthetic")
    return found + [f"given {truth}" for truth in truths if truth in _FORBIDDEN_TRUTH]
