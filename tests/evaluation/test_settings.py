"""A setting is declared once, and every list of settings follows from the declaration."""

from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from elba_pl.evaluation.experiments.unused import without_unused

from elba_pl.cli.parser import command_parser, parse_config
from elba_pl.evaluation.evaluate import keyed_settings
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import configure
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.settings import setting


@dataclass(frozen=True)
class WithNoise(EvalConfig):
    """An evaluation with one more setting.

    Args:
        noise: Share of wrong labels.
    """

    noise: float = setting(0.0, least=0, draws=lambda share: share > 0, commands=("chat",))


def test_a_new_setting_enters_a_runs_key_only_off_its_default():
    before = keyed_settings(EvalConfig())
    assert keyed_settings(WithNoise()) == before
    assert keyed_settings(WithNoise(noise=0.1)) == before | {"noise": 0.1}
    assert keyed_settings(WithNoise(batch_size=3, out=Path("elsewhere"))) == before


def test_a_new_setting_has_its_flag_its_help_and_its_range():
    def parse(*flags):
        parser = command_parser("chat", "")
        config, _ = parse_config(parser, WithNoise, flags, only=WithNoise.names_for("chat"))
        return config, " ".join(parser.format_help().split())

    config, help_text = parse("--noise", "0.5")
    assert config.noise == 0.5 and "Share of wrong labels." in help_text
    assert "noise" not in WithNoise.names_for("serve")
    with pytest.raises(ElbaError, match="--noise is -1.0. Give 0 or more"):
        parse("--noise=-1")


def test_a_new_setting_that_draws_keeps_the_seeds_apart():
    silent = configure(WithNoise, "cpu", ask="never", top_k=3, seed=7)
    assert without_unused(silent).seed == 0
    assert without_unused(replace(silent, noise=0.1)).seed == 7


def test_no_two_components_declare_one_setting():
    """One would silently override the other's default."""
    names = [name for cls in EvalConfig.__mro__ for name in vars(cls).get("__annotations__", ())]
    assert {name for name in names if names.count(name) > 1} == {"section"}
