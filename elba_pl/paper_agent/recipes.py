"""For each module of the paper's agent, its LightningModule, its data and its curves."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from lightning import Callback

from elba_pl.learning.config import RANDOM_BASE
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.precision import default_accelerator
from elba_pl.learning.t5 import TextToText
from elba_pl.paper_agent.actioner.et.module import ActionerModule
from elba_pl.paper_agent.actioner.et.network import visual_encoder
from elba_pl.paper_agent.actioner.listening.module import ListeningModule
from elba_pl.paper_agent.architectures import ACTIONERS, PLANNERS, entry_for
from elba_pl.paper_agent.calibration import BUDGETS, read_calibration
from elba_pl.paper_agent.config import PaperConfig, PaperTrainConfig
from elba_pl.paper_agent.curves import AskingCurves, PlanSamples, QuestionSamples, SuccessRateCurves
from elba_pl.paper_agent.evaluator.examples import played_choices, recorded_choices
from elba_pl.paper_agent.evaluator.module import Choice, EvaluatorData, EvaluatorModule
from elba_pl.paper_agent.evaluator.network import PairScorer
from elba_pl.paper_agent.generator.module import GeneratorData, GeneratorModule
from elba_pl.paper_agent.models import PaperModels
from elba_pl.paper_agent.module_configs import ActionerConfig, EvaluatorConfig, PlannerConfig
from elba_pl.paper_agent.pointer.module import PointerData, PointerModule
from elba_pl.settings.presets import configure
from elba_pl.storage.errors import ElbaError
from elba_pl.training.job import Job, Recipes, Sources

log = logging.getLogger(__name__)


class PaperRecipes(Recipes):
    needs = {"evaluator": ("actioner",)}
    minutes = {"actioner": 170, "planner": 200, "generator": 15, "evaluator": 9, "pointer": 25}

    def job(self, name: str, config: Any, sources: Sources) -> Job:
        if name == "generator":
            data, module = GeneratorData([sources.corpus], config), GeneratorModule(config)
            module.curves.append(QuestionSamples(data))
            return Job(module, data)
        if name == "pointer":
            views = PointerData(sources.corpora(sources.config.with_synthetic), config)
            return Job(PointerModule(config), views, with_synthetic=len(views.corpora) > 1)
        makers: Any = {"actioner": _actioner, "planner": _planner, "evaluator": _evaluator}
        return makers[name](config, sources)

    def module_class(self, name: str, arguments: Mapping[str, Any]) -> type[LearnedModule]:
        tables: dict[str, Any] = {"actioner": ACTIONERS, "planner": PLANNERS}
        others = {
            "generator": GeneratorModule,
            "evaluator": EvaluatorModule,
            "pointer": PointerModule,
        }
        return entry_for(tables[name], arguments).module if name in tables else others[name]

    def agent_curves(self, name: str, sources: Sources) -> list[Callback]:
        if name != "evaluator" or sources.bundle.recipe("actioner").frames != "twin":
            return []  # rollouts in the twin would say nothing about such weights
        self.finish(sources)
        if not (episodes := sources.config.curve_episodes):
            return []
        models = PaperModels(sources.corpus, config := _playing(sources))
        others = [each for each in models.used_by(config) if each != name]
        if missing := [each for each in others if not models.source(each).has(each)]:
            log.info("No SR curve: %s has no %s yet.", models.bundle.root, " or ".join(missing))
            return []
        return [AskingCurves(sources.corpus, config, episodes, models)]

    def finish(self, sources: Sources) -> None:
        """Calibrate an Actioner that listens."""
        bundle = sources.bundle
        if not bundle.has("actioner") or read_calibration(bundle):
            return
        models = PaperModels(sources.corpus, config := _playing(sources))
        if models.architecture.listens and (
            bundle.has("planner") or not models.architecture.sees_masks
        ):
            models.calibrate(config, BUDGETS)

    def pretrained(self, config: PaperTrainConfig) -> dict[str, Callable[[], object]]:
        actioner, planner = config.actioner, config.planner
        generator, evaluator = config.generator.model, config.evaluator.model
        fetchers: dict[str, Callable[[], object]] = {
            generator.base: partial(TextToText, generator),
            evaluator.base: partial(PairScorer, evaluator, state_width=1),
        }
        if "model" not in planner.unread():
            fetchers[planner.model.base] = partial(TextToText, planner.model)
        if "model" not in actioner.unread() and actioner.model.visual_encoder == "resnet":
            fetchers[actioner.model.resnet_base] = partial(visual_encoder, actioner.model)
        return {base: fetch for base, fetch in fetchers.items() if base != RANDOM_BASE}


def _playing(sources: Sources) -> PaperConfig:
    return configure(PaperConfig, sources.config.preset, weights=sources.bundle.root)


def _actioner(config: ActionerConfig, sources: Sources) -> Job:
    architecture = ACTIONERS[config.architecture]
    assert architecture.job is not None
    job = architecture.job(config, sources)
    if job.frames == "twin":  # or rollouts in the twin would say nothing about these weights
        job.module.curves.append(SuccessRateCurves(sources.corpus, architecture))
    return job


def _planner(config: PlannerConfig, sources: Sources) -> Job:
    architecture = PLANNERS[config.architecture]
    module, corpora = architecture.module(config), sources.corpora(sources.config.with_synthetic)
    module.curves.append(PlanSamples(sources.corpus, architecture))
    return Job(module, architecture.data(corpora, config), with_synthetic=len(corpora) > 1)


def _evaluator(config: EvaluatorConfig, sources: Sources) -> Job:
    """Its examples hold the hidden states of the bundle's Actioner."""
    bundle, recipe = sources.bundle, sources.bundle.recipe("actioner")
    trained = bundle.load("actioner", entry_for(ACTIONERS, recipe.arguments).module)
    frames = sources.config.frames or recipe.frames
    bundle.warn_of_other_frames("actioner", frames)
    corpora = sources.corpora(sources.config.with_synthetic and frames == "twin")
    trained.to(default_accelerator())
    choices_of: Callable[[str], list[Choice]]
    if isinstance(trained, ListeningModule):
        models = PaperModels(sources.corpus, playing := _playing(sources))
        choices_of = partial(played_choices, corpora, config.episodes, trained, models, playing)
    elif isinstance(trained, ActionerModule) and config.objective == "pairs":
        made_from = trained.actioner, bundle.weights_hash("actioner"), config.moments
        choices_of = partial(recorded_choices, corpora, frames, *made_from)
    else:
        raise ElbaError(
            f"{bundle.root}: no Evaluator can learn by --evaluator.objective {config.objective} "
            "from its Actioner. The paper's E.T. needs pairs. A stream Actioner keeps its own, or "
            "plays with --choice random."
        )
    module = EvaluatorModule(config, trained.actioner.config.width)
    return Job(module, EvaluatorData(choices_of, config.schedule), frames, len(corpora) > 1)
