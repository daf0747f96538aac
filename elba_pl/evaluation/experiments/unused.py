"""A cell is one evaluation of an experiment. Rows that cannot differ in their results share one."""

from dataclasses import replace

from elba_pl.evaluation.config import EvalConfig
from elba_pl.settings.presets import configure

_THRESHOLDS = ("action_threshold", "object_threshold", "gradient_threshold")
_ONLY_FOR_ASKING = """qa answerer budget ask_first track repeat gap wait keep choice fit_filter
colours plan_doubt tamper confusion policy generator interval top_k spacy_pipeline""".split()


def without_unused(config: EvalConfig) -> EvalConfig:
    """The settings that this run never reads, put back to the preset's values.

    A run is known by its settings, so these would make it run again.
    """
    if "agent" in config.plugins:  # it may read anything
        return config
    preset = configure(EvalConfig, config.preset)
    usual = {name: getattr(preset, name) for name in _unused(config)}
    if config.agent == "elba" and not config.asks:
        usual["ask"] = "never"  # a budget of 0 is silent too
    return replace(config, **usual)


def _unused(config: EvalConfig) -> list[str]:
    names = [] if _depends_on_seed(config) else ["seed"]
    if not config.asks:
        return [*names, "ask", *_ONLY_FOR_ASKING, *_THRESHOLDS]
    if config.policy or config.confusion:
        return names
    is_read = {
        "interval": config.ask in ("fixed", "random"),
        "action_threshold": config.ask == "entropy",
        "object_threshold": config.ask == "entropy",
        "gradient_threshold": config.ask == "gradient",
    }
    return names + [name for name, read in is_read.items() if not read]


def _depends_on_seed(config: EvalConfig) -> bool:
    # Unity does not repeat itself exactly, and a user's class may draw by chance: there, each seed
    # is a fresh try.
    if config.sim == "thor" or config.agent == "random" or config.detector_file:
        return True
    if not config.asks:
        return "planner" in config.plugins
    draws = config.top_k > 1 or "random" in (config.ask, config.choice)
    return draws or config.tamper is not None or bool(config.plugins)
