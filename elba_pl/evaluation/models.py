"""The trained modules of a bundle, loaded once and only when needed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch
from torch import nn

from elba_pl.agent.asking.config import ProposerConfig
from elba_pl.contracts.goals import GoalBelief
from elba_pl.contracts.questioner import Planner, QuestionGenerator, TypedPlanner
from elba_pl.contracts.readings import Reader
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.config import EvalConfig, InstancesConfig
from elba_pl.evaluation.default_weights import default_bundle
from elba_pl.evaluation.following import follows_goals
from elba_pl.evaluation.outside.asking import OutsideGenerator, OutsidePlanner
from elba_pl.goal_agent.belief.module import BeliefModule
from elba_pl.goal_agent.belief.planning import LearnedGoalPlanner
from elba_pl.goal_agent.evaluator.module import GainNetwork, GoalEvaluatorModule
from elba_pl.goal_agent.reader.module import ReaderModule
from elba_pl.goal_agent.reader.reading import LearnedReader
from elba_pl.learning import ranks
from elba_pl.learning.adapters import merge_adapters
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.packing import pack_linears
from elba_pl.learning.precision import (
    Precision,
    arithmetic_of,
    choose_precision,
    default_accelerator,
)
from elba_pl.learning.pretrained import frozen_hash
from elba_pl.llm.client import client_for
from elba_pl.llm.reader import LLMReader
from elba_pl.oracle.reference import RecordedPlanner
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.generator.candidates import CandidateExtractor
from elba_pl.paper_agent.generator.module import GeneratorModule
from elba_pl.paper_agent.generator.network import T5QuestionGenerator
from elba_pl.paper_agent.planner.adapter import PlannerAdapter
from elba_pl.paper_agent.planner.config import PlanningConfig
from elba_pl.paper_agent.proposer import Proposer
from elba_pl.paper_agent.ranker import Ranker
from elba_pl.settings.presets import configure
from elba_pl.storage.cache import cache_root
from elba_pl.storage.hashing import hash_value
from elba_pl.storage.memo import Memo
from elba_pl.storage.own_code import code_hash
from elba_pl.storage.stopwatch import phase
from elba_pl.teach.instance import Instance
from elba_pl.training.architectures.base import ActionerArchitecture
from elba_pl.training.architectures.table import ACTIONERS, actioner_in, planner_in
from elba_pl.training.bundle.bundle import Bundle, Module
from elba_pl.training.bundle.reference import (
    is_borrowed,
    is_reference,
    source_of,
    started_from_reference,
)
from elba_pl.training.config import PORTABLE, ModuleName, TrainConfig
from elba_pl.training.recipes import Training

_MEMO_MAKERS = ("contracts", "language", "learning", "paper_agent", "goal_agent")


class Models:
    def __init__(
        self, corpus: Corpus | None, config: EvalConfig, memos: Path | None = None
    ) -> None:
        """`memos` is a folder for plans, questions and embeddings, in place of the cache's."""
        self._memos = memos or cache_root() / "questions"
        self.networks: dict[str, nn.Module] = {}  # those loaded so far
        self._device = torch.device("cpu")  # of the networks, unless a Trainer has them
        self._training = None
        named = config.weights and Bundle.named(config.weights)
        self.bundle = named or default_bundle(corpus, config)
        self.bundle.watch()
        # A bundle that the user names is theirs, and is never trained into.
        if corpus and not config.weights and not is_reference(self.bundle):
            self._training = Training(corpus, configure(TrainConfig, config.preset), self.bundle)
        self._proposers: dict[str, Proposer] = {}
        self._cache, self._text_precision = config.cache, config.text_precision
        self._bases: dict[str, str | None] = {}
        self._planner = cache(self._trained_planner)
        self._goal_planner = cache(self._trained_belief)

    @property
    def may_train(self) -> bool:
        return self._training is not None

    def has(self, name: ModuleName) -> bool:
        """Return whether the bundle holds a module, or will train it when it is needed."""
        will_train = self._training is not None and name in self._training.config.modules
        return will_train or self.bundle.has(name)

    @property
    def has_belief(self) -> bool:
        return self.has("belief")

    @cached_property
    def architecture(self) -> ActionerArchitecture[Any]:
        """The Actioner's entry in the table, which is known even before it is trained."""
        if self._training:
            return ACTIONERS[self._training.config.actioner.architecture]
        return actioner_in(self.bundle)

    def follows_goals(self, config: EvalConfig) -> bool:
        """Return whether these weights, under these settings, follow goals and not plans."""
        if config.agent != "elba":
            return False
        return follows_goals(config, self.architecture.sees_masks, self.has_belief)

    def settled(self, config: EvalConfig) -> EvalConfig:
        """Return the settings with `follow` decided, so that a result records it."""
        return replace(config, follow="goals" if self.follows_goals(config) else "plans")

    def used_by(self, config: EvalConfig) -> list[ModuleName]:
        if self.follows_goals(config):
            needs: dict[ModuleName, bool] = {
                "actioner": config.search == "actioner",
                "belief": config.planner != "goal",
                "reader": config.asks and config.reader == "learned",
                "generator": config.asks and not config.generator and config.qa != "oracle",
                "goal_evaluator": config.evaluates_goal_questions,
            }
            return [name for name, is_used in needs.items() if is_used]
        is_elba = config.agent == "elba"
        plans = is_elba and (config.asks or self.architecture.needs_planner)
        uses: dict[ModuleName, bool] = {
            "actioner": is_elba,
            "planner": plans and not config.planner,
            "generator": config.asks and not config.generator and config.qa != "oracle",
            "evaluator": config.asks,
        }
        return [name for name, is_used in uses.items() if is_used]

    def require(self, names: list[ModuleName]) -> dict[str, str]:
        """Make sure of these modules, and return the hashes of their weights."""
        if self._training:
            self._training.train_missing(name for name in names if name not in PORTABLE)
        return {name: source_of(self.bundle, name).weights_hash(name) for name in names}

    @property
    def precision(self) -> Precision:
        """The precision that evaluations choose on this device."""
        if self.bundle.is_imported("actioner"):
            return "32-true"  # as TEACh runs its E.T.; rounding can flip its choices
        # Never fp16, which T5 does not survive: a silent row must compute as the asking ones do.
        return choose_precision(default_accelerator(), survives_fp16=False)

    @contextmanager
    def running(self, names: Sequence[ModuleName]) -> Iterator[None]:
        """Run networks without a Trainer, on the device and in the precision of an evaluation.

        Args:
            names: All the modules that the block uses. Any training must end before it begins.
        """
        self.require(list(names))
        device, is_mixed = ranks.own_device(), self.precision == "bf16-mixed"
        self._move_to(device)
        try:
            with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=is_mixed):
                yield
        finally:
            self._move_to(torch.device("cpu"))

    def _move_to(self, device: torch.device) -> None:
        """Move the networks that are loaded, and those that will be."""
        self._device = device
        for network in self.networks.values():
            network.to(device)

    def base_hashes(self, names: Sequence[str]) -> dict[str, str]:
        """Of the pretrained weights in these modules, which a bundle only names."""
        return {name: found for name in names if (found := self._bases.get(name))}

    def origin(self, names: Sequence[str]) -> str:
        """Where the weights of these modules came from, in words."""
        shipped = [name for name in names if source_of(self.bundle, name) != self.bundle]
        names = [name for name in names if name not in shipped]
        kinds = " and ".join(sorted({self.bundle.recipe(name).data_kind for name in names}))
        if is_reference(self.bundle):
            return f"the reference weights that ship with elba_pl (data: {kinds})"
        warm = [name for name in names if self.bundle.recipe(name).started_from]
        from_reference = [name for name in warm if started_from_reference(self.bundle, name)]
        ties = {
            "copied from the reference": [n for n in names if is_borrowed(self.bundle, n)],
            "from the reference": shipped,
            "started from the reference": from_reference,
            "started from other weights": [name for name in warm if name not in from_reference],
        }
        notes = "".join(f"; {', '.join(tied)} {tie}" for tie, tied in ties.items() if tied)
        return f"{self.bundle.root} (data: {kinds}{notes})"

    def _load(self, name: ModuleName, kind: type[Module]) -> Module:
        with phase("loading"):
            module = source_of(self.bundle, name).load(name, kind)
            self._bases[name] = frozen_hash(module.network)
        merge_adapters(module.network)
        pack_linears(module.network, in_bf16=self._text_precision == "bf16")
        self.networks[name] = module.network.to(self._device)
        return module

    @cached_property
    def actioner(self) -> Any:
        """The trained `Actioner`, of the type that `architecture` says."""
        module = self._load("actioner", self.architecture.module)
        return self.architecture.actioner(module, recomputes=self._cache == "none")

    def _memo(self, name: str, kind: Any, module: ModuleName, *settings: object) -> Memo[Any]:
        """For what a module makes of its inputs, under these settings."""
        if self._cache != "disk":
            return Memo(name, capacity=0) if self._cache == "none" else Memo(name)
        network, recipe = self.networks[module], self.bundle.recipe(module)
        weights = self.bundle.weights_hash(module), self._bases[module], self._text_precision
        made_by = hash_value(code_hash(*_MEMO_MAKERS), weights, recipe, settings)

        def file() -> Path:  # a Trainer chooses device and precision after the network is loaded
            key = hash_value(made_by, arithmetic_of(network))
            return self._memos / f"{name}-{key}.sqlite"

        return Memo(name, kind, file)

    @cached_property
    def _planner_module(self) -> LearnedModule:
        return self._load("planner", planner_in(self.bundle).module)

    def _trained_planner(self, samples: int, seed: int) -> Planner:
        def memos(kind: Any, *settings: object) -> Memo[Any]:
            return self._memo("plans", kind, "planner", seed, *settings)

        return planner_in(self.bundle).planner(self._planner_module, samples, memos, seed)

    @cached_property
    def _belief_module(self) -> BeliefModule:
        return self._load("belief", BeliefModule)

    def _trained_belief(self, seed: int) -> LearnedGoalPlanner:
        module = self._belief_module
        memo = self._memo("beliefs", GoalBelief, "belief", seed)
        return LearnedGoalPlanner(module.network, module.config.samples, memo, seed)

    def goal_planner(self, config: EvalConfig) -> LearnedGoalPlanner:
        """Return the belief over goals. Only the seed changes it, so rows share its memo."""
        return self._goal_planner(config.seed)

    @cached_property
    def reader(self) -> LearnedReader:
        """The bundle's reader, or the shipped one if it has none.

        It is literal, since an agent can see for itself which of a word's meanings the room has.
        """
        return LearnedReader(self._load("reader", ReaderModule).network, is_literal=True)

    def reader_for(self, config: EvalConfig) -> Reader:
        """Return the reader that `--reader` names."""
        return LLMReader(client_for(config)) if config.reader == "llm" else self.reader

    @cached_property
    def goal_evaluator(self) -> GainNetwork:
        """The bundle's Evaluator of questions about the goal, or the shipped one."""
        return self._load("goal_evaluator", GoalEvaluatorModule).network

    @cached_property
    def trained_generator(self) -> T5QuestionGenerator:
        network = self._load("generator", GeneratorModule).network
        network.memo = self._memo("questions", str, "generator")
        return network

    @cached_property
    def ranker(self) -> Ranker:
        network = self._load("evaluator", EvaluatorModule).network
        return Ranker(network, self._memo("embeddings", bytes, "evaluator"))

    def planner(self, config: EvalConfig, instances: Sequence[Instance] = ()) -> TypedPlanner:
        """Return the Planner that the settings name, adapted if it gives only words."""
        if config.planner == "recorded":
            return RecordedPlanner(instances)
        if config.planner:
            return PlannerAdapter(OutsidePlanner(config.planner))
        planner = self._planner(config.plan_samples, config.seed if config.plan_samples else 0)
        return planner if isinstance(planner, TypedPlanner) else PlannerAdapter(planner)

    def proposer(self, config: EvalConfig, instances: Sequence[Instance] = ()) -> Proposer:
        """Return one for each setting, so that a table's rows share its plans and questions."""
        parts = (ProposerConfig, PlanningConfig, InstancesConfig)  # the last, for recorded plans
        settings = {name: value for part in parts for name, value in part.values_in(config).items()}
        key = hash_value(settings, config.seed)
        if key not in self._proposers:
            self._proposers[key] = Proposer(
                self.planner(config, instances),
                CandidateExtractor(config.spacy_pipeline),
                self.generator(config),
                config,
                remembers=self._cache != "none",
            )
        return self._proposers[key]

    def generator(self, config: EvalConfig) -> QuestionGenerator | None:
        """Return the QA Generator that the settings name; None if only templates are asked."""
        if config.qa == "oracle":
            return None
        if config.generator:
            return OutsideGenerator(config.generator)
        return self.trained_generator
