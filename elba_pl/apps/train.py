"""`elba train`: train modules, and leave a bundle that can be evaluated as it is."""

import logging
from collections.abc import Sequence

from elba_pl.apps.calibrate import calibrate
from elba_pl.apps.config import EvalConfig
from elba_pl.apps.models import Models
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle import Bundle
from elba_pl.training.config import MODULES, ModuleName, TrainConfig
from elba_pl.training.presets import configure
from elba_pl.training.recipes import Training
from elba_pl.training.reference import borrow, is_reference
from elba_pl.training.thresholds import read_calibration
from elba_pl.training.workspace import open_corpus, runs_folder

log = logging.getLogger(__name__)


def train(config: TrainConfig, names: Sequence[ModuleName]) -> Bundle:
    corpus = open_corpus(config)
    bundle = Bundle(config.out or runs_folder(corpus, config))
    if is_reference(bundle):
        raise ElbaError(f"{bundle.root}: these are the reference weights. Choose another --out.")
    training = Training(corpus, config, bundle)
    if config.start == "reference" and "actioner" not in names:
        borrow(bundle, "actioner")
    for name in names:
        training.train(name)
    if config.start == "reference":
        for name in MODULES:
            borrow(bundle, name)
        training.train_missing(["evaluator"])  # the reference one fits no other Actioner
    is_complete = bundle.has("actioner") and bundle.has("planner")
    is_stream = is_complete and bundle.setting("actioner", "architecture") == "stream"
    if is_stream and read_calibration(bundle) is None:
        settings = configure(EvalConfig, config.preset, weights=bundle.root)
        calibrate(settings, corpus, Models(corpus, settings))
    return bundle
