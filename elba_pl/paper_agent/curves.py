"""What the paper's modules show after each epoch: validation episodes, plans and questions."""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean
from typing import Any

from lightning import Callback, LightningModule, Trainer

from elba_pl.assembly.models import BuiltAgent
from elba_pl.contracts.questioner import Planner
from elba_pl.contracts.records import BROKEN, EpisodeRecord
from elba_pl.contracts.scene import Answerer
from elba_pl.contracts.timeline import Briefing, Utterance, briefing_of, transcript
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.batches import spread
from elba_pl.learning.data import HELD_OUT, Stage
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.ranks import joined, own_part
from elba_pl.learning.rouge import plan_rouge_l, rouge_l
from elba_pl.learning.t5 import T5Module
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.paper_agent.architectures import ActionerArchitecture, PlannerArchitecture
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.generator.module import GeneratorData, GeneratorModule
from elba_pl.paper_agent.models import PaperModels
from elba_pl.paper_agent.planner.t5.module import plan_examples
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.metrics import rates_of
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.teach.instance import EdhInstance
from elba_pl.teach.subgoals import SEPARATOR
from elba_pl.training.board import film_strip, has_board, show_picture, show_table
from elba_pl.training.bundle.bundle import fits, reference_for

log = logging.getLogger(__name__)

_SAMPLES = 8
_UTTERANCES = 2  # of a dialogue's end

_Case = tuple[Briefing, str]  # with the human's plan


class Curves(Callback, ABC):
    """Goes with its module to any Trainer, and measures it after each validation and test."""

    @abstractmethod
    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        """Log figures under `stage/`, for the split `HELD_OUT[stage]`."""

    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        is_partial = trainer.sanity_checking and trainer.num_sanity_val_steps != math.inf
        if not is_partial:
            self._measure_own(trainer, pl_module, "val")

    def on_test_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._measure_own(trainer, pl_module, "test")

    def _measure_own(self, trainer: Trainer, module: LightningModule, stage: Stage) -> None:
        """A Trainer keeps a module's callbacks when it goes on to another module."""
        if isinstance(module, LearnedModule) and self in module.curves:
            self.measure(trainer, module, stage)


class SuccessRateCurves(Curves):
    """Logs SR and GC of the silent agent, and shows its first episode."""

    def __init__(self, corpus: Corpus, architecture: ActionerArchitecture) -> None:
        self.corpus, self.architecture = corpus, architecture

    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        config = PaperConfig(split=HELD_OUT[stage], max_traj_steps=module.config.val_max_steps)
        instances = spread(self.corpus.edh_instances(config.split), module.schedule.val_examples)
        actioner: Any = module.actioner
        shown = Rules(actioner.config.frame_size, sees_history=self.architecture.sees_history)
        built = BuiltAgent(self.architecture.executor(actioner, None, config), shown)
        with trainer.precision_plugin.forward_context():
            records = play(self.corpus, config, built, SceneAnswerer(), instances)
        for name, value in rates_of(records).items():
            module.log(f"{stage}/{name}", value, prog_bar=name == "sr", sync_dist=True)
        if stage == "val" and has_board(trainer):
            start = self.corpus.twin_at(config.split, instances[0])
            show_picture(trainer, "episode", film_strip(start, records[0]))


class PlanSamples(Curves):
    """Shows plans beside the humans', and logs their Rouge-L where the module does not."""

    def __init__(self, corpus: Corpus, architecture: PlannerArchitecture) -> None:
        self.corpus, self.architecture = corpus, architecture

    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        briefings = map(briefing_of, self.corpus.edh_instances(HELD_OUT[stage]))
        humans = (example.plan for example in plan_examples(self.corpus, HELD_OUT[stage]))
        cases = spread(list(zip(briefings, humans, strict=True)), module.schedule.val_examples)
        planner = self.architecture.planner(module.network, 0)
        if not isinstance(module, T5Module):
            plans = joined(_plans(planner, own_part(cases)))
            score = fmean(map(rouge_l, plans, (human for _, human in cases)))
            module.log(f"{stage}/rouge_l", score, prog_bar=True, sync_dist=True)
        if stage == "val" and has_board(trainer):
            shown = spread(cases, _SAMPLES)
            rows = [
                (_ending(briefing.dialogue), plan, human)
                for (briefing, human), plan in zip(shown, _plans(planner, shown), strict=True)
            ]
            show_table(trainer, "plans", [("Dialogue", "Planner", "Human"), *rows])


class QuestionSamples(Curves):
    def __init__(self, data: GeneratorData) -> None:
        self.data = data

    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        assert isinstance(module, GeneratorModule)
        if stage == "val" and has_board(trainer):
            shown = spread(self.data.val_examples, _SAMPLES)
            questions = module.network.complete(module.texts(shown)[0])
            rows = [
                (_ending(example.dialogue), example.answer, question, example.question)
                for example, question in zip(shown, questions, strict=True)
            ]
            show_table(trainer, "questions", [("Dialogue", "Answer", "Generator", "Human"), *rows])


def _plans(planner: Planner, cases: Sequence[_Case]) -> list[str]:
    return [SEPARATOR.join(plan) for plan in planner.plan([briefing for briefing, _ in cases])]


def _ending(dialogue: Sequence[Utterance]) -> str:
    return transcript(dialogue[-_UTTERANCES:])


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
        if not fits(reference, "evaluator", self._models.bundle):
            return {}
        module = reference.load("evaluator", type(own))
        trainer.precision_plugin.convert_module(module).to(own.device)
        figures = self._figures(trainer, module, config)
        loader: Any = trainer.val_dataloaders
        figures |= module.means_over(map(trainer.strategy.batch_to_device, loader))
        return {f"shipped/{name}": value for name, value in figures.items()}

    def _figures(self, trainer: Trainer, module: LearnedModule, config: Any) -> dict[str, float]:
        models = self._models
        instances = spread(self._corpus.edh_instances(config.split), self._episodes)
        models.stand_in("evaluator", module)
        built = models.build(models.settled(config), instances, self._answerer)
        for network in models.networks.values():
            trainer.precision_plugin.convert_module(network).to(trainer.strategy.root_device)
        with trainer.precision_plugin.forward_context():
            records = play(self._corpus, config, built, self._answerer, instances)
        rates = rates_of(records)
        figures = {"sr": rates["sr"], "gc": rates["gc"]}
        figures["questions"] = fmean(len(record.consultations) for record in records)
        scores = map(plan_rouge_l, (record.first_plan for record in records), instances)
        if used := [score for score in scores if score is not None]:
            figures["plan_rouge_l"] = fmean(used)
        return figures
