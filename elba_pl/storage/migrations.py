"""What earlier releases stored, in today's form. No other code knows an older one."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.storage.errors import ElbaError

# Runs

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


# Settings

PRESETS_VERSION = 2  # of a module's recipe. Raise it when a preset trains a module in another way

# Settings that are gone, each with the value at which a file that has it loses nothing.
_RETIRED = {
    "search": "map",
    "blind": False,
    "repeat_penalty": 2.0,
    "door_urge": 4.0,
    "text_precision": "fp32",
}
RETIRED_MODULES = ("goal_evaluator",)  # a bundle may hold one, and nothing reads it
# Off these values, a setting once chose the agent that followed plans, whose heir is the paper's.
_OF_THE_GOAL_AGENT = {"qa": "oracle", "ask_first": True, "track": True, "repeat": False}
_OF_THE_GOAL_AGENT |= {"keep": "all", "top_k": 1, "generator": None, "action_threshold": None}
_OF_THE_GOAL_AGENT |= {"object_threshold": None, "gradient_threshold": None}
_HEIRS = {"cpu": "cpu-et", "tiny-stream": "tiny"}
_PAPERS_MODULES = ("actioner", "planner", "generator", "evaluator")


def is_dump(settings: Mapping[str, Any]) -> bool:
    """Return whether an older `--print_config` wrote these, with both agents' settings in them."""
    actioner = settings.get("actioner")
    return "door_urge" in settings or (isinstance(actioner, Mapping) and "stream" in actioner)


def migrated_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings of a config, an experiment's row or a checkpoint in today's form."""
    values = {name: value for name, value in settings.items() if name not in RETIRED_MODULES}
    for name, usual in _RETIRED.items():
        if (value := values.pop(name, usual)) != usual:
            raise ElbaError(f"{name}: {value} is of an agent that is gone. See CHANGELOG.md.")
    follows = values.pop("follow", None)
    if "door_urge" in settings and follows is None and values.get("preset") in _HEIRS:
        differs = any(
            values.get(name, usual) != usual for name, usual in _OF_THE_GOAL_AGENT.items()
        )
        follows = "plans" if differs else None
    if follows == "plans":
        preset = values.get("preset", "cpu")
        values["preset"] = _HEIRS.get(preset, preset)
    if "actioner" in values and is_dump(settings):
        values["actioner"] = {k: v for k, v in values["actioner"].items() if k != "stream"}
        if values["actioner"].get("architecture") == "stream":  # which is no longer trained
            del values["actioner"]
    return values


def preset_of_older_module(name: str, preset: str) -> str:
    """Return today's preset for a module that was built under one that trained both agents."""
    return _HEIRS.get(preset, preset) if name in _PAPERS_MODULES else preset


def actioner_in(bundle: Path) -> str | None:
    """Return the architecture of a bundle's Actioner, if any. Damage is reported on loading."""
    try:
        recipe = json.loads((bundle / "actioner" / "config.json").read_bytes())
        return str(recipe["arguments"]["config"].get("architecture", "et"))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def preset_for_older_bundle(bundle: Path, preset: str, is_given: bool) -> str:
    """Return the preset that means for an older bundle what `preset` once did.

    Without a belief, a stream Actioner played under the goal agent's presets. An E.T. played
    without a preset, whatever else its bundle held.
    """
    if (actioner := actioner_in(bundle)) is None:
        return preset
    has_goals = (bundle / "belief" / "config.json").exists()
    is_papers = not has_goals if actioner == "stream" else not is_given
    return _HEIRS.get(preset, preset) if is_papers else preset


def can_be_trained(name: str, bundle: Path) -> bool:
    """Return whether a module can still be trained for the Actioner of a bundle."""
    return name != "evaluator" or actioner_in(bundle) != "stream"


def settings_as_begun(name: str, recipe: Any, config: Any) -> dict[str, Any]:
    """Return the settings with which a training of an older preset goes on."""
    stored = recipe.arguments["config"]
    if stored.get("architecture") == "stream":
        raise ElbaError(
            "That folder holds a stream Actioner, which still plays but is no longer trained. "
            "Choose another --out. elba_pl.save makes a bundle of its last.ckpt."
        )
    changes = {name: msgspec.convert(stored, type(getattr(config, name)))}
    return changes | ({"with_synthetic": recipe.with_synthetic} if name in _PAPERS_MODULES else {})
