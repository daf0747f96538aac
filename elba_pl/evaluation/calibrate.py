"""Confusion thresholds for a budget, from the silent agent's confusion at each step."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
from tqdm import tqdm

from elba_pl.agent.confusion import EntropyConfusion, GradientConfusion
from elba_pl.contracts.agent import Decision, SilentAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.timeline import Briefing
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.agents import build_executor
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.models import Models
from elba_pl.learning import ranks
from elba_pl.learning.batches import spread
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.paper_agent.executor import Executor
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.reference import REFERENCE, is_reference
from elba_pl.training.bundle.thresholds import (
    Calibration,
    Thresholds,
    calibrate_command,
    read_calibration,
    write_calibration,
)

log = logging.getLogger(__name__)

BUDGETS = (1, 3, 5, 10)
SPLITS = ("divided_val_seen", "divided_val_unseen")
_SPENT = 0.5  # share of the budget, on average; the rest is for the episodes that need more
_INSTANCES = 150  # of each split


class _Tracer(SilentAgent):
    """Acts as its executor does, and notes both measures of confusion at every step."""

    def __init__(self, executor: Executor, wait: int) -> None:
        self._executor, self._wait = executor, wait
        self.entropies: dict[str, list[float]] = defaultdict(list)
        self.gradients: dict[str, list[float]] = defaultdict(list)

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        self._executor.begin(briefings)

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        self._executor.observe(observations)
        belief = self._executor.belief(observations.keys())
        readings = EntropyConfusion(0, 0).measure(belief), GradientConfusion(0).measure(belief)
        for slot, entropy, gradient in zip(observations, *readings, strict=True):
            name = self._executor.episodes[slot].briefing.episode_id
            counts = self._executor.episodes[slot].search_steps >= self._wait
            on_object = entropy["object"] * entropy["interaction"]
            self.entropies[name].append(counts * max(entropy["action"], on_object))
            self.gradients[name].append(counts * gradient["gradient"])
        return self._executor.move(observations.keys())


def questions_asked(trace: Sequence[float], threshold: float, budget: int, gap: int) -> int:
    count, earliest = 0, 0
    for step in np.flatnonzero(np.array(trace) > threshold).tolist():
        if step >= earliest:
            count, earliest = count + 1, step + gap
    return min(count, budget)


def threshold_for(traces: Collection[Sequence[float]], budget: int, gap: int) -> float:
    """The highest at which these episodes would spend their share of the budget."""
    low, high = 0.0, max(max(trace) for trace in traces)
    for _ in range(16):
        middle = (low + high) / 2
        spent = fmean(questions_asked(trace, middle, budget, gap) for trace in traces)
        low, high = (middle, high) if spent >= _SPENT * budget else (low, middle)
    return round(low, 4)


def calibrate(
    config: EvalConfig, corpus: Corpus, models: Models, budgets: Collection[int] = BUDGETS
) -> Calibration:
    """Store thresholds for these budgets with the Actioner, beside those it has for others."""
    if is_reference(models.bundle):
        raise ElbaError(
            "The reference weights are calibrated already. Give a bundle of your own as --weights "
            f"(WEIGHTS for make): one that `elba train` wrote, or a copy of {REFERENCE.root}. For "
            "the paper's method, `--preset cpu-et` without --weights calibrates a copy."
        )
    silent = replace(config, ask="never", follow="plans")
    actioner_hash = models.require(models.used_by(silent))["actioner"]
    return ranks.share(lambda: _measure(silent, corpus, models, budgets, actioner_hash))


def _measure(
    config: EvalConfig, corpus: Corpus, models: Models, budgets: Collection[int], actioner_hash: str
) -> Calibration:
    earlier = read_calibration(models.bundle)
    tracer = _Tracer(build_executor(config, models, ()), config.wait)
    size, masks = models.actioner.config.frame_size, models.architecture.sees_masks
    rules = Rules(size, config.max_traj_steps, config.max_api_fails, masks=masks)
    for split in SPLITS:
        instances = spread(corpus.edh_instances(split), config.limit or _INSTANCES)
        bar = tqdm(instances, f"Calibrating on {split}", leave=False, disable=None)
        episodes = open_episodes(corpus, split, bar, rules)
        engine = Engine(tracer, SceneAnswerer(), episodes, config.batch_size)
        with models.running(models.used_by(config)):
            engine.run()
    by_budget = dict(earlier.by_budget) if earlier else {}
    for budget in budgets:
        entropy, gradient = (
            threshold_for(traces.values(), budget, config.gap)
            for traces in (tracer.entropies, tracer.gradients)
        )
        by_budget[budget] = Thresholds(entropy, entropy, gradient)
    calibration = Calibration(
        actioner_hash, corpus.kind, list(SPLITS), dict(sorted(by_budget.items()))
    )
    write_calibration(models.bundle, calibration)
    return calibration


def with_thresholds(config: EvalConfig, corpus: Corpus | None, models: Models) -> EvalConfig:
    """The same settings, with the thresholds that the timing needs and the flags left open."""
    names = {"entropy": ("action", "object"), "gradient": ("gradient",)}.get(config.ask, ())
    if not config.asks or config.confusion or models.follows_goals(config):
        return config
    if config.policy:  # it is told whether the agent is confused
        names = names or ("action", "object")
    if not (unset := [name for name in names if getattr(config, f"{name}_threshold") is None]):
        return config
    stored = _stored(config, corpus, models)
    return replace(config, **{f"{name}_threshold": getattr(stored, name) for name in unset})


def _stored(config: EvalConfig, corpus: Corpus | None, models: Models) -> Thresholds:
    calibration = ranks.share(lambda: read_calibration(models.bundle))
    default = models.architecture.thresholds
    if default and (calibration is None or config.budget is None):
        return default
    if calibration is None and models.may_train and corpus:
        calibration = calibrate(config, corpus, models)
    if calibration is None:
        raise ElbaError(
            f"{models.bundle.root}: the Actioner has no thresholds. Run "
            f"{calibrate_command(models.bundle, config.budget)}, or give them as flags."
        )
    wanted = config.budget or max(calibration.by_budget)
    nearest = min(calibration.by_budget, key=lambda budget: abs(budget - wanted))
    if nearest != config.budget:
        log.info("Using the thresholds that were calibrated for a budget of %d.", nearest)
    return calibration.by_budget[nearest]
