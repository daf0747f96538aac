"""Training modules into a bundle: what each needs first, and what may be resumed."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from lightning import Callback
from msgspec import structs

from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.module import as_config
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import differing_keys
from elba_pl.training.architectures.base import Sources
from elba_pl.training.bundle.bundle import Bundle, Recipe
from elba_pl.training.bundle.folders import (
    ROUNDS_FOLDER,
    holding,
    refuse_strays,
    set_aside_evaluator,
    tidy,
)
from elba_pl.training.bundle.reference import give_back, is_borrowed, reference_for
from elba_pl.training.config import ModuleName, TrainConfig
from elba_pl.training.durations import expected_duration
from elba_pl.training.fit import fit
from elba_pl.training.jobs import NEEDS, build
from elba_pl.training.migration import as_begun
from elba_pl.training.origin import origin_of

log = logging.getLogger(__name__)


class Training:
    """Trains modules into one bundle. All ranks call it alike; the first decides and writes."""

    def __init__(
        self,
        corpus: Corpus,
        config: TrainConfig,
        bundle: Bundle,
        callbacks: Callable[[ModuleName], Sequence[Callback]] = lambda name: (),
    ) -> None:
        """`callbacks` gives further ones for a module, when its training is about to start."""
        self._callbacks = callbacks
        self.corpus = corpus
        self.config = config
        self.bundle = bundle

    def train_missing(self, names: Iterable[ModuleName]) -> None:
        """Train those that the bundle lacks, after saying so, since nobody asked for that."""
        missing = [name for name in names if not ranks.share(partial(self.bundle.has, name))]
        self.announce(missing)
        for name in missing:
            self.train(name)

    def announce(self, names: Iterable[ModuleName]) -> None:
        for name in names:
            duration = expected_duration(self.config, name, self.corpus.folder.is_synthetic)
            log.warning(
                "%s has no %s yet, so this command trains one first. It takes %s. Ctrl-C stops "
                "it, and the same command resumes it.",
                *(self.bundle.root, name, duration),
            )

    def check_batches(self, names: Iterable[ModuleName]) -> None:
        for name in names:
            schedule, size = getattr(self.config, name).schedule, ranks.world_size()
            if (schedule.steps or schedule.sample_steps) and schedule.batch_size < size:
                raise ElbaError(
                    f"{size} ranks cannot share the {name}'s batches of {schedule.batch_size}. Use "
                    f"fewer, or raise --{name}.schedule.batch_size."
                )

    def train(self, name: ModuleName) -> None:
        """Start, resume or, if it is finished, leave a module. Other settings are refused."""
        if ranks.share(lambda: self.bundle.is_imported(name)):
            log.info("%s was imported, and is left as it is.", self.bundle.root / name)
            return
        self.check_batches([name])
        self.train_missing(NEEDS.get(name, ()))
        with holding(self.bundle, name):
            ranks.share(lambda: self._make_room(name))
            self._train(name)
            ranks.share(lambda: tidy(self.bundle, name))

    def _make_room(self, name: ModuleName) -> None:
        if is_borrowed(self.bundle, name):
            give_back(self.bundle, name)
        if name == "evaluator":
            set_aside_evaluator(self.bundle)
        refuse_strays(self.bundle, name)

    def _train(self, name: ModuleName) -> None:
        started = time.monotonic()
        scratch = self.bundle.root / name / ROUNDS_FOLDER
        start = reference_for(self.config.preset) if self._may_warm_start(name) else None
        config = ranks.share(lambda: as_begun(self.config, self.bundle, name))
        job = build(name, Sources(self.corpus, config, self.bundle, scratch), start)
        recipe = origin_of(job.module).recipe
        if ranks.share(lambda: self._admit(name, recipe)):
            job.module.curves += self._callbacks(name)
            fit(self.bundle, name, job, self.config.precision)
            log.info("Trained the %s in %.1f minutes.", name, (time.monotonic() - started) / 60)

    def _may_warm_start(self, name: ModuleName) -> bool:
        """A training that began from scratch goes on from scratch."""
        began_cold = self.bundle.has_started(name) and not self.bundle.recipe(name).started_from
        return self.config.start == "reference" and not began_cold

    def _admit(self, name: ModuleName, recipe: Recipe) -> bool:
        """Claim the module's folder for a recipe, and say whether there is training left to do."""
        folder = self.bundle.root / name
        if self.bundle.has_started(name) and (keys := differing_keys(self._stored(name), recipe)):
            raise ElbaError(
                f"{folder}: it holds a training that differs in {', '.join(keys)}. Choose another "
                "--out, or move that folder away."
            )
        if name == "actioner" and self.bundle.has_started(name):
            self.bundle.warn_of_other_frames(recipe.frames)
        if self.bundle.has(name):
            log.info("%s is trained already.", folder)
            return False
        start = "from the reference weights" if recipe.started_from else "from scratch"
        log.info("Training the %s on %s games, %s, into %s", name, self.corpus.kind, start, folder)
        self.bundle.save_recipe(name, recipe)
        return True

    def _stored(self, name: ModuleName) -> Recipe:
        """The folder's recipe, with defaults for the settings that are newer than it.

        A newer twin does not make it another training.
        """
        recipe = structs.replace(self.bundle.recipe(name), twin_version=TWIN_VERSION)
        kind = type(getattr(self.config, name))
        recipe.arguments["config"] = as_config(recipe.arguments["config"], kind)
        return recipe
