"""The table of architectures agrees with the settings and the presets."""

from dataclasses import fields
from typing import get_args, get_type_hints

import pytest

from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.settings.presets import configure
from elba_pl.storage.errors import ElbaError
from elba_pl.training.architectures.presets import preset_for, preset_of
from elba_pl.training.architectures.table import ACTIONERS, PLANNERS, actioner_in
from elba_pl.training.bundle.bundle import Bundle, Recipe
from elba_pl.training.config import TrainConfig


def bundle_with(config, folder):
    Bundle(folder).save_recipe("actioner", Recipe({"config": config}, "", "", "twin", {}))
    (folder / "actioner" / "model.safetensors").touch()
    return Bundle(folder)


@pytest.mark.parametrize(
    ("table", "kind"), [(ACTIONERS, ActionerConfig), (PLANNERS, PlannerConfig)]
)
def test_each_choice_has_an_entry_that_names_real_settings(table, kind):
    assert set(table) == set(get_args(get_type_hints(kind)["architecture"]))
    for entry in table.values():
        assert set(entry.unread) < {field.name for field in fields(kind)}


@pytest.mark.parametrize("name", ACTIONERS)
def test_each_actioner_has_a_preset_that_trains_its_evaluator(name):
    config = configure(TrainConfig, preset_for(name))
    assert config.actioner.architecture == name
    assert config.evaluator.objective == ACTIONERS[name].evaluator_objective


def test_weights_that_name_no_architecture_are_an_et(tmp_path):
    assert actioner_in(bundle_with({}, tmp_path)) is ACTIONERS["et"]
    assert preset_of(tmp_path) == "cpu-et"


def test_an_architecture_of_a_later_release_is_refused(tmp_path):
    with pytest.raises(ElbaError, match="'mamba'.*Upgrade"):
        actioner_in(bundle_with({"architecture": "mamba"}, tmp_path))
