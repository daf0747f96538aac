"""For each learned module, its LightningModule, its data and its curves."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import torch

from elba_pl.actioner.config import ActionerConfig
from elba_pl.learning.precision import default_accelerator
from elba_pl.planner.config import PlannerConfig
from elba_pl.qa_evaluator.config import EvaluatorConfig
from elba_pl.qa_generator.config import GeneratorConfig
from elba_pl.qa_generator.data import GeneratorData
from elba_pl.qa_generator.module import GeneratorModule
from elba_pl.storage.errors import ElbaError
from elba_pl.training.architectures.base import Job, Sources
from elba_pl.training.architectures.presets import preset_of
from elba_pl.training.architectures.table import ACTIONERS, PLANNERS, actioner_in
from elba_pl.training.callbacks.samples import PlanSamples, QuestionSamples
from elba_pl.training.callbacks.success_rate import SuccessRateCurves
from elba_pl.training.config import ModuleName

_SAMPLE_EPOCHS = 3  # more validations would take longer than the training between them

ModuleConfig = TypeVar(
    "ModuleConfig", ActionerConfig, PlannerConfig, GeneratorConfig, EvaluatorConfig
)


def build(name: ModuleName, sources: Sources) -> Job:
    """Return a new module with its data, ready for any Trainer."""
    return _MAKERS[name](sources)


def _actioner(sources: Sources) -> Job:
    config = _start(sources.config.actioner, sources)
    architecture = ACTIONERS[config.architecture]
    job = architecture.job(config, sources)
    if job.frames == "twin":  # or rollouts in the twin would say nothing about these weights
        job.module.curves.append(SuccessRateCurves(sources.corpus, architecture))
    return job._replace(unread=architecture.unread)


def _planner(sources: Sources) -> Job:
    config = _start(sources.config.planner, sources)
    architecture = PLANNERS[config.architecture]
    job = architecture.job(config, sources)
    job.module.curves.append(PlanSamples(sources.corpus, architecture))
    return job._replace(unread=architecture.unread)


def _generator(sources: Sources) -> Job:
    config = _start(sources.config.generator, sources)
    data = GeneratorData(sources.corpus, config)
    module = GeneratorModule(config)
    module.curves.append(QuestionSamples(data))
    return Job(module, data)


def _evaluator(sources: Sources) -> Job:
    bundle, architecture = sources.bundle, actioner_in(sources.bundle)
    if sources.config.evaluator.objective != architecture.evaluator_objective:
        raise ElbaError(
            f"{bundle.root}: it holds {architecture.title}, which needs --evaluator.objective "
            f"{architecture.evaluator_objective}. Pass --preset {preset_of(bundle.root)}."
        )
    actioner = bundle.load("actioner", architecture.module).to(default_accelerator())
    return architecture.evaluator_job(_start(sources.config.evaluator, sources), actioner, sources)


_MAKERS: dict[ModuleName, Callable[[Sources], Job]] = {
    "actioner": _actioner,
    "planner": _planner,
    "generator": _generator,
    "evaluator": _evaluator,
}


def _start(config: ModuleConfig, sources: Sources) -> ModuleConfig:
    """Seed the weights about to be made, and shorten the schedule for synthetic games."""
    torch.manual_seed(config.schedule.seed)
    if not sources.corpus.folder.is_synthetic:
        return config
    full = config.schedule
    short = replace(full, steps=full.sample_steps, epochs=min(full.epochs, _SAMPLE_EPOCHS))
    return replace(config, schedule=short)
