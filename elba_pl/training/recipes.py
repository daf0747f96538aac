"""How each of the four modules is trained."""

import logging
import shutil
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from filelock import FileLock
from lightning import Callback, LightningDataModule
from msgspec import structs

from elba_pl.actioner.config import ActionerConfig
from elba_pl.actioner.data import ActionerData
from elba_pl.actioner.module import ActionerModule
from elba_pl.actioner.stream.data import StreamData
from elba_pl.actioner.stream.module import StreamModule
from elba_pl.contracts.timeline import FrameKind
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.synthetic.sample import sample_folder
from elba_pl.learning.data import TRAIN_SPLIT
from elba_pl.learning.module import LearnedModule, as_config
from elba_pl.learning.precision import default_accelerator
from elba_pl.planner.config import PlannerConfig
from elba_pl.planner.data import PlannerData
from elba_pl.planner.module import PlannerModule
from elba_pl.planner.progress.data import GameData
from elba_pl.planner.progress.module import ProgressModule
from elba_pl.qa_evaluator.config import EvaluatorConfig
from elba_pl.qa_evaluator.data import EvaluatorData
from elba_pl.qa_evaluator.gain import ChoiceData, GainModule
from elba_pl.qa_evaluator.module import EvaluatorModule
from elba_pl.qa_generator.config import GeneratorConfig
from elba_pl.qa_generator.data import GeneratorData
from elba_pl.qa_generator.module import GeneratorModule
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import differing_keys
from elba_pl.training.bundle import Bundle, Recipe
from elba_pl.training.config import ModuleName, TrainConfig
from elba_pl.training.evaluator_pairs import pairs_folder
from elba_pl.training.fit import fit
from elba_pl.training.gains import choices_file
from elba_pl.training.reference import REFERENCE, give_back, is_borrowed, warm_start
from elba_pl.training.rounds import Rounds
from elba_pl.training.success_rate import SuccessRateCurves

log = logging.getLogger(__name__)

_ROUNDS = "rounds"
_SAMPLE_EPOCHS = 3  # more validations would take longer than the training between them

ModuleConfig = TypeVar(
    "ModuleConfig", ActionerConfig, PlannerConfig, GeneratorConfig, EvaluatorConfig
)


class _Job(NamedTuple):
    module: LearnedModule
    data: LightningDataModule
    callbacks: tuple[Callback, ...] = ()
    frames: FrameKind = "twin"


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
        jobs = {
            "actioner": self._actioner,
            "planner": self._planner,
            "generator": self._generator,
            "evaluator": self._evaluator,
        }
        job = jobs[name]()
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
        shutil.rmtree(folder / _ROUNDS, ignore_errors=True)  # gigabytes, needed only to resume
        log.info("Trained the %s in %.1f minutes.", name, (time.monotonic() - started) / 60)

    def _stored(self, name: ModuleName) -> Recipe:
        """The folder's recipe, with defaults for the settings that are newer than it.

        A newer twin does not make it another training.
        """
        recipe = structs.replace(self.bundle.recipe(name), twin_version=TWIN_VERSION)
        kind = type(getattr(self.config, name))
        recipe.arguments["config"] = as_config(recipe.arguments["config"], kind)
        return recipe

    def _start(self, config: ModuleConfig) -> ModuleConfig:
        """Seed the weights about to be made, and shorten the schedule for synthetic games."""
        torch.manual_seed(config.schedule.seed)
        if not self.corpus.folder.is_synthetic:
            return config
        full = config.schedule
        short = replace(full, steps=full.sample_steps, epochs=min(full.epochs, _SAMPLE_EPOCHS))
        return replace(config, schedule=short)

    def _actioner(self) -> _Job:
        config = self._start(self.config.actioner)
        frames = self.config.frames or "twin"
        if config.architecture == "stream":
            return self._stream_actioner(config, frames)
        data = ActionerData(self.corpus, config, frames)
        if frames == "official":  # rollouts in the twin would say nothing about these weights
            return _Job(ActionerModule(config, data.words), data, frames=frames)
        curves = SuccessRateCurves(self.corpus, config.val_max_steps)
        return _Job(ActionerModule(config, data.words), data, (curves,))

    def _stream_actioner(self, config: ActionerConfig, frames: FrameKind) -> _Job:
        if frames == "official":
            raise ElbaError(
                "The stream Actioner learns by playing in the twin, not from TEACh's images. "
                "Leave --frames out, or pass --preset cpu-et or paper."
            )
        module = StreamModule(config)
        rounds = Rounds(self._corpora(), module, self.bundle.root / "actioner" / _ROUNDS)
        curves = SuccessRateCurves(self.corpus, config.val_max_steps)
        return _Job(module, StreamData(config, rounds.file, rounds.val_file), (curves,))

    def _corpora(self) -> list[Corpus]:
        """Real games are joined by the synthetic sample, so that the weights serve both."""
        if self.corpus.folder.is_synthetic:
            return [self.corpus]
        return [self.corpus, Corpus(sample_folder(self.config.sample_games))]

    def _planner(self) -> _Job:
        config = self._start(self.config.planner)
        if config.architecture == "progress":
            return _Job(ProgressModule(config), GameData(self._corpora(), config.schedule))
        return _Job(PlannerModule(config), PlannerData(self.corpus, config))

    def _generator(self) -> _Job:
        config = self._start(self.config.generator)
        return _Job(GeneratorModule(config), GeneratorData(self.corpus, config))

    def _evaluator(self) -> _Job:
        is_stream = self.bundle.setting("actioner", "architecture") == "stream"
        if is_stream != (self.config.evaluator.objective == "gain"):
            raise ElbaError(
                f"{self.bundle.root}: --evaluator.objective gain is for the stream Actioner, and "
                f"pairs for E.T. Pass --preset {'cpu' if is_stream else 'cpu-et'}."
            )
        return self._gain_evaluator() if is_stream else self._pair_evaluator()

    def _gain_evaluator(self) -> _Job:
        actioner = self.bundle.load("actioner", StreamModule).to(default_accelerator()).actioner
        config, weights = self._start(self.config.evaluator), self.bundle.weights_hash("actioner")

        def choices(split: str) -> Path:
            count = config.episodes if split == TRAIN_SPLIT else 2 + config.episodes // 8
            return choices_file(self.corpus, actioner, weights, count, split)

        return _Job(GainModule(config, actioner.config.width), ChoiceData(choices, config.schedule))

    def _pair_evaluator(self) -> _Job:
        actioner = self.bundle.load("actioner", ActionerModule).to(default_accelerator()).actioner
        config = self._start(self.config.evaluator)
        frames = self.config.frames or self.bundle.recipe("actioner").frames
        self.bundle.warn_of_other_frames(frames)
        pairs = partial(
            pairs_folder,
            self.corpus,
            frames,
            actioner,
            self.bundle.weights_hash("actioner"),
            config.moments,
        )
        module = EvaluatorModule(config, actioner.config.width)
        return _Job(module, EvaluatorData(pairs, config.schedule), frames=frames)
