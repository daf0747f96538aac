"""The success rates of `contracts/records.py`, as torchmetrics. All are fractions."""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor
from torchmetrics import Metric, MetricCollection

from elba_pl.contracts.records import MEASURES, EpisodeRecord, Measure
from elba_pl.storage.errors import ElbaError

_OFFICIAL = {name: MEASURES[name] for name in ("sr", "gc", "sr_tlw", "gc_tlw")}
_ZERO_IF_UNDEFINED = (MEASURES["sr_tlw"], MEASURES["gc_tlw"])  # as TEACh's scorer has it


class UndefinedMetric(ElbaError, ZeroDivisionError):
    """Nothing was there to be measured. TEACh's own scorer divides by zero here."""


class RateMetric(Metric):
    """Sums a `Measure`'s terms over the records that it is given, and divides them.

    Args:
        rate: The measure.
        across_ranks: Add up all the ranks' sums, so that every rank must call `compute`.
    """

    higher_is_better = True
    full_state_update = False
    sums: Tensor  # (2,): the numerator and the denominator

    def __init__(self, rate: Measure, across_ranks: bool = False) -> None:
        super().__init__(sync_on_compute=across_ranks)
        self.rate = rate
        self.add_state("sums", torch.zeros(2, dtype=torch.float64), dist_reduce_fx="sum")

    def update(self, records: Iterable[EpisodeRecord]) -> None:
        terms = [self.rate.terms(record) for record in records]
        self.sums += self.sums.new_tensor(terms).reshape(-1, 2).sum(0)

    def compute(self) -> Tensor:
        numerator, denominator = self.sums
        if denominator != 0:
            return numerator / denominator
        if self.rate in _ZERO_IF_UNDEFINED:
            return torch.zeros_like(numerator)
        raise UndefinedMetric(
            f"{self.rate.label} is undefined: there is no episode, or none with an open goal "
            "condition. Evaluate more episodes."
        )


def official_metrics(across_ranks: bool = False) -> MetricCollection:
    """Return TEACh's four rates: `sr`, `gc`, `sr_tlw` and `gc_tlw`."""
    metrics = {name: RateMetric(rate, across_ranks) for name, rate in _OFFICIAL.items()}
    return MetricCollection({**metrics}, compute_groups=False)


def rates_of(
    records: Sequence[EpisodeRecord], rates: Mapping[str, Measure] = _OFFICIAL
) -> dict[str, float]:
    """Return these rates over some records. Default: TEACh's four."""
    return {name: RateMetric(rate)(records).item() for name, rate in rates.items()}
