"""Which games a command works on, and where its runs go."""

import logging
from pathlib import Path

from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.synthetic.sample import sample_folder
from elba_pl.settings.base import DataConfig

log = logging.getLogger(__name__)

RUNS = Path("runs")


def open_corpus(config: DataConfig) -> Corpus:
    if config.data is not None:
        return Corpus(config.data)
    log.info("No --data: using the synthetic sample. Its scores say nothing about TEACh.")
    return Corpus(sample_folder(config.sample_games))


def runs_folder(corpus: Corpus, config: DataConfig) -> Path:
    """Named by content, so that weights trained on other games are never picked up."""
    return RUNS / f"{corpus.kind.lower()}-{corpus.data_hash[:8]}" / config.preset
