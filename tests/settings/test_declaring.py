"""A setting is declared once, and every list of settings follows from the declaration."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from elba_pl import agents
from elba_pl.agents import EVAL_CONFIGS
from elba_pl.cli.parser import CommandLine
from elba_pl.evaluation.evaluate import keyed_settings
from elba_pl.goal_agent.config import GoalConfig, GoalTrainConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.settings import Need, setting


@dataclass(frozen=True)
class WithNoise(GoalConfig):
    """An evaluation with one more setting.

    Args:
        noise: Share of wrong labels.
    """

    noise: float = setting(
        0.0, least=0, needs=(Need(lambda c: c.sim == "twin", "--sim twin"),), commands=("chat",)
    )


def test_a_new_setting_enters_a_runs_key_only_off_its_default():
    before = keyed_settings(GoalConfig())
    assert keyed_settings(WithNoise()) == before
    assert keyed_settings(WithNoise(noise=0.1)) == before | {"noise": 0.1}
    assert keyed_settings(WithNoise(batch_size=3, out=Path("elsewhere"))) == before


@pytest.mark.slow
def test_a_new_setting_has_its_flag_its_help_its_range_and_its_need(monkeypatch):
    monkeypatch.setattr(GoalTrainConfig, "evaluation", WithNoise)
    monkeypatch.setattr(agents, "EVAL_CONFIGS", (WithNoise, *EVAL_CONFIGS[1:]))

    def parse(*flags, command="chat"):
        line = CommandLine(command, "", flags)
        return line.read_evaluation(), " ".join(line.parser.format_help().split())

    config, help_text = parse("--noise", "0.5")
    assert config.noise == 0.5 and "Share of wrong labels." in help_text
    assert "--noise" not in parse(command="serve")[1]
    with pytest.raises(ElbaError, match="--noise is -1.0. Give 0 or more"):
        parse("--noise=-1")
    with pytest.raises(ElbaError, match="--noise is read only with --sim twin"):
        parse("--noise=1", "--sim=thor", command=None)


@pytest.mark.parametrize("kind", EVAL_CONFIGS)
def test_no_two_components_declare_one_setting(kind):
    """One would silently override the other's default."""
    names = [name for cls in kind.__mro__ for name in vars(cls).get("__annotations__", ())]
    assert [name for name in kind.traits() if names.count(name) > 1] == []
