"""For each learned module, its LightningModule, its data and its curves."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import torch

from elba_pl.goal_agent.belief.config import BeliefConfig
from elba_pl.goal_agent.belief.data import BeliefData
from elba_pl.goal_agent.belief.module import BeliefModule
from elba_pl.goal_agent.belief.planning import LearnedGoalPlanner
from elba_pl.goal_agent.evaluator.config import GoalEvaluatorConfig
from elba_pl.goal_agent.evaluator.data import GoalGainData
from elba_pl.goal_agent.evaluator.module import GoalEvaluatorModule
from elba_pl.goal_agent.reader.config import ReaderConfig
from elba_pl.goal_agent.reader.data import ReaderData
from elba_pl.goal_agent.reader.module import ReaderModule
from elba_pl.goal_agent.reader.reading import LearnedReader
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.precision import default_accelerator
from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.evaluator.config import EvaluatorConfig
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.generator.config import GeneratorConfig
from elba_pl.paper_agent.generator.data import GeneratorData
from elba_pl.paper_agent.generator.module import GeneratorModule
from elba_pl.paper_agent.planner.config import PlannerConfig
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.errors import ElbaError
from elba_pl.training.architectures.base import Job, Sources
from elba_pl.training.architectures.presets import preset_of
from elba_pl.training.architectures.table import ACTIONERS, PLANNERS, actioner_in
from elba_pl.training.bundle.bundle import Bundle, Recipe
from elba_pl.training.bundle.reference import REFERENCE, source_of, warm_start
from elba_pl.training.callbacks.samples import PlanSamples, QuestionSamples
from elba_pl.training.callbacks.success_rate import SuccessRateCurves
from elba_pl.training.config import PORTABLE, ModuleName, TrainConfig
from elba_pl.training.origin import note_origin

NEEDS: dict[ModuleName, list[ModuleName]] = {"evaluator": ["actioner"]}  # to be trained first
_SAMPLE_EPOCHS = 3  # more validations would take longer than the training between them

ModuleConfig = TypeVar(
    "ModuleConfig",
    ActionerConfig,
    PlannerConfig,
    GeneratorConfig,
    EvaluatorConfig,
    BeliefConfig,
    ReaderConfig,
    GoalEvaluatorConfig,
)


def build(name: ModuleName, sources: Sources, start: Bundle | None = None) -> Job:
    """Return a new module with its data, ready for any Trainer.

    Args:
        name: Which module.
        sources: Its games, its settings, and the bundle that holds the modules that it `NEEDS`.
        start: The module takes its weights from this bundle, if they fit.
    """
    job, corpus = _MAKERS[name](sources), sources.corpus
    depends_on: dict[str, str] = {n: sources.bundle.weights_hash(n) for n in NEEDS.get(name, ())}
    started_from = None
    if start and start.has(name) and warm_start(start, name, job.module, depends_on):
        started_from = start.weights_hash(name)
    recipe = Recipe(
        dict(job.module.hparams),
        corpus.kind,
        corpus.data_hash,
        job.frames,
        depends_on,
        TWIN_VERSION,
        started_from,
        with_synthetic=name not in ("generator", *PORTABLE)
        and len(sources.chosen_corpora(job.frames)) > 1,
    )
    note_origin(job.module, name, recipe, sources)
    return job


def module_class(name: ModuleName, config: TrainConfig) -> type[LearnedModule]:
    """Return a LightningModule that has the network of this module, under these settings."""
    classes: dict[ModuleName, type[LearnedModule]] = {
        "actioner": ACTIONERS[config.actioner.architecture].module,
        "planner": PLANNERS[config.planner.architecture].module,
        "generator": GeneratorModule,
        "evaluator": EvaluatorModule,
        "belief": BeliefModule,
        "reader": ReaderModule,
        "goal_evaluator": GoalEvaluatorModule,
    }
    return classes[name]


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


def _belief(sources: Sources) -> Job:
    config = _start(sources.config.belief, sources)
    return Job(BeliefModule(config), BeliefData(sources.all_corpora(), config.schedule))


def _reader(sources: Sources) -> Job:
    config, alfred = _start(sources.config.reader, sources), sources.config.alfred
    return Job(ReaderModule(config, alfred is not None), ReaderData(sources.corpus, config, alfred))


def _goal_evaluator(sources: Sources) -> Job:
    """It learns from the bundle's belief and reader, or from the shipped ones."""
    bundle = sources.bundle
    belief = (bundle if bundle.has("belief") else REFERENCE).load("belief", BeliefModule)
    planner = LearnedGoalPlanner(belief.network, belief.config.samples)
    reader = LearnedReader(
        source_of(bundle, "reader").load("reader", ReaderModule).network, is_literal=True
    )
    config = _start(sources.config.goal_evaluator, sources)
    return Job(GoalEvaluatorModule(config), GoalGainData(sources.corpus, config, planner, reader))


_MAKERS: dict[ModuleName, Callable[[Sources], Job]] = {
    "actioner": _actioner,
    "planner": _planner,
    "generator": _generator,
    "evaluator": _evaluator,
    "belief": _belief,
    "reader": _reader,
    "goal_evaluator": _goal_evaluator,
}


def _start(config: ModuleConfig, sources: Sources) -> ModuleConfig:
    """Seed the weights about to be made, and shorten the schedule for synthetic games."""
    torch.manual_seed(config.schedule.seed)
    if not sources.corpus.folder.is_synthetic:
        return config
    full = config.schedule
    short = replace(full, steps=full.sample_steps, epochs=min(full.epochs, _SAMPLE_EPOCHS))
    return replace(config, schedule=short)
