"""The interface behind which an agent builds itself, and the loading of its bundle's modules."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import nn

from elba_pl.agent.outside import OutsidePolicy
from elba_pl.agent.timing import AskingPolicy, NamedPolicy
from elba_pl.contracts.agent import RolloutAgent
from elba_pl.contracts.scene import GOAL_THROUGH_ANSWERS, Answerer, knows_goal
from elba_pl.contracts.timeline import Briefing
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.precision import (
    Precision,
    arithmetic_of,
    choose_precision,
    default_accelerator,
)
from elba_pl.learning.pretrained import REFETCH, frozen_hash, merge_adapters
from elba_pl.oracle.pointer import true_percept
from elba_pl.perception.detector import load_detector
from elba_pl.perception.noise import noisy_percept
from elba_pl.rollout.rules import Rules
from elba_pl.settings.evaluation import AgentConfig, EvalConfig, detector_file
from elba_pl.settings.presets import configure
from elba_pl.storage.cache import cache_root
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import code_hash, hash_files, hash_value
from elba_pl.storage.memo import Memo
from elba_pl.storage.plugins import plugin_class
from elba_pl.storage.stopwatch import phase
from elba_pl.teach.instance import Instance
from elba_pl.training.bundle.bundle import (
    Bundle,
    Module,
    default_bundle,
    is_borrowed,
    is_reference,
    source_of,
    started_from_reference,
)
from elba_pl.training.config import TrainConfig
from elba_pl.training.training import Training

DEFAULT_FRAME_SIZE = 64


@dataclass(frozen=True)
class BuiltAgent:
    """An agent and its terms.

    Attributes:
        shown: What it sees, and how it clicks.
        truth: What reaches it beyond dialogue, frames and its own actions. These are run keys.
        identity: Whatever else a run's key must hold of it.
        on_queued: Hears of episodes before they begin, to work ahead.
        listens: Whether it takes messages that it did not ask for.
        slots: Most episodes that it can play at once, if there is a limit.
    """

    agent: RolloutAgent
    shown: Rules
    truth: tuple[str, ...] = ()
    identity: dict[str, Any] = field(default_factory=dict)
    on_queued: Callable[[Sequence[Briefing]], None] | None = None
    listens: bool = False
    slots: int | None = None

    def rules(self, config: EvalConfig) -> Rules:
        """Return what it is shown, with an evaluation's limits."""
        return replace(
            self.shown,
            max_traj_steps=config.max_traj_steps,
            max_api_fails=config.max_api_fails,
            seed=config.seed,
            is_rough=config.sim == "rough",
            is_stored=config.cache != "none",
            budget=config.budget if config.asks else 0,
            price=config.price,
        )

    def given(self, *truth: str) -> "BuiltAgent":
        return replace(self, truth=(*self.truth, *truth))

    def perceiving(self, config: Any) -> "BuiltAgent":
        """Return it with the percept that an evaluation's `PerceptionConfig` describes."""
        is_noisy = config.perception == "noisy"
        noise = partial(noisy_percept, config, config.seed) if is_noisy else None
        built = replace(self, shown=replace(self.shown, perceive=true_percept, noise=noise))
        return built.given(
            f"instance masks, depth and the states of objects in view{', with noise' * is_noisy}"
        )

    def pointing(self, config: EvalConfig) -> "BuiltAgent":
        """Return it with the detector that the config names, or else with true masks."""
        if (path := detector_file(config)) is None:
            return self.given("instance masks, for pointing")
        if not path.is_file():
            raise ElbaError(f"{path}: no detector. {REFETCH} Or pass --pointer masks.")
        shown = replace(self.shown, detector=load_detector(path, ranks.own_device()).point)
        identity = self.identity | {"detector_hash": hash_files([path])}
        return replace(self, shown=shown, identity=identity)

    def answered(self, config: EvalConfig, answerer: Answerer | None) -> "BuiltAgent":
        """Return it with the ground truth that its answerer passes on."""
        through = {
            "the scene, through answers": True,
            "the goal and the recorded sub-goals, through answers": _is_told(config, answerer),
            GOAL_THROUGH_ANSWERS: config.answerer in ("goal", "llm"),
        }
        return self.given(*(truth for truth, is_used in through.items() if is_used and config.asks))


