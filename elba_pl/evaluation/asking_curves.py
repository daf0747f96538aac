"""Validation rollouts while the QA Evaluator trains: how well the agent does that asks with it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean

from lightning import Trainer

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.agents import build_answerer, build_elba
from elba_pl.evaluation.calibrate import with_thresholds
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.models import Models
from elba_pl.evaluation.world import open_engine
from elba_pl.goal_agent.evaluator.module import GoalEvaluatorModule
from elba_pl.learning import ranks
from elba_pl.learning.batches import spread
from elba_pl.learning.data import HELD_OUT, Stage
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.parts import own_part
from elba_pl.learning.rouge import plan_rouge_l
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.ranker import Ranker
from elba_pl.rollout.metrics import measure, official_metrics
from elba_pl.settings.base import Preset
from elba_pl.settings.presets import configure
from elba_pl.teach.instance import Instance
from elba_pl.training.architectures.presets import preset_of
from elba_pl.training.architectures.table import actioner_in
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.callbacks.curves import Curves
from elba_pl.training.config import PORTABLE, ModuleName, TrainConfig

log = logging.getLogger(__name__)


def asking_config(preset: Preset, bundle: Bundle, name: ModuleName = "evaluator") -> EvalConfig:
    """Return a preset's way of asking, or the bundle's own preset's if its Actioner refuses it."""
    if name == "goal_evaluator":
        return configure(EvalConfig, preset, weights=bundle.root, answerer="goal", budget=3)
    config = configure(EvalConfig, preset, weights=bundle.root, follow="plans")
    if bundle.has("actioner") and any(getattr(config, n) for n in actioner_in(bundle).refuses):
        return configure(EvalConfig, preset_of(bundle.root), weights=bundle.root)
    return config


class AskingCurves(Curves):
    """Logs `val/sr`, `val/gc`, `val/questions`, `val/plan_rouge_l` and `val/sr_silent`.

    The agent is the bundle's, with the preset's way of asking and the Evaluator as it stands.
    """

    def __init__(
        self, corpus: Corpus, config: TrainConfig, bundle: Bundle, name: ModuleName = "evaluator"
    ) -> None:
        self._corpus = corpus
        self._episodes = config.curve_episodes
        if name == "goal_evaluator":  # its episodes are longer, and its training is short
            self._episodes = -(-self._episodes // 4)
        self._config = asking_config(config.preset, bundle, name)
        self._models = Models(corpus, self._config)
        self._silent_sr: dict[Stage, float] = {}

    def missing_modules(self) -> list[str]:
        """Return those that the rollouts need, and the bundle lacks."""
        needed = [name for name in self._models.used_by(self._config) if name != "evaluator"]
        return [
            name for name in needed if name not in PORTABLE and not self._models.bundle.has(name)
        ]

    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        if isinstance(module, GoalEvaluatorModule):
            self._models.goal_evaluator = module.network
        else:
            assert isinstance(module, EvaluatorModule)
            self._models.ranker = Ranker(module.network)  # anew, as it remembers embeddings
        config = replace(self._config, split=HELD_OUT[stage])
        instances = spread(self._corpus.edh_instances(config.split), self._episodes)
        if stage not in self._silent_sr:
            silent = self._play(replace(config, ask="never"), instances, trainer)
            self._silent_sr[stage] = measure(official_metrics(), silent)["sr"]
        config = with_thresholds(config, self._corpus, self._models)
        records = self._play(config, instances, trainer)
        rates = measure(official_metrics(), records)
        figures = {
            "sr": rates["sr"],
            "gc": rates["gc"],
            "sr_silent": self._silent_sr[stage],
            "questions": fmean(record.questions_consulted for record in records),
        }
        plans = {record.instance_id: record.first_plan for record in records}
        scores = [plan_rouge_l(plans[each.instance_id], each) for each in instances]
        if used := [score for score in scores if score is not None]:
            figures["plan_rouge_l"] = fmean(used)
        for name, value in figures.items():
            module.log(f"{stage}/{name}", value, prog_bar=name == "sr", sync_dist=True)

    def _play(
        self, config: EvalConfig, instances: Sequence[Instance], trainer: Trainer
    ) -> list[EpisodeRecord]:
        corpus, own = self._corpus, own_part(instances)
        agent = build_elba(config, self._models, instances)
        for network in self._models.networks.values():
            trainer.precision_plugin.convert_module(network).to(trainer.strategy.root_device)
        answerer = build_answerer(config, corpus, instances)
        with (
            open_engine(config, corpus, own, agent, answerer, self._models.bundle.root) as engine,
            trainer.precision_plugin.forward_context(),
        ):
            records = engine.run()
        return sorted(chain(*ranks.gather(records)), key=lambda record: record.instance_id)
