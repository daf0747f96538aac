"""Validation rollouts while the Evaluator trains: how well the agent does, asking with it."""

import logging
from dataclasses import replace
from itertools import chain
from statistics import fmean
from typing import Any

from lightning import Callback, Trainer

from elba_pl.assembly.built import BuiltAgent
from elba_pl.contracts.records import BROKEN, EpisodeRecord
from elba_pl.contracts.scene import Answerer
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.batches import spread
from elba_pl.learning.data import HELD_OUT, Stage
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.ranks import own_part
from elba_pl.learning.rouge import plan_rouge_l
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.models import PaperModels
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.metrics import measure, official_metrics
from elba_pl.rollout.source import open_episodes
from elba_pl.teach.instance import EdhInstance
from elba_pl.training.bundle.reference import fits, reference_for
from elba_pl.training.callbacks.curves import Curves

log = logging.getLogger(__name__)

_NAME = "evaluator"


def play(
    corpus: Corpus,
    config: PaperConfig,
    built: BuiltAgent,
    answerer: Answerer,
    instances: list[EdhInstance],
) -> list[EpisodeRecord]:
    """Share these instances of `config.split` among the ranks, and return all records in order."""
    episodes = open_episodes(corpus, config.split, own_part(instances), built.rules(config))
    records = Engine(built.agent, answerer, episodes, config.batch_size, built.on_queued).run()
    by_id = {record.instance_id: record for record in chain(*ranks.gather(records))}
    for record in (each for each in by_id.values() if each.ended_by in BROKEN):
        log.warning("Warning: %s broke: %s", record.instance_id, record.error_message)
    return [by_id[each.instance_id] for each in instances]


def asking_curves(corpus: Corpus, config: PaperConfig, episodes: int) -> list[Callback]:
    """Return the Evaluator's curves, or none if the rest of the agent is not there."""
    if not episodes:
        return []
    models = PaperModels(corpus, config)
    others = [each for each in models.used_by(config) if each != _NAME]
    if missing := [each for each in others if not models.source(each).has(each)]:
        log.info("No SR curve: %s has no %s yet.", models.bundle.root, " or ".join(missing))
        return []
    return [AskingCurves(corpus, config, episodes, models)]


class AskingCurves(Curves):
    """Logs `val/sr`, `val/gc`, `val/questions`, `val/plan_rouge_l` and `val/sr_silent`.

    Where the shipped module fits the bundle, `shipped/` has its figures on the same examples.
    """

    def __init__(self, corpus: Corpus, config: PaperConfig, episodes: int, models: PaperModels):
        self._corpus, self._config, self._answerer = corpus, config, SceneAnswerer(config.colours)
        self._episodes, self._models = episodes, models
        self._unchanging: dict[Stage, dict[str, float]] = {}

    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        config = replace(self._config, split=HELD_OUT[stage])
        if stage not in self._unchanging:
            silent = self._figures(trainer, module, replace(config, ask="never"))["sr"]
            shipped = self._shipped(trainer, module, config) if stage == "val" else {}
            self._unchanging[stage] = {f"{stage}/sr_silent": silent, **shipped}
        figures = {f"{stage}/{k}": v for k, v in self._figures(trainer, module, config).items()}
        for tag, value in (figures | self._unchanging[stage]).items():
            module.log(tag, value, prog_bar=tag.endswith("val/sr"), sync_dist=True)

    def _shipped(self, trainer: Trainer, own: LearnedModule, config: Any) -> dict[str, float]:
        reference = reference_for(self._models.training)
        if config.preset != self._models.training.shipped:  # its pretrained base may not be here
            return {}
        if not fits(reference, _NAME, self._models.bundle):
            return {}
        module = reference.load(_NAME, type(own))
        trainer.precision_plugin.convert_module(module).to(own.device)
        figures = self._figures(trainer, module, config)
        loader: Any = trainer.val_dataloaders
        figures |= module.means_over(map(trainer.strategy.batch_to_device, loader))
        return {f"shipped/{name}": value for name, value in figures.items()}

    def _figures(self, trainer: Trainer, module: LearnedModule, config: Any) -> dict[str, float]:
        models = self._models
        instances = spread(self._corpus.edh_instances(config.split), self._episodes)
        models.stand_in(_NAME, module)
        built = models.build(models.settled(config), instances, self._answerer)
        for network in models.networks.values():
            trainer.precision_plugin.convert_module(network).to(trainer.strategy.root_device)
        with trainer.precision_plugin.forward_context():
            records = play(self._corpus, config, built, self._answerer, instances)
        rates = measure(official_metrics(), records)
        figures = {"sr": rates["sr"], "gc": rates["gc"]}
        figures["questions"] = fmean(len(record.consultations) for record in records)
        scores = map(plan_rouge_l, (record.first_plan for record in records), instances)
        if used := [score for score in scores if score is not None]:
            figures["plan_rouge_l"] = fmean(used)
        return figures