def answerer_knows_goal(config: EvalConfig, answerer: Answerer | None) -> bool:
    """Return whether it is of any use to ask what to do."""
    return config.answerer in ("goal", "llm", "commander") or _is_told(config, answerer)


def _is_told(config: EvalConfig, answerer: Answerer | None) -> bool:
    """Ask the answerer if it is built, as it may say so in `__init__`; else ask its class."""
    if answerer is None and "answerer" in config.plugins:  # such as the chat's
        answerer = plugin_class("--answerer", config.answerer)
    return answerer is not None and knows_goal(answerer)


_MEMO_MAKERS = ("contracts", "language", "learning")  # with the agent's own package


class Models(ABC):
    """Builds the agent that a config describes. This base has no trained modules.

    Attributes:
        networks: Those that are loaded so far, for a Trainer to place on its device.
    """

    def __init__(self, corpus: Corpus | None, config: Any, memos: Path | None = None) -> None:
        """`memos` is a folder for plans, questions and embeddings, in place of the cache's."""
        self.corpus = corpus
        self.networks: dict[str, nn.Module] = {}

    @abstractmethod
    def build(
        self, config: Any, instances: Sequence[Instance] = (), answerer: Answerer | None = None
    ) -> BuiltAgent:
        """Return the agent. Without `instances`, it is in someone else's simulator."""

    def build_steered(
        self, config: Any, instances: Sequence[Instance], answerer: Answerer
    ) -> BuiltAgent:
        """Return the agent as one that waits to be told when to ask, for `ELBA/Ask-v0`."""
        raise ElbaError("Ask-v0 plays the goal agent. Use the preset cpu.")

    def settled(self, config: Any) -> Any:
        """Make sure of the weights, and return the config with all that they decide filled in."""
        return config

    def identity(self, config: Any) -> dict[str, Any]:
        """Return what a run's key holds of the weights, once the agent is built."""
        return {"weights": {}, "base_weights": {}}

    def description(self, config: Any) -> dict[str, Any]:
        """Return what a result says of the weights in words."""
        return {"weights_origin": None, "actioner": None}

    @property
    def precision(self) -> Precision:
        """The precision that evaluations choose on this device."""
        return "32-true"


def open_models(corpus: Corpus | None, config: EvalConfig, memos: Path | None = None) -> Any:
    """Return the `Models` of the agent that a config describes."""
    return pkgutil.resolve_name(config.models)(corpus, config, memos)


def asking_policy(config: AgentConfig) -> AskingPolicy:
    if config.policy:
        return OutsidePolicy(config.policy)
    return NamedPolicy(config.ask, config.interval, config.seed)


