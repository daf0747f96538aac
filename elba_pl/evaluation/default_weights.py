"""Which weights a command uses when `--weights` names none."""

from dataclasses import replace

from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.config import EvalConfig
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import runs_folder
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.reference import SHIPPED, borrow_missing


def default_bundle(corpus: Corpus | None, config: DataConfig) -> Bundle:
    """Return the preset's shipped weights, or the folder that `elba train` writes by default.

    That folder serves a preset that ships no weights. It also serves `cpu-et` once it holds an
    Actioner, so that `elba train` and then `elba eval`, with that preset, evaluate the training.
    """
    shipped = SHIPPED.get(config.preset)
    if shipped and (corpus is None or config.preset == "cpu"):
        return shipped
    assert corpus is not None, f"{config.preset} ships no weights, so it needs games"
    own = Bundle(runs_folder(corpus, config))
    own.watch()
    return shipped if shipped and not own.has("actioner") else own


def with_own_bundle(corpus: Corpus, config: EvalConfig) -> EvalConfig:
    """Return settings whose bundle may be written to, by copying `cpu-et`'s shipped weights."""
    if config.weights or config.preset != "cpu-et":
        return config
    own = Bundle(runs_folder(corpus, config))
    borrow_missing(config.preset, own)
    return replace(config, weights=own.root)
