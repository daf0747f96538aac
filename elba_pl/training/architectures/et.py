"""The paper's Actioner: an Episodic Transformer, cloned from the humans."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from elba_pl.learning.data import sources_of
from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.actioner.et.config import Quirks
from elba_pl.paper_agent.actioner.et.data import ActionerData
from elba_pl.paper_agent.actioner.et.executor import ETExecutor
from elba_pl.paper_agent.actioner.et.inference import ETActioner
from elba_pl.paper_agent.actioner.et.module import ActionerModule
from elba_pl.paper_agent.actioner.et.recomputing import RecomputingActioner
from elba_pl.paper_agent.actioner.et.vision import visual_encoder
from elba_pl.paper_agent.evaluator.config import EvaluatorConfig
from elba_pl.paper_agent.evaluator.data import EvaluatorData
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.evaluator.pairs import pairs_folder
from elba_pl.training.architectures.base import ActionerArchitecture, Job, Sources
from elba_pl.training.bundle.thresholds import Thresholds


class ETArchitecture(ActionerArchitecture[ActionerModule]):
    title = "an E.T."
    label = "E.T."
    module = ActionerModule
    executor = ETExecutor
    unread = ("stream", "dagger")
    sees_masks = False
    needs_planner = False
    refuses = ("track", "blind")
    thresholds = Thresholds(0.9, 0.9, 1.2)  # the paper's
    evaluator_objective = "pairs"

    def job(self, config: ActionerConfig, sources: Sources) -> Job:
        frames = sources.config.frames or "twin"
        data = ActionerData(sources.chosen_corpora(frames), config, frames)
        module = ActionerModule(config, data.words)
        data.encoder = module.network.visual
        return Job(module, data, frames)

    def evaluator_job(
        self, config: EvaluatorConfig, trained: ActionerModule, sources: Sources
    ) -> Job:
        bundle, actioner = sources.bundle, trained.actioner
        frames = sources.config.frames or bundle.recipe("actioner").frames
        bundle.warn_of_other_frames(frames)
        weights = bundle.weights_hash("actioner")

        def pairs(split: str) -> list[Path]:
            return [
                pairs_folder(corpus, frames, actioner, weights, config.moments, split)
                for corpus in sources_of(split, sources.chosen_corpora(frames))
            ]

        module = EvaluatorModule(config, actioner.config.width)
        return Job(module, EvaluatorData(pairs, config.schedule), frames)

    def actioner(self, module: ActionerModule, recomputes: bool = False) -> ETActioner:
        if recomputes:
            return RecomputingActioner(module.network, module.actioner.vocabulary)
        return module.actioner

    def identity(self, actioner: ETActioner) -> dict[str, Any]:
        quirks = actioner.config.quirks
        return {} if quirks == Quirks() else {"quirks": asdict(quirks)}

    def pretrained(self, config: ActionerConfig) -> dict[str, Callable[[], object]]:
        if config.model.visual_encoder != "resnet":
            return {}
        return {config.model.resnet_base: partial(visual_encoder, config.model)}
