"""The three tiny agents that the tests train, and the bundles that earlier releases stored."""

import json
import tarfile

from paths import TESTS

from elba_pl.agents import train_config
from elba_pl.paper_agent.config import PaperTrainConfig
from elba_pl.settings.presets import merged

LITERAL = {
    "actioner": {"architecture": "et"},
    "planner": {"architecture": "t5"},
    "evaluator": {"objective": "pairs"},
}
# By the name of the fixture that holds the trained bundle.
RECIPES = {
    "weights": {"preset": "tiny"},
    "literal_weights": {"preset": "tiny", **LITERAL},
    "goal_weights": {"preset": "tiny-stream"},
}
PAPERS = ["weights", "literal_weights"]
PAPERS_MODULES = PaperTrainConfig.module_names


def training(recipe, **changes):
    return train_config(merged(RECIPES[recipe], changes))


def flags_of(recipe):
    """Return the flags of `elba train` for a recipe."""
    return ["--config", json.dumps(RECIPES[recipe])]


def unpack(name, folder):
    with tarfile.open(TESTS / "formats" / name) as archive:
        archive.extractall(folder, filter="data")
    return folder
