"""What is measured over episodes. Each measure is one sum divided by another.

These are the only definitions: `rollout/metrics.py` sums them during a run, and `report/` after it.
"""

from collections.abc import Callable
from typing import NamedTuple

from elba_pl.contracts.records import BROKEN, EpisodeRecord
from elba_pl.teach.scores import length_weight


class Measure(NamedTuple):
    """A ratio of two sums over episodes.

    Attributes:
        label: Its name in tables and figures.
        terms: What an episode adds to the numerator, and what to the denominator.
        is_rate: Whether it is a fraction, shown in %. Otherwise it is a count per episode.
    """

    label: str
    terms: Callable[[EpisodeRecord], tuple[float, float]]
    is_rate: bool = True

    @property
    def scale(self) -> int:
        return 100 if self.is_rate else 1


# The four rates are TEACh's official forms. The paper's published numbers are these.
MEASURES = {
    "sr": Measure("SR", lambda r: (r.success, r.has_goal)),
    # Eq. 12, with each episode weighted by its reference length.
    "sr_tlw": Measure("SR [TLW]", lambda r: (r.path_len_weighted_success_spl, r.gt_path_len)),
    # Conditions completed, over conditions open at the start.
    "gc": Measure("GC", lambda r: (r.completed_goal_conditions, r.total_goal_conditions)),
    # From each episode's own share of its open conditions.
    "gc_tlw": Measure(
        "GC [TLW]", lambda r: (r.path_len_weighted_goal_condition_spl, r.gt_path_len)
    ),
    "consulted": Measure("Questions consulted", lambda r: (r.questions_consulted, 1), False),
    "kept": Measure("Pairs kept", lambda r: (r.questions_kept, 1), False),
    "previewed": Measure("Answers previewed", lambda r: (r.answers_previewed, 1), False),
    # Older records did not count them.
    "commander_words": Measure(
        "Commander's words",
        lambda r: (r.commander_words or 0, r.commander_words is not None),
        False,
    ),
    "steps": Measure("Steps", lambda r: (r.traj_len, 1), False),
}
SUCCESS = MEASURES["sr"]


def _share_held(record: EpisodeRecord) -> float:
    """The share of all the goal's conditions that hold at the episode's end."""
    if record.ended_by in BROKEN:
        return 0
    return 1 - record.final_conditions_open / max(1, record.final_conditions_total)


# The rates as the paper's §5.2 words them: plain means over episodes.
PER_EPISODE_MEASURES = {
    "episode_gc": Measure("GC per episode", lambda r: (_share_held(r), 1)),
    "episode_sr_tlw": Measure("SR [TLW] per episode", lambda r: (r.success_spl, 1)),
    "episode_gc_tlw": Measure(
        "GC [TLW] per episode",
        lambda r: (_share_held(r) * length_weight(r.gt_path_len, r.traj_len), 1),
    ),
}
