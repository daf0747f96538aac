"""The paper's agent, built from its config and its bundle."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from elba_pl.agent.confusion import ConfusionMeasure, EntropyConfusion, GradientConfusion
from elba_pl.agent.outside import (
    OutsideConfusion,
    OutsideEvaluator,
    OutsideGenerator,
    OutsidePlanner,
)
from elba_pl.assembly.models import BuiltAgent, BundleModels, answerer_knows_goal, asking_policy
from elba_pl.contracts.questioner import QuestionGenerator, TypedPlanner
from elba_pl.contracts.scene import Answerer
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.precision import Precision
from elba_pl.oracle.reference import RecordedPlanner
from elba_pl.paper_agent.actioner.et.inference import ETActioner, RecomputingActioner
from elba_pl.paper_agent.agent import ELBAAgent
from elba_pl.paper_agent.architectures import ACTIONERS, PLANNERS, ActionerArchitecture, entry_for
from elba_pl.paper_agent.calibration import calibrate, thresholds_for
from elba_pl.paper_agent.config import PaperConfig, PaperTrainConfig
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.executor import Executor
from elba_pl.paper_agent.generator.module import GeneratorModule
from elba_pl.paper_agent.generator.network import CandidateExtractor, T5QuestionGenerator
from elba_pl.paper_agent.module_configs import Quirks
from elba_pl.paper_agent.planner.effects import Forecast
from elba_pl.paper_agent.pointer.module import PointerModule
from elba_pl.paper_agent.pointer.network import PointerNetwork
from elba_pl.paper_agent.proposer import Proposer
from elba_pl.paper_agent.questioner import Questioner, Ranker
from elba_pl.rollout.rules import Rules
from elba_pl.settings.evaluation import detector_file
from elba_pl.settings.presets import refuse_unread
from elba_pl.settings.workspace import runs_folder
from elba_pl.sim.backend import Backend, Point
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.instance import Instance
from elba_pl.training.bundle.bundle import Bundle, copy_missing, is_reference

_THRESHOLDS = {"entropy": ("action", "object"), "gradient": ("gradient",)}


class PaperModels(BundleModels):
    training = PaperTrainConfig

    def __init__(self, corpus: Corpus | None, config: PaperConfig, memos: Path | None = None):
        super().__init__(corpus, config, memos)
        self._recomputes = config.cache == "none"
        self._planners: dict[tuple[int, int], TypedPlanner] = {}  # so that rows share their plans

    @cached_property
    def architecture(self) -> ActionerArchitecture:
        self.require(["actioner"])
        return entry_for(ACTIONERS, self.bundle.recipe("actioner").arguments)

    @property
    def precision(self) -> Precision:
        # As TEACh runs its E.T.; rounding can flip its choices.
        return "32-true" if self.bundle.is_imported("actioner") else super().precision

    def used_by(self, config: PaperConfig) -> list[str]:
        uses = {
            "actioner": True,
            "planner": self._plans(config) and not config.planner,
            "generator": config.asks and not config.generator and config.qa != "oracle",
            "evaluator": config.asks and config.choice == "evaluator" and not config.evaluator,
            "pointer": config.pointer == "learned",
        }
        return [name for name, is_used in uses.items() if is_used]

    def settled(self, config: PaperConfig) -> PaperConfig:
        """Fill in whether it tracks, and the thresholds that its timing needs."""
        if self.architecture.sees_masks and (config.pointer == "learned" or detector_file(config)):
            raise ElbaError(
                f"{self.bundle.root}: its Actioner sees the simulator's masks, and clicks by them. "
                "Pass --pointer masks, or the weights of an E.T."
            )
        config = super().settled(config)
        self.bundle.warn_of_other_frames("actioner", "official" if config.sim == "thor" else "twin")
        if not config.asks:
            return config
        if config.track is None:
            config = replace(config, track=self.architecture.listens or config.ask == "subgoal")
            refuse_unread(config, config.traits())
        names = () if config.confusion else _THRESHOLDS.get(config.ask, ())
        if unset := [name for name in names if getattr(config, f"{name}_threshold") is None]:
            # What is kept for the goal does not limit the Planner's own answers.
            budget = None if answerer_knows_goal(config, None) else config.budget
            stored = ranks.share(lambda: thresholds_for(self.bundle, budget))
            config = replace(config, **{f"{n}_threshold": getattr(stored, n) for n in unset})
        return config

    def require(self, names: Sequence[str]) -> dict[str, str]:
        hashes = super().require(names)
        if self.trainer and "actioner" in names:
            self.trainer.finish()
        return hashes

    def description(self, config: PaperConfig) -> dict[str, Any]:
        return super().description(config) | {"actioner": self.architecture.label}

    def calibrate(self, config: PaperConfig, budgets: Sequence[int]) -> tuple[Path, dict[Any, Any]]:
        """Store thresholds with the Actioner, or with a copy if it is the shipped one."""
        silent, corpus = replace(config, ask="never"), self.corpus
        assert corpus is not None
        if is_reference(self.bundle):
            self.bundle, shipped = Bundle(runs_folder(corpus, config)), self.bundle
            copy_missing(shipped, self.bundle, self.training.module_names)
        with self.running(self.used_by(silent)):
            built = self.build(silent)
            found = ranks.share(lambda: calibrate(self.bundle, corpus, silent, built, budgets))
        return self.bundle.root, {**found.by_budget, "none": found.no_budget}

    def build(
        self,
        config: PaperConfig,
        instances: Sequence[Instance] = (),
        answerer: Answerer | None = None,
    ) -> BuiltAgent:
        built = self._silent(config, instances)
        if not config.asks:
            return built
        executor = built.agent
        assert isinstance(executor, Executor) and executor.planner
        own = OutsideEvaluator(config.evaluator) if config.evaluator else None
        questioner = Questioner(
            executor.planner,
            self.proposer(config),
            own or (self.ranker() if config.choice == "evaluator" else None),
            config,
            answerer_knows_goal(config, answerer),
            answerer_sees_room=bool(instances) and config.answerer == "scene",
        )
        agent = ELBAAgent(executor, _confusion(config), asking_policy(config), questioner)
        on_queued = None if self._recomputes else questioner.prepare
        built = replace(built, agent=agent, on_queued=on_queued)
        is_alone = config.qa in ("planner", "generated") and not questioner.answerer_knows_goal
        return built if is_alone else built.answered(config, answerer)

    def _silent(self, config: PaperConfig, instances: Sequence[Instance]) -> BuiltAgent:
        kind, actioner = self.architecture, self.actioner()
        planner = self.planner(config, instances) if self._plans(config) else None
        tracks = config.track or kind.sees_masks
        executor = kind.executor(
            actioner, planner, config if tracks else replace(config, replans=0)
        )
        size, quirks = actioner.config.frame_size, getattr(actioner.config, "quirks", Quirks())
        shown = Rules(size, masks=kind.sees_masks, sees_history=kind.sees_history)
        identity = {} if quirks == Quirks() else {"quirks": asdict(quirks)}
        built = BuiltAgent(executor, shown, identity=identity)
        if config.pointer == "learned":
            pointer = self.pointer()

            def point(room: Backend, object_class: str) -> Point | None:
                return pointer.point(room.render(pointer.frame_size).frame, object_class)

            built = replace(built, shown=replace(shown, pointer=point))
        else:
            built = built.pointing(config)
        if kind.sees_masks:
            built = built.given("instance masks of the classes that it has chosen, as input")
        if planner and config.planner == "recorded":
            built = built.given("recorded sub-goals, as its plan")
        return built

    def _plans(self, config: PaperConfig) -> bool:
        return config.asks or self.architecture.sees_masks

    def actioner(self) -> Any:
        actioner = self.load("actioner", self.architecture.module).actioner
        if self._recomputes and isinstance(actioner, ETActioner):
            return RecomputingActioner(actioner.network, actioner.vocabulary)
        return actioner

    def planner(self, config: PaperConfig, instances: Sequence[Instance] = ()) -> TypedPlanner:
        """Return the Planner that the settings name."""
        if config.planner == "recorded":
            return RecordedPlanner(instances)
        if config.planner:
            return OutsidePlanner(config.planner)
        samples, seed = key = config.plan_samples, config.seed
        if key not in self._planners:
            kind: Any = entry_for(PLANNERS, self.bundle.recipe("planner").arguments)
            network = self.load("planner", kind.module).network
            memo = self.memo("plans", Forecast, "planner", samples, seed)
            self._planners[key] = kind.planner(network, samples, memo, seed)
        return self._planners[key]

    def proposer(self, config: PaperConfig, has_generator: bool = True) -> Proposer:
        generator: QuestionGenerator | None = None
        if has_generator and config.qa != "oracle":
            generator = OutsideGenerator(config.generator) if config.generator else self.generator
        extractor, templates = CandidateExtractor(config.spacy_pipeline), config.qa != "generated"
        return Proposer(extractor, generator, templates, config.fit_filter, not self._recomputes)

    @cached_property
    def generator(self) -> T5QuestionGenerator:
        network = self.load("generator", GeneratorModule).network
        network.memo = self.memo("questions", str, "generator")
        return network

    def ranker(self) -> Ranker:
        network = self.load("evaluator", EvaluatorModule).network
        is_learning = "evaluator" not in self.networks
        return Ranker(network, self.memo("embeddings", bytes, "evaluator"), is_learning)

    def pointer(self) -> PointerNetwork:
        return self.load("pointer", PointerModule).network


def _confusion(config: PaperConfig) -> ConfusionMeasure:
    if config.confusion:
        return OutsideConfusion(config.confusion)
    # Other timings record the entropy too, and need no threshold for it.
    action, obj, gradient = (
        math.inf if value is None else value
        for value in (config.action_threshold, config.object_threshold, config.gradient_threshold)
    )
    if config.ask == "gradient":
        return GradientConfusion(gradient)
    return EntropyConfusion(action, obj)
