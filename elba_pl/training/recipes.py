"""Training modules into a bundle: what each needs first, and what may be resumed."""

import logging
import shutil
import time
from collections.abc import Iterable

from filelock import FileLock
from msgspec import structs

from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.module import as_config
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import differing_keys
from elba_pl.training.bundle import Bundle, Recipe
from elba_pl.training.config import ModuleName, TrainConfig
from elba_pl.training.fit import fit
from elba_pl.training.jobs import ROUNDS_FOLDER, Jobs
from elba_pl.training.reference import REFERENCE, give_back, is_borrowed, warm_start

log = logging.getLogger(__name__)


class Training:
    """Trains modules into one bundle."""

    def __init__(self, corpus: Corpus, config: TrainConfig, bundle: Bundle) -> None:
        self.corpus = corpus
        self.config = config
        self.bundle = bundle

    def train_missing(self, names: Iterable[ModuleName]) -> None:
        for name in names:
            if not self.bundle.has(name):
                self.train(name)

    def train(self, name: ModuleName) -> None:
        """Start, resume or, if it is finished, leave a module. Other settings are refused."""
        if self.bundle.is_imported(name):
            log.info("%s was imported, and is left as it is.", self.bundle.root / name)
            return
        needs: list[ModuleName] = ["actioner"] if name == "evaluator" else []
        self.train_missing(needs)
        self.bundle.root.mkdir(parents=True, exist_ok=True)
        with FileLock(self.bundle.root / f".{name}.lock"):  # a second command waits for the first
            if is_borrowed(self.bundle, name):
                give_back(self.bundle, name)
            self._train(name, needs)

    def _train(self, name: ModuleName, needs: list[ModuleName]) -> None:
        started = time.monotonic()
        job = Jobs(self.corpus, self.config, self.bundle).of(name)
        depends_on: dict[str, str] = {other: self.bundle.weights_hash(other) for other in needs}
        is_warm = self.config.start == "reference" and warm_start(name, job.module, depends_on)
        recipe = Recipe(
            dict(job.module.hparams),
            self.corpus.kind,
            self.corpus.data_hash,
            job.frames,
            depends_on,
            TWIN_VERSION,
            REFERENCE.weights_hash(name) if is_warm else None,
        )
        folder = self.bundle.root / name
        if self.bundle.has_started(name) and (keys := differing_keys(self._stored(name), recipe)):
            raise ElbaError(
                f"{folder}: it holds a training that differs in {', '.join(keys)}. Choose another "
                "--out, or move that folder away."
            )
        if name == "actioner" and self.bundle.has_started(name):
            self.bundle.warn_of_other_frames(job.frames)
        if self.bundle.has(name):
            log.info("%s is trained already.", folder)
            return
        start = "from the reference weights" if is_warm else "from scratch"
        log.info("Training the %s on %s games, %s, into %s", name, self.corpus.kind, start, folder)
        fit(self.bundle, name, job.module, job.data, recipe, job.callbacks)
        shutil.rmtree(
            folder / ROUNDS_FOLDER, ignore_errors=True
        )  # gigabytes, needed only to resume
        log.info("Trained the %s in %.1f minutes.", name, (time.monotonic() - started) / 60)

    def _stored(self, name: ModuleName) -> Recipe:
        """The folder's recipe, with defaults for the settings that are newer than it.

        A newer twin does not make it another training.
        """
        recipe = structs.replace(self.bundle.recipe(name), twin_version=TWIN_VERSION)
        kind = type(getattr(self.config, name))
        recipe.arguments["config"] = as_config(recipe.arguments["config"], kind)
        return recipe
