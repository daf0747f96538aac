"""The trained modules of a bundle, loaded once and only when needed."""

from functools import cache, cached_property

from torch import nn

from elba_pl.actioner.inference import ETActioner
from elba_pl.actioner.module import ActionerModule
from elba_pl.agent.proposer import Proposer
from elba_pl.agent.ranker import Ranker
from elba_pl.apps.config import EvalConfig
from elba_pl.contracts.plugins import build_plugin
from elba_pl.contracts.questioner import Planner, QuestionGenerator
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.t5_module import T5Module
from elba_pl.planner.consensus import ConsensusPlanner
from elba_pl.planner.module import PlannerModule
from elba_pl.planner.network import T5Planner
from elba_pl.qa_evaluator.module import EvaluatorModule
from elba_pl.qa_generator.candidates import CandidateExtractor
from elba_pl.qa_generator.module import GeneratorModule
from elba_pl.qa_generator.network import T5QuestionGenerator
from elba_pl.storage.hashing import hash_value
from elba_pl.training.bundle import Bundle, Module
from elba_pl.training.config import ModuleName, TrainConfig
from elba_pl.training.presets import configure
from elba_pl.training.recipes import Training
from elba_pl.training.workspace import runs_folder


def modules_used(config: EvalConfig) -> list[ModuleName]:
    uses: dict[ModuleName, bool] = {
        "actioner": config.agent == "elba",
        "planner": config.asks and not config.planner,
        "generator": config.asks and not config.generator and config.qa != "oracle",
        "evaluator": config.asks,
    }
    return [name for name, is_used in uses.items() if is_used]


class Models:
    def __init__(self, corpus: Corpus | None, config: EvalConfig) -> None:
        self.networks: dict[str, nn.Module] = {}  # those loaded so far
        self._training = None
        if config.weights:  # a bundle that the user names is theirs: it is never trained into
            self.bundle = Bundle(config.weights)
        else:
            assert corpus is not None
            self.bundle = Bundle(runs_folder(corpus, config))
            self._training = Training(corpus, configure(TrainConfig, config.preset), self.bundle)
        self._proposers: dict[str, Proposer] = {}
        self._consensus = cache(lambda samples: ConsensusPlanner(self._planner_network, samples))

    def require(self, names: list[ModuleName]) -> dict[str, str]:
        """Make sure of these modules, and return the hashes of their weights."""
        if self._training:
            self._training.train_missing(names)
        return {name: self.bundle.weights_hash(name) for name in names}

    def _load(self, name: ModuleName, kind: type[Module]) -> Module:
        module = self.bundle.load(name, kind)
        if isinstance(module, T5Module):
            module.network.merge_adapters()
        self.networks[name] = module.network
        return module

    @cached_property
    def actioner(self) -> ETActioner:
        return self._load("actioner", ActionerModule).actioner

    @cached_property
    def _planner_network(self) -> T5Planner:
        return self._load("planner", PlannerModule).network

    @cached_property
    def _generator_network(self) -> T5QuestionGenerator:
        return self._load("generator", GeneratorModule).network

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self._load("evaluator", EvaluatorModule).network)

    def planner(self, config: EvalConfig) -> Planner:
        if config.planner:
            return build_plugin("--planner", config.planner, Planner)
        if config.plan_samples:
            return self._consensus(config.plan_samples)
        return self._planner_network

    def proposer(self, config: EvalConfig) -> Proposer:
        """One for each setting, so that the rows of a table share its plans and questions."""
        key = hash_value(
            config.qa, config.planner, config.plan_samples, config.generator, config.spacy_pipeline
        )
        if key not in self._proposers:
            self._proposers[key] = Proposer(
                self.planner(config),
                CandidateExtractor(config.spacy_pipeline),
                self._generator(config),
                use_templates=config.qa != "generated",
            )
        return self._proposers[key]

    def _generator(self, config: EvalConfig) -> QuestionGenerator | None:
        if config.qa == "oracle":
            return None
        if config.generator:
            return build_plugin("--generator", config.generator, QuestionGenerator)
        return self._generator_network
