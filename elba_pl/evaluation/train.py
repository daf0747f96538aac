"""`elba train`: train modules, and leave a bundle that can be evaluated as it is."""

import logging
from collections.abc import Sequence
from functools import partial

from lightning import Callback

from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.asking_curves import AskingCurves
from elba_pl.evaluation.calibrate import calibrate
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.models import Models
from elba_pl.learning import ranks
from elba_pl.settings.presets import configure
from elba_pl.settings.workspace import open_corpus, runs_folder
from elba_pl.storage.errors import ElbaError
from elba_pl.training.architectures.table import actioner_in
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.folders import has_set_aside, if_free, set_aside_evaluator
from elba_pl.training.bundle.reference import borrow_missing, is_reference
from elba_pl.training.bundle.thresholds import read_calibration
from elba_pl.training.config import ModuleName, TrainConfig
from elba_pl.training.recipes import Training

log = logging.getLogger(__name__)


def train(config: TrainConfig, names: Sequence[ModuleName]) -> Bundle:
    corpus = open_corpus(config)
    bundle = Bundle(config.out or runs_folder(corpus, config))
    if is_reference(bundle):
        raise ElbaError(f"{bundle.root}: these are the reference weights. Choose another --out.")
    training = Training(corpus, config, bundle, partial(agent_curves, config, corpus, bundle))
    training.check_batches(names)  # not only after hours on the first
    borrows = config.start == "reference"
    if borrows and "actioner" not in names:
        ranks.share(lambda: borrow_missing(config.preset, bundle, ["actioner"]))
    if borrows:  # the Evaluator's curves need them
        others = [name for name in ("planner", "generator") if name not in names]
        others += ["belief"] * ("goal_evaluator" in names)
        ranks.share(lambda: borrow_missing(config.preset, bundle, others))
    for name in names:
        training.train(name)
    if borrows or "actioner" in names:
        ranks.share(lambda: if_free(bundle, "evaluator", lambda: set_aside_evaluator(bundle)))
    if borrows:
        ranks.share(lambda: borrow_missing(config.preset, bundle, config.modules))
    if borrows or ("actioner" in names and ranks.share(lambda: has_set_aside(bundle))):
        training.train_missing(["evaluator"])  # one fits no Actioner but its own
    ranks.share(lambda: _calibrate(config, corpus, bundle))
    return bundle


def agent_curves(
    config: TrainConfig, corpus: Corpus, bundle: Bundle, name: ModuleName
) -> list[Callback]:
    """Return the callbacks that need a whole agent, which only this layer can build."""
    if name == "goal_evaluator" and config.curve_episodes:
        if all(map(bundle.has, ("actioner", "belief"))) and actioner_in(bundle).sees_masks:
            return [AskingCurves(corpus, config, bundle, name)]
        log.info("No SR or Rouge-L curve: %s lacks our Actioner or a belief.", bundle.root)
    if name != "evaluator" or not config.curve_episodes:
        return []
    curves = AskingCurves(corpus, config, bundle)
    if missing := curves.missing_modules():
        log.info("No SR or Rouge-L curve: %s has no %s yet.", bundle.root, " or ".join(missing))
        return []
    if bundle.recipe("actioner").frames != "twin":
        log.info("No SR or Rouge-L curve: the Actioner was not trained on the twin's frames.")
        return []
    ranks.share(lambda: _calibrate(config, corpus, bundle))
    return [curves]


def _calibrate(config: TrainConfig, corpus: Corpus, bundle: Bundle) -> None:
    is_complete = bundle.has("actioner") and bundle.has("planner")
    needs_thresholds = is_complete and actioner_in(bundle).thresholds is None
    if needs_thresholds and read_calibration(bundle) is None:
        settings = configure(EvalConfig, config.preset, weights=bundle.root)
        calibrate(settings, corpus, Models(corpus, settings))