class BundleModels(Models):
    """An agent with a bundle, whose modules are loaded once, and only when needed."""

    training: ClassVar[type[TrainConfig]]

    def __init__(self, corpus: Corpus | None, config: AgentConfig, memos: Path | None = None):
        super().__init__(corpus, config)
        self._memos, self._cache = memos or cache_root() / "questions", config.cache
        self._device = torch.device("cpu")  # of the networks, unless a Trainer has them
        self._modules: dict[str, Any] = {}
        self._learning: str | None = None
        self._bases: dict[str, str | None] = {}
        self.train_config = configure(self.training, config.preset)
        named = config.weights and Bundle.named(config.weights, self.training.module_names)
        self.bundle = named or default_bundle(corpus, config, self.training)
        self.bundle.watch()
        # A bundle that the user names is theirs, and is never trained into.
        is_own = corpus and not named and not is_reference(self.bundle)
        self.trainer = (
            Training(corpus, self.train_config, self.bundle) if corpus and is_own else None
        )

    @abstractmethod
    def used_by(self, config: Any) -> list[str]:
        """Return the modules that the agent loads under these settings."""

    def settled(self, config: Any) -> Any:
        """A module that is standing in is still learning. No other may be."""
        if not self.trainer and not self._learning:
            self.bundle.refuse_unfinished(self.training.module_names)
        self.require([name for name in self.used_by(config) if name != self._learning])
        return config

    def calibrate(self, config: Any, budgets: Sequence[int]) -> tuple[Path, dict[Any, Any]]:
        """Store confusion thresholds, and return the bundle's folder and those by budget."""
        raise ElbaError(f"{self.bundle.root}: its agent has no thresholds to calibrate.")

    def require(self, names: Sequence[str]) -> dict[str, str]:
        """Make sure of these modules, and return the hashes of their weights."""
        if self.trainer:
            self.trainer.train_missing(name for name in names if name in self.train_config.modules)
        return {name: self.source(name).weights_hash(name) for name in names}

    def source(self, name: str) -> Bundle:
        return source_of(self.bundle, name, self.training)

    def identity(self, config: Any) -> dict[str, Any]:
        names = self.used_by(config)
        return {
            "weights": self.require(names),
            "base_weights": {name: base for name in names if (base := self._bases.get(name))},
            "recipes": hash_value([self.source(name).recipe(name).arguments for name in names]),
        }

    def description(self, config: Any) -> dict[str, Any]:
        names = self.used_by(config)
        return {"weights_origin": self._origin(names) if names else None, "actioner": None}

    @property
    def precision(self) -> Precision:
        # Never fp16, which T5 does not survive: a silent row must compute as the asking ones do.
        return choose_precision(default_accelerator(), survives_fp16=False)

    def load(self, name: str, kind: type[Module]) -> Module:
        if name not in self._modules:
            with phase("loading"):
                module = self.source(name).load(name, kind)
                self._bases[name] = frozen_hash(module.network)
            merge_adapters(module.network)
            self._modules[name], self.networks[name] = module, module.network.to(self._device)
        loaded: Module = self._modules[name]
        return loaded

    def stand_in(self, name: str, module: LearnedModule) -> None:
        """Use a module that is still learning, in place of the bundle's. Nothing of it is kept."""
        self._modules[name], self._learning = module, name
        self.networks.pop(name, None)

    def memo(self, name: str, kind: Any, module: str, *settings: object) -> Memo[Any]:
        """Return a store for what a loaded module makes of its inputs, under these settings."""
        if self._cache != "disk" or module not in self.networks:
            return Memo(name, capacity=0) if self._cache == "none" else Memo(name)
        source, package = self.source(module), type(self).__module__.split(".")[1]
        weights = source.weights_hash(module), self._bases[module], source.recipe(module)
        made_by = hash_value(code_hash(*_MEMO_MAKERS, package), weights, settings)

        def file() -> Path:  # a Trainer chooses device and precision after the network is loaded
            key = hash_value(made_by, arithmetic_of(self.networks[module]))
            return self._memos / f"{name}-{key}.sqlite"

        return Memo(name, kind, file)

    @contextmanager
    def running(self, names: Sequence[str]) -> Iterator[None]:
        """Run networks without a Trainer, on the device and in the precision of an evaluation.

        Args:
            names: All the modules that the block uses. Any training must end before it begins.
        """
        self.require(names)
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

    def _origin(self, used: Sequence[str]) -> str:
        """Where the weights of these modules came from, in words."""
        bundle, names = self.bundle, [name for name in used if self.bundle.has(name)]
        kinds = " and ".join(sorted({self.source(name).recipe(name).data_kind for name in used}))
        if is_reference(bundle):
            return f"the reference weights that ship with elba_pl (data: {kinds})"
        warm = [name for name in names if bundle.recipe(name).started_from]
        from_reference = [name for name in warm if started_from_reference(bundle, name)]
        ties = {
            "copied from the reference": [name for name in names if is_borrowed(bundle, name)],
            "from the reference": [name for name in used if name not in names],
            "started from the reference": from_reference,
            "started from other weights": [name for name in warm if name not in from_reference],
        }
        for name in (name for name in names if bundle.recipe(name).subclass):
            ties.setdefault(f"trained as {bundle.recipe(name).subclass}", []).append(name)
        notes = "".join(f"; {', '.join(tied)} {tie}" for tie, tied in ties.items() if tied)
        return f"{bundle.root} (data: {kinds}{notes})"
