"""How long a training takes, so that a command can say so before it starts one unasked."""

from elba_pl.settings.base import Preset
from elba_pl.settings.presets import configure
from elba_pl.training.config import ModuleName, TrainConfig

# Of each preset's own schedule, on TEACh's games and one CPU core.
_MINUTES: dict[Preset, dict[ModuleName, int]] = {
    "cpu": {
        "actioner": 40,
        "planner": 6,
        "generator": 15,
        "evaluator": 5,
        "belief": 3,
        "reader": 10,
        "goal_evaluator": 4,
    },
    "cpu-et": {"actioner": 40, "planner": 70, "generator": 15, "evaluator": 30},
}


def expected_duration(config: TrainConfig, name: ModuleName, is_synthetic: bool) -> str:
    """Return words that complete "It takes …", from the preset's time for each step."""
    if config.preset == "paper":
        return "days on a CPU, and has not been timed on a GPU"
    if name not in _MINUTES.get(config.preset, {}):
        return "under a minute" if is_synthetic else "a few minutes"
    schedule = getattr(config, name).schedule
    usual = getattr(configure(TrainConfig, config.preset), name).schedule
    share = (schedule.sample_steps if is_synthetic else schedule.steps) / usual.steps
    return f"about {max(2, round(_MINUTES[config.preset][name] * share))} minutes on one CPU core"
