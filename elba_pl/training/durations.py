"""How long a training takes, so that a command can say so before it starts one unasked."""

from elba_pl.settings.base import Preset
from elba_pl.training.config import ModuleName, TrainConfig

# Of each preset's own schedule, on TEACh's games and one CPU core.
_MINUTES: dict[Preset, dict[ModuleName, int]] = {
    "cpu": {"actioner": 40, "planner": 6, "generator": 15, "evaluator": 5},
    "cpu-et": {"actioner": 40, "planner": 70, "generator": 15, "evaluator": 35},
}


def expected_duration(config: TrainConfig, name: ModuleName, is_synthetic: bool) -> str:
    """Return words that complete "It takes …", for the preset's own schedule."""
    if config.preset == "paper":
        return "days on a CPU, and has not been timed on a GPU"
    if config.preset not in _MINUTES:
        return "under a minute" if is_synthetic else "a few minutes"
    schedule = getattr(config, name).schedule
    share = schedule.sample_steps / max(1, schedule.steps) if is_synthetic else 1
    return f"about {max(2, round(_MINUTES[config.preset][name] * share))} minutes on one CPU core"
