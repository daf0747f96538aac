"""The bundle of a row that trains modules of its own: the rest are copies of the experiment's."""

from pathlib import Path
from typing import Any

from filelock import FileLock

from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.models import Models
from elba_pl.evaluation.train import train
from elba_pl.learning import ranks
from elba_pl.settings.base import DataConfig
from elba_pl.settings.presets import configure
from elba_pl.settings.workspace import runs_folder
from elba_pl.storage.hashing import hash_value
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.reference import copy_missing
from elba_pl.training.config import ALL_MODULES, TrainConfig
from elba_pl.training.recipes import Training


def variant_bundle(
    changes: dict[str, Any], config: EvalConfig, corpus: Corpus, base: Models
) -> Path:
    """Train, resume or find it. It is named by what it is made from, so experiments share it."""
    # The Evaluator reads the Actioner's hidden state, so it fits no other Actioner.
    trained = [
        m for m in ALL_MODULES if m in changes or (m == "evaluator" and "actioner" in changes)
    ]
    copied = [m for m in ALL_MODULES if m not in trained and base.has(m)]
    changes = {"start": "scratch", **changes}
    name = hash_value(changes, base.require(copied), config.precision)[:8]
    bundle = Bundle(runs_folder(corpus, config) / "variants" / name)

    def copy() -> None:
        bundle.root.mkdir(parents=True, exist_ok=True)
        with FileLock(bundle.root / ".copy.lock"):  # two experiments may share the variant
            copy_missing(base.bundle, bundle, copied)

    ranks.share(copy)
    settings: dict[str, Any] = DataConfig.values_in(config) | changes | {"out": bundle.root}
    recipe = configure(TrainConfig, **settings)
    Training(corpus, recipe, bundle).announce(name for name in trained if not bundle.has(name))
    return train(recipe, trained).root
