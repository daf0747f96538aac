"""Confusion thresholds, from the silent agent's confusion at each step, and their file."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np
from tqdm import tqdm

from elba_pl.agent.confusion import EntropyConfusion, GradientConfusion
from elba_pl.assembly.models import BuiltAgent
from elba_pl.contracts.agent import Decision, RolloutAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.timeline import Briefing
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.batches import spread
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.executor import Executor
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.source import open_episodes
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned_as, write_versioned
from elba_pl.training.bundle.bundle import Bundle

log = logging.getLogger(__name__)

BUDGETS = (1, 3, 5, 10)
SPLITS = ("divided_val_seen", "divided_val_unseen")
_SPENT = 0.5  # share of a budget, on average; the rest is for the episodes that need more
_CONFUSED = 0.8  # share of the silent steps that pass the threshold for no budget
_INSTANCES = 150  # of each split


class Thresholds(msgspec.Struct):
    action: float
    object: float
    gradient: float


class Calibration(msgspec.Struct):
    actioner_hash: str
    data_kind: str
    splits: list[str]
    by_budget: dict[int, Thresholds]
    no_budget: Thresholds | None = None


_PAPERS = Thresholds(0.9, 0.9, 1.2)


class _Tracer(RolloutAgent):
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
            episode = self._executor.episodes[slot]
            name, counts = episode.briefing.episode_id, episode.tracker.steps >= self._wait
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


def threshold_for(traces: Collection[Sequence[float]], budget: int | None, gap: int) -> float:
    """Return the highest at which these episodes would spend their share of the budget."""
    if budget is None:
        return round(float(np.quantile(np.concatenate(list(traces)), 1 - _CONFUSED)), 4)
    low, high = 0.0, max(max(trace) for trace in traces)
    for _ in range(16):
        middle = (low + high) / 2
        spent = fmean(questions_asked(trace, middle, budget, gap) for trace in traces)
        low, high = (middle, high) if spent >= _SPENT * budget else (low, middle)
    return round(low, 4)


def calibrate(
    bundle: Bundle, corpus: Corpus, config: PaperConfig, silent: BuiltAgent, budgets: Sequence[int]
) -> Calibration:
    """Store thresholds for these budgets and for none, beside those of other budgets."""
    assert isinstance(silent.agent, Executor)
    earlier, tracer = read_calibration(bundle), _Tracer(silent.agent, config.wait)
    for split in SPLITS:
        instances = spread(corpus.edh_instances(split), config.limit or _INSTANCES)
        bar = tqdm(instances, f"Calibrating on {split}", leave=False, disable=None)
        episodes = open_episodes(corpus, split, bar, silent.rules(replace(config, split=split)))
        Engine(tracer, SceneAnswerer(), episodes, config.batch_size).run()

    def thresholds(budget: int | None) -> Thresholds:
        entropy = threshold_for(tracer.entropies.values(), budget, config.gap)
        gradient = threshold_for(tracer.gradients.values(), budget, config.gap)
        return Thresholds(entropy, entropy, gradient)

    by_budget = earlier.by_budget if earlier else {}
    by_budget |= {budget: thresholds(budget) for budget in budgets}
    found = dict(sorted(by_budget.items())), thresholds(None)
    calibration = Calibration(bundle.weights_hash("actioner"), corpus.kind, list(SPLITS), *found)
    write_versioned(_file(bundle), "thresholds", msgspec.to_builtins(calibration))
    return calibration


def thresholds_for(bundle: Bundle, budget: int | None) -> Thresholds:
    """Return those that were stored for the nearest budget, or the paper's if there are none."""
    calibration = read_calibration(bundle)
    if calibration is None or budget is None:
        return (calibration and calibration.no_budget) or _PAPERS
    nearest = min(calibration.by_budget, key=lambda each: abs(each - budget))
    if nearest != budget:
        log.info("Using the thresholds that were calibrated for a budget of %d.", nearest)
    return calibration.by_budget[nearest]


def read_calibration(bundle: Bundle) -> Calibration | None:
    """None if the Actioner has never been calibrated."""
    if not (path := _file(bundle)).exists():
        return None
    remedy = f"Delete it, and run `elba calibrate --weights {bundle.root}`."
    calibration = read_versioned_as(path, "thresholds", Calibration, remedy)
    if calibration.actioner_hash != bundle.weights_hash("actioner"):
        bundle.tensors("actioner")  # if that file is damaged, it is the one to name
        raise ElbaError(
            f"{path}: these thresholds belong to another Actioner. {remedy} If you did not "
            "replace the model.safetensors beside it, that file is damaged: restore it instead."
        )
    return calibration


def _file(bundle: Bundle) -> Path:
    return bundle.root / "actioner" / "thresholds.json"
