"""A run's summary, derived from its episode records alone."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from msgspec.structs import asdict

from elba_pl.contracts.records import PER_EPISODE_MEASURES, EpisodeRecord
from elba_pl.rollout.metrics import rates_of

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
