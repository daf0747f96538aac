"""An agent that is ready to play, with what it must be shown and the ground truth in that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from elba_pl.contracts.agent import RolloutAgent
from elba_pl.contracts.scene import GOAL_THROUGH_ANSWERS, Answerer, knows_goal
from elba_pl.contracts.timeline import Briefing
from elba_pl.learning import ranks
from elba_pl.learning.torch_files import REFETCH
from elba_pl.oracle.pointer import true_percept
from elba_pl.perception.detector import load_detector
from elba_pl.perception.noise import noisy_percept
from elba_pl.rollout.rules import Rules
from elba_pl.settings.evaluation import EvalConfig, detector_file
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_files
from elba_pl.storage.plugins import plugin_class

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
