"""Success metrics over episodes. All are fractions."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric, MetricCollection

from elba_pl.contracts.records import BROKEN, EpisodeRecord
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.scores import length_weight


class UndefinedMetric(ElbaError, ZeroDivisionError):
    """Nothing was there to be measured. TEACh's own scorer divides by zero here."""


class _Ratio(Metric, ABC):
    higher_is_better = True
    full_state_update = False
    zero_if_undefined = False
    sums: Tensor

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.add_state("sums", torch.zeros(2, dtype=torch.float64), dist_reduce_fx="sum")

    @staticmethod
    @abstractmethod
    def terms(record: EpisodeRecord) -> tuple[float, float]:
        """What an episode adds to the numerator and to the denominator."""

    def update(self, records: Iterable[EpisodeRecord]) -> None:
        self.sums += self.sums.new_tensor([self.terms(r) for r in records]).reshape(-1, 2).sum(0)

    def compute(self) -> Tensor:
        numerator, denominator = self.sums
        if denominator != 0:
            return numerator / denominator
        if self.zero_if_undefined:
            return torch.zeros_like(numerator)
        raise UndefinedMetric(
            f"{type(self).__name__} is undefined: there is no episode, or none with an open goal "
            "condition. Evaluate more episodes."
        )


class SuccessRate(_Ratio):
    """SR."""

    @staticmethod
    def terms(record: EpisodeRecord) -> tuple[float, float]:
        return record.success, 1


class GoalConditionRate(_Ratio):
    """GC: conditions completed over conditions open at the start, each summed over episodes."""

    @staticmethod
    def terms(record: EpisodeRecord) -> tuple[float, float]:
        return record.completed_goal_conditions, record.total_goal_conditions


class WeightedSuccessRate(_Ratio):
    """SR [TLW]: Eq. 12, with episodes weighted by their reference length."""

    zero_if_undefined = True

    @staticmethod
    def terms(record: EpisodeRecord) -> tuple[float, float]:
        return record.path_len_weighted_success_spl, record.gt_path_len


class WeightedGoalConditionRate(_Ratio):
    """GC [TLW], from each episode's own share of open conditions."""

    zero_if_undefined = True

    @staticmethod
    def terms(record: EpisodeRecord) -> tuple[float, float]:
        return record.path_len_weighted_goal_condition_spl, record.gt_path_len


class EpisodeGoalConditionRate(_Ratio):
    """GC as §5.2 words it: the mean share of all conditions that hold at an episode's end."""

    @staticmethod
    def terms(record: EpisodeRecord) -> tuple[float, float]:
        if record.ended_by in BROKEN:
            return 0, 1
        return 1 - record.final_conditions_open / max(1, record.final_conditions_total), 1


class EpisodeWeightedSuccessRate(_Ratio):
    """SR [TLW] as §5.2 words it: a plain mean."""

    @staticmethod
    def terms(record: EpisodeRecord) -> tuple[float, float]:
        return record.success_spl, 1


class EpisodeWeightedGoalConditionRate(_Ratio):
    """GC [TLW] as §5.2 words it: a plain mean."""

    @staticmethod
    def terms(record: EpisodeRecord) -> tuple[float, float]:
        share, _ = EpisodeGoalConditionRate.terms(record)
        return share * length_weight(record.gt_path_len, record.traj_len), 1


def official_metrics(across_ranks: bool = False) -> MetricCollection:
    """TEACh's four. The paper's published numbers are these, whatever its wording."""
    return _collection(
        across_ranks,
        sr=SuccessRate,
        gc=GoalConditionRate,
        sr_tlw=WeightedSuccessRate,
        gc_tlw=WeightedGoalConditionRate,
    )


def per_episode_metrics() -> MetricCollection:
    return _collection(
        False,
        episode_gc=EpisodeGoalConditionRate,
        episode_sr_tlw=EpisodeWeightedSuccessRate,
        episode_gc_tlw=EpisodeWeightedGoalConditionRate,
    )


def _collection(across_ranks: bool, **kinds: type[_Ratio]) -> MetricCollection:
    return MetricCollection(
        {name: kind(sync_on_compute=across_ranks) for name, kind in kinds.items()},
        compute_groups=False,
    )


def measure(metrics: MetricCollection, records: Iterable[EpisodeRecord]) -> dict[str, float]:
    metrics.update(list(records))
    return {name: value.item() for name, value in metrics.compute().items()}
