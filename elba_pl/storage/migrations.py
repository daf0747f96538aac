"""What earlier releases stored, in today's form. No other code knows an older one."""

from typing import Any

# Runs once recorded these whichever agent they had, though the goal agent read none of them.
_PAPERS_SETTINGS = """plan_samples qa ask_first track repeat gap wait keep fit_filter plan_doubt
generator top_k spacy_pipeline action_threshold object_threshold gradient_threshold""".split()
_GOAL_THRESHOLDS = {"entropy": 0.1, "gradient": 0.05}  # by `ask`; as defaults they went unrecorded


def migrate_run(stored: dict[str, Any]) -> dict[str, Any]:
    """Return a run's manifest or provenance in today's form. The argument is left as it is."""
    if "agent_kind" in stored:
        return stored
    settings = dict(stored["settings"])
    follows_goals = settings.pop("follow", None) == "goals"
    kind = None if settings.get("agent") != "elba" else "goal" if follows_goals else "paper"
    if kind == "goal":
        settings = {name: settings[name] for name in settings if name not in _PAPERS_SETTINGS}
        if (ask := settings["ask"]) in _GOAL_THRESHOLDS:
            settings.setdefault(f"goal_{ask}", _GOAL_THRESHOLDS[ask])
    run: dict[str, Any] = stored | {"agent_kind": kind, "settings": settings}
    if "versions" in run:  # a provenance, which in the first release did not name its Actioner
        run.setdefault("actioner", "not recorded" if "actioner" in run["weights"] else None)
    return run
