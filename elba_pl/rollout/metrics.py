"""The success rates of `contracts/records.py`, as torchmetrics. All are fractions."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor
from torchmetrics import Metric, MetricCollection

from elba_pl.contracts.records import MEASURES, PER_EPISODE_MEASURES, EpisodeRecord, Measure
from elba_pl.storage.errors import ElbaError

_ZERO_IF_UNDEFINED = ("sr_tlw", "gc_tlw")  # as TEACh's scorer has it


class UndefinedMetric(ElbaError, ZeroDivisionError):
    """Nothing was there to be measured. TEACh's own scorer divides by zero here."""


class RateMetric(Metric):
    """Sums a `Measure`'s terms over the records that it is given, and divides them.

    Args:
        rate: The measure.
        zero_if_undefined: Return 0 for a denominator of 0, where it would raise `UndefinedMetric`.
        across_ranks: Add up all the ranks' sums, so that every rank must call `compute`.
    """

    higher_is_better = True
    full_state_update = False
    sums: Tensor  # (2,): the numerator and the denominator

    def __init__(
        self, rate: Measure, zero_if_undefined: bool = False, across_ranks: bool = False
    ) -> None:
        super().__init__(sync_on_compute=across_ranks)
        self.rate = rate
        self.zero_if_undefined = zero_if_undefined
        self.add_state("sums", torch.zeros(2, dtype=torch.float64), dist_reduce_fx="sum")

    def update(self, records: Iterable[EpisodeRecord]) -> None:
        terms = [self.rate.terms(record) for record in records]
        self.sums += self.sums.new_tensor(terms).reshape(-1, 2).sum(0)

    def compute(self) -> Tensor:
        numerator, denominator = self.sums
        if denominator != 0:
            return numerator / denominator
        if self.zero_if_undefined:
            return torch.zeros_like(numerator)
        raise UndefinedMetric(
            f"{self.rate.label} is undefined: there is no episode, or none with an open goal "
            "condition. Evaluate more episodes."
        )


def official_metrics(across_ranks: bool = False) -> MetricCollection:
    """Return TEACh's four rates: `sr`, `gc`, `sr_tlw` and `gc_tlw`."""
    rates = {name: MEASURES[name] for name in ("sr", "gc", "sr_tlw", "gc_tlw")}
    return _collection(rates, across_ranks)


def per_episode_metrics() -> MetricCollection:
    """Return the rates as the paper words them, which are plain means over episodes."""
    return _collection(PER_EPISODE_MEASURES, across_ranks=False)


def _collection(rates: Mapping[str, Measure], across_ranks: bool) -> MetricCollection:
    return MetricCollection(
        {
            name: RateMetric(rate, name in _ZERO_IF_UNDEFINED, across_ranks)
            for name, rate in rates.items()
        },
        compute_groups=False,
    )


def measure(metrics: MetricCollection, records: Iterable[EpisodeRecord]) -> dict[str, float]:
    """Add these records to the metrics, and return each one's value."""
    metrics.update(list(records))
    return {name: value.item() for name, value in metrics.compute().items()}
