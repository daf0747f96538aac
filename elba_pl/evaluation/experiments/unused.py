"""A cell is one evaluation of an experiment. Rows that cannot differ in their results share one."""

from collections.abc import Collection
from dataclasses import replace

from elba_pl.evaluation.config import AskingConfig, EvalConfig
from elba_pl.settings.presets import configure


def without_unused(config: EvalConfig, draws_plans: bool = False) -> EvalConfig:
    """Return the config with the settings that its run never reads at the preset's values.

    A run is known by its settings, so these would make it run again. A silent run, for example,
    ignores `--budget`.

    Args:
        config: A row's settings.
        draws_plans: Whether its agent uses a trained module that samples plans or goals.
    """
    if "agent" in config.plugins:  # it may read anything
        return config
    unused = _unread(config)
    if not (draws_plans or _depends_on_seed(config, unused)):
        unused.append("seed")
    preset = configure(EvalConfig, config.preset)
    usual = {name: getattr(preset, name) for name in unused}
    if config.agent == "elba" and not config.asks:
        usual["ask"] = "never"  # a budget of 0 is silent too
    return replace(config, **usual)


def _unread(config: EvalConfig) -> list[str]:
    if not config.asks:
        return list(AskingConfig.traits())
    if config.policy or config.confusion:
        return []
    return [
        name
        for name, traits in config.traits().items()
        if "timings" in traits and config.ask not in traits["timings"]
    ]


def _depends_on_seed(config: EvalConfig, unread: Collection[str]) -> bool:
    # The detector draws the point that it clicks, and a user's class may draw anything.
    if config.detector_file or any(name not in unread for name in config.plugins):
        return True
    return any(
        traits["draws"](getattr(config, name))
        for name, traits in config.traits().items()
        if "draws" in traits and name not in unread
    )
