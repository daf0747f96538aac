"""Training modules into a bundle: what each needs first, and what may be resumed."""

import logging
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from msgspec import structs

from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.module import as_config
from elba_pl.settings.presets import configure
from elba_pl.settings.workspace import open_corpus, runs_folder
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import differing_keys
from elba_pl.storage.migrations import PRESETS_VERSION, settings_as_begun
from elba_pl.training.bundle.bundle import (
    ROUNDS_FOLDER,
    Bundle,
    Recipe,
    copy_missing,
    give_back,
    holding,
    if_free,
    is_borrowed,
    is_reference,
    reference_for,
    refuse_strays,
    set_aside_unfit,
    tidy,
)
from elba_pl.training.config import TrainConfig
from elba_pl.training.fit import fit
from elba_pl.training.job import Sources, build, origin_of, recipes_of

log = logging.getLogger(__name__)


def train(config: TrainConfig, names: Sequence[str]) -> Bundle:
    """Train these modules, and leave a bundle that can be evaluated as it is."""
    config.check_together(names)
    corpus = open_corpus(config)
    bundle = Bundle(config.out or runs_folder(corpus, config))
    if is_reference(bundle):
        raise ElbaError(f"{bundle.root}: these are the reference weights. Choose another --out.")
    training = Training(corpus, config, bundle)
    training.check_batches(names)  # not only after hours on the first
    needs = training.recipes.needs
    tied = [each for each in needs if each not in names and {*needs[each]} & {*names}]
    others = [name for name in config.module_names if name not in (*names, *tied)]
    if borrows := config.start != "scratch":
        ranks.share(lambda: copy_missing(reference_for(config), bundle, others))
    had = ranks.share(lambda: [name for name in tied if borrows or bundle.has_started(name)])
    for name in names:
        training.train(name)
    for name in tied:  # one fits no weights but those that it was trained on
        ranks.share(partial(if_free, bundle, name, set_aside_unfit))
    training.train_missing(had)
    training.finish()
    return bundle


class Training:
    """Trains modules into one bundle. All ranks call it alike; the first decides and writes."""

    def __init__(self, corpus: Corpus, config: TrainConfig, bundle: Bundle) -> None:
        self.corpus, self.config, self.bundle = corpus, config, bundle
        self.recipes = recipes_of(config)

    def train_missing(self, names: Iterable[str]) -> None:
        """Train those that the bundle lacks, after saying so, since nobody asked for that."""
        missing = [name for name in names if not ranks.share(partial(self.bundle.has, name))]
        self.announce(missing)
        for name in missing:
            self.train(name)

    def finish(self) -> None:
        """Do whatever the bundle needs once its modules are trained."""
        self.recipes.finish(Sources(self.corpus, self.config, self.bundle))

    def announce(self, names: Iterable[str]) -> None:
        for name in names:
            log.warning(
                "%s has no %s yet, so this command trains one first. It takes %s. Ctrl-C stops "
                "it, and the same command resumes it.",
                *(self.bundle.root, name, self._duration(name)),
            )

    def check_batches(self, names: Iterable[str]) -> None:
        for name in names:
            schedule, size = getattr(self.config, name).schedule, ranks.world_size()
            if (schedule.steps or schedule.sample_steps) and schedule.batch_size < size:
                raise ElbaError(
                    f"{size} ranks cannot share the {name}'s batches of {schedule.batch_size}. Use "
                    f"fewer, or raise --{name}.schedule.batch_size."
                )

    def train(self, name: str) -> None:
        """Start, resume or, if it is finished, leave a module. Other settings are refused."""
        if ranks.share(lambda: self.bundle.is_imported(name)):
            log.info("%s was imported, and is left as it is.", self.bundle.root / name)
            return
        self.check_batches([name])
        self.train_missing(self.recipes.needs.get(name, ()))
        with holding(self.bundle, name):
            ranks.share(lambda: self._make_room(name))
            self._train(name)
            ranks.share(lambda: tidy(self.bundle, name))

    def _duration(self, name: str) -> str:
        """Return words that complete "It takes …", from the shipped module's time for each step."""
        config, is_synthetic = self.config, self.corpus.folder.is_synthetic
        if config.preset == "paper":
            return "days on a CPU, and has not been timed on a GPU"
        if config.preset != config.shipped:
            return "under a minute" if is_synthetic else "a few minutes"
        schedule, usual = getattr(config, name).schedule, getattr(self._usual, name).schedule
        share = (schedule.sample_steps if is_synthetic else schedule.steps) / usual.steps
        return f"about {max(2, round(self.recipes.minutes[name] * share))} minutes on one CPU core"

    @property
    def _usual(self) -> TrainConfig:
        return configure(type(self.config), self.config.preset)

    def _make_room(self, name: str) -> None:
        if is_borrowed(self.bundle, name):
            give_back(self.bundle, name)
        set_aside_unfit(self.bundle, name)
        refuse_strays(self.bundle, name)

    def _train(self, name: str) -> None:
        started, bundle = time.monotonic(), self.bundle
        config, start = ranks.share(lambda: self._as_begun(name))
        sources = Sources(self.corpus, config, bundle, bundle.root / name / ROUNDS_FOLDER)
        job = build(name, sources, start)
        recipe = origin_of(job.module).recipe
        if ranks.share(lambda: self._admit(name, recipe)):
            job.module.curves += self.recipes.agent_curves(name, sources)
            fit(bundle, name, job, self.config.precision)
            log.info("Trained the %s in %.1f minutes.", name, (time.monotonic() - started) / 60)

    def _as_begun(self, name: str) -> tuple[TrainConfig, Bundle | None]:
        """Return the settings and the first weights. A training goes on as it began."""
        config = self.config
        start = reference_for(config) if config.start == "reference" else None
        if not self.bundle.has_started(name):
            return config, start
        recipe, own = self.bundle.recipe(name), getattr(config, name)
        if recipe.presets_version < PRESETS_VERSION and own == getattr(self._usual, name):
            config = replace(config, **settings_as_begun(name, recipe, config))
        return config, start if recipe.started_from else None

    def _admit(self, name: str, recipe: Recipe) -> bool:
        """Claim the module's folder for a recipe, and say whether there is training left to do."""
        folder = self.bundle.root / name
        if self.bundle.has_started(name):
            if keys := differing_keys(self._stored(name), recipe):
                raise ElbaError(
                    f"{folder}: it holds a training that differs in {', '.join(keys)}. Choose "
                    "another --out, or move that folder away."
                )
            self.bundle.warn_of_other_frames(name, recipe.frames)
        if self.bundle.has(name):
            log.info("%s is trained already.", folder)
            return False
        start = "from the reference weights" if recipe.started_from else "from scratch"
        log.info("Training the %s on %s games, %s, into %s", name, self.corpus.kind, start, folder)
        self.bundle.save_recipe(name, recipe)
        return True

    def _stored(self, name: str) -> Recipe:
        """The folder's recipe, with defaults for the settings that are newer than it.

        Neither a newer twin nor newer presets make it another training.
        """
        recipe, kind = self.bundle.recipe(name), type(getattr(self.config, name))
        recipe.arguments["config"] = as_config(recipe.arguments["config"], kind)
        return structs.replace(recipe, twin_version=TWIN_VERSION, presets_version=PRESETS_VERSION)
