"""What is measured over a run's records: the rates, as torchmetrics, and the summary."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

import torch
from msgspec.structs import asdict
from torch import Tensor
from torchmetrics import Metric, MetricCollection

from elba_pl.contracts.records import MEASURES, PER_EPISODE_MEASURES, EpisodeRecord, Measure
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


_LOGS = (
    "consultations", "confusion_trace", "first_plan", "interactions", "goal", "unmet", "pursued",
    "plans", "given_up", "log",
)  # fmt: skip


def teach_summary(
    records: Sequence[EpisodeRecord], max_traj_steps: int, max_api_fails: int
) -> dict[str, Any]:
    """TEACh's summary, under its keys. Its `num_fails_*` count successful episodes too."""
    rates = rates_of(records)
    return {
        "success": {
            "num_successes": sum(r.success for r in records),
            "num_evals": len(records),
            "success_rate": rates["sr"],
        },
        "goal_condition_success": {
            "completed_goal_conditions": sum(r.completed_goal_conditions for r in records),
            "total_goal_conditions": sum(r.total_goal_conditions for r in records),
            "goal_condition_success_rate": rates["gc"],
        },
        "path_length_weighted_success_rate": rates["sr_tlw"],
        "path_length_weighted_goal_condition_success_rate": rates["gc_tlw"],
        "num_predicted_stops": sum(r.predicted_stop for r in records),
        "num_fails_by_api_limit": sum(r.num_api_fails >= max_api_fails for r in records),
        "num_fails_by_traj_len_limit": sum(r.traj_len >= max_traj_steps for r in records),
        "num_fails_by_error": sum(r.error for r in records),
    }


def elba_summary(records: Sequence[EpisodeRecord]) -> dict[str, Any]:
    about_objects = sum(
        bool(c.chosen and c.chosen.question.object) for r in records for c in r.consultations
    )
    is_priced = any(r.price is not None for r in records)
    return _llm_summary(records) | {
        "net_success": fmean(r.net_success for r in records) if is_priced else None,
        "per_episode": rates_of(records, PER_EPISODE_MEASURES),
        "causes": dict(Counter(r.cause for r in records if r.cause).most_common()),
        "questions": {
            "consulted": fmean(r.questions_consulted for r in records),
            "not_understood": fmean(r.questions_not_understood for r in records),
            "cost": fmean(r.cost for r in records),
            "kept": fmean(r.questions_kept for r in records),
            "previewed": fmean(r.answers_previewed for r in records),
            "tried": fmean(len(r.consultations) for r in records),
            "ill_timed_share": sum(r.questions_ill_timed or 0 for r in records)
            / max(1, about_objects),
        },
    }


def _llm_summary(records: Sequence[EpisodeRecord]) -> dict[str, Any]:
    """Return the totals of the language model's use; nothing if the run had none."""
    totals: Counter[str] = Counter()
    for used in filter(None, (record.llm for record in records)):
        totals.update(asdict(used) | {"unparsed": len(used.unparsed)})
    return {"llm": dict(totals)} if totals else {}


def traj_stats(records: Sequence[EpisodeRecord]) -> dict[str, dict[str, Any]]:
    """The records by id, as TEACh's summary has them, and so without ELBA's logs."""
    return {r.instance_id: {k: v for k, v in asdict(r).items() if k not in _LOGS} for r in records}
