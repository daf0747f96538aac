"""For each module, its LightningModule and its data."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from lightning import Callback, LightningDataModule

from elba_pl.actioner.config import ActionerConfig
from elba_pl.actioner.et.data import ActionerData
from elba_pl.actioner.et.module import ActionerModule
from elba_pl.actioner.stream.data import StreamData
from elba_pl.actioner.stream.module import StreamModule
from elba_pl.contracts.timeline import FrameKind
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.synthetic.sample import sample_folder
from elba_pl.learning.data import TRAIN_SPLIT, sources_of
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.ranks import own_device
from elba_pl.planner.config import PlannerConfig
from elba_pl.planner.progress.data import GameData
from elba_pl.planner.progress.module import ProgressModule
from elba_pl.planner.t5.data import PlannerData
from elba_pl.planner.t5.module import PlannerModule
from elba_pl.qa_evaluator.config import EvaluatorConfig
from elba_pl.qa_evaluator.data import EvaluatorData
from elba_pl.qa_evaluator.gain import ChoiceData, GainModule
from elba_pl.qa_evaluator.module import EvaluatorModule
from elba_pl.qa_generator.config import GeneratorConfig
from elba_pl.qa_generator.data import GeneratorData
from elba_pl.qa_generator.module import GeneratorModule
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.folders import ROUNDS_FOLDER
from elba_pl.training.callbacks.samples import PlanSamples, QuestionSamples
from elba_pl.training.callbacks.success_rate import SuccessRateCurves
from elba_pl.training.config import ModuleName, TrainConfig
from elba_pl.training.dagger.rounds import Rounds
from elba_pl.training.evaluator_data.gains import choices_file
from elba_pl.training.evaluator_data.pairs import pairs_folder

_SAMPLE_EPOCHS = 3  # more validations would take longer than the training between them

ModuleConfig = TypeVar(
    "ModuleConfig", ActionerConfig, PlannerConfig, GeneratorConfig, EvaluatorConfig
)


class Job(NamedTuple):
    module: LearnedModule
    data: LightningDataModule
    callbacks: tuple[Callback, ...] = ()
    frames: FrameKind = "twin"


@dataclass(frozen=True)
class Jobs:
    corpus: Corpus
    config: TrainConfig
    bundle: Bundle

    def of(self, name: ModuleName) -> Job:
        makers = {
            "actioner": self._actioner,
            "planner": self._planner,
            "generator": self._generator,
            "evaluator": self._evaluator,
        }
        return makers[name]()

    def _start(self, config: ModuleConfig) -> ModuleConfig:
        """Seed the weights about to be made, and shorten the schedule for synthetic games."""
        torch.manual_seed(config.schedule.seed)
        if not self.corpus.folder.is_synthetic:
            return config
        full = config.schedule
        short = replace(full, steps=full.sample_steps, epochs=min(full.epochs, _SAMPLE_EPOCHS))
        return replace(config, schedule=short)

    def _actioner(self) -> Job:
        config = self._start(self.config.actioner)
        frames = self.config.frames or "twin"
        if config.architecture == "stream":
            return self._stream_actioner(config, frames)
        data = ActionerData(self._chosen_corpora(frames), config, frames)
        module = ActionerModule(config, data.words)
        data.encoder = module.network.visual
        if frames == "official":  # rollouts in the twin would say nothing about these weights
            return Job(module, data, frames=frames)
        curves = SuccessRateCurves(self.corpus, config.val_max_steps)
        return Job(module, data, (curves,))

    def _stream_actioner(self, config: ActionerConfig, frames: FrameKind) -> Job:
        if frames == "official":
            raise ElbaError(
                "The stream Actioner learns by playing in the twin, not from TEACh's images. "
                "Leave --frames out, or pass --preset cpu-et or paper."
            )
        module = StreamModule(config)
        rounds = Rounds(self._corpora(), module, self.bundle.root / "actioner" / ROUNDS_FOLDER)
        curves = SuccessRateCurves(self.corpus, config.val_max_steps)
        return Job(module, StreamData(config, rounds.training, rounds.validation), (curves,))

    def _corpora(self) -> list[Corpus]:
        """Real games are joined by the synthetic sample, so that the weights serve both."""
        if self.corpus.folder.is_synthetic:
            return [self.corpus]
        return [self.corpus, Corpus(sample_folder(self.config.sample_games))]

    def _chosen_corpora(self, frames: FrameKind = "twin") -> list[Corpus]:
        """The synthetic games have no official frames."""
        return self._corpora() if self.config.with_synthetic and frames == "twin" else [self.corpus]

    def _planner(self) -> Job:
        config = self._start(self.config.planner)
        samples = (PlanSamples(self.corpus),)
        if config.architecture == "progress":
            return Job(ProgressModule(config), GameData(self._corpora(), config.schedule), samples)
        return Job(PlannerModule(config), PlannerData(self._chosen_corpora(), config), samples)

    def _generator(self) -> Job:
        config = self._start(self.config.generator)
        data = GeneratorData(self.corpus, config)
        return Job(GeneratorModule(config), data, (QuestionSamples(data),))

    def _evaluator(self) -> Job:
        is_stream = self.bundle.setting("actioner", "architecture") == "stream"
        if is_stream != (self.config.evaluator.objective == "gain"):
            raise ElbaError(
                f"{self.bundle.root}: --evaluator.objective gain is for the stream Actioner, and "
                f"pairs for E.T. Pass --preset {'cpu' if is_stream else 'cpu-et'}."
            )
        return self._gain_evaluator() if is_stream else self._pair_evaluator()

    def _gain_evaluator(self) -> Job:
        actioner = self.bundle.load("actioner", StreamModule).to(own_device()).actioner
        config, weights = self._start(self.config.evaluator), self.bundle.weights_hash("actioner")

        def choices(split: str) -> Path:
            count = config.episodes if split == TRAIN_SPLIT else 2 + config.episodes // 8
            return choices_file(self.corpus, actioner, weights, count, split)

        return Job(GainModule(config, actioner.config.width), ChoiceData(choices, config.schedule))

    def _pair_evaluator(self) -> Job:
        actioner = self.bundle.load("actioner", ActionerModule).to(own_device()).actioner
        config = self._start(self.config.evaluator)
        frames = self.config.frames or self.bundle.recipe("actioner").frames
        self.bundle.warn_of_other_frames(frames)
        weights = self.bundle.weights_hash("actioner")

        def pairs(split: str) -> list[Path]:
            return [
                pairs_folder(corpus, frames, actioner, weights, config.moments, split)
                for corpus in sources_of(split, self._chosen_corpora(frames))
            ]

        module = EvaluatorModule(config, actioner.config.width)
        return Job(module, EvaluatorData(pairs, config.schedule), frames=frames)
