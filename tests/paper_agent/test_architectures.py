"""The table of architectures agrees with the settings."""

from typing import get_args, get_type_hints

import pytest

from elba_pl.paper_agent.architectures import ACTIONERS, PLANNERS, entry_for
from elba_pl.paper_agent.module_configs import ActionerConfig, PlannerConfig
from elba_pl.storage.errors import ElbaError


def test_each_choice_has_an_entry_that_trains():
    def choices(kind):
        return set(get_args(get_type_hints(kind)["architecture"]))

    assert choices(ActionerConfig) == {name for name, entry in ACTIONERS.items() if entry.job}
    assert choices(PlannerConfig) == set(PLANNERS)


def test_weights_that_name_no_architecture_are_the_papers():
    assert entry_for(ACTIONERS, {"config": {}}) is ACTIONERS["et"]
    assert entry_for(PLANNERS, {"config": {}}) is PLANNERS["t5"]


def test_an_architecture_of_a_later_release_is_refused():
    with pytest.raises(ElbaError, match="'mamba'.*Upgrade"):
        entry_for(ACTIONERS, {"config": {"architecture": "mamba"}})
