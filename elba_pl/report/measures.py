"""What is measured over episodes. Each measure is one sum divided by another."""

from collections.abc import Callable
from typing import NamedTuple

from elba_pl.contracts.records import EpisodeRecord


class Measure(NamedTuple):
    label: str
    terms: Callable[[EpisodeRecord], tuple[float, float]]  # an episode's part of the two sums
    is_rate: bool = True  # a fraction, shown in %; otherwise a count per episode

    @property
    def scale(self) -> int:
        return 100 if self.is_rate else 1


# The rates are TEACh's official forms, as in `metrics.json`.
MEASURES = {
    "sr": Measure("SR", lambda r: (r.success, r.has_goal)),
    "sr_tlw": Measure("SR [TLW]", lambda r: (r.path_len_weighted_success_spl, r.gt_path_len)),
    "gc": Measure("GC", lambda r: (r.completed_goal_conditions, r.total_goal_conditions)),
    "gc_tlw": Measure(
        "GC [TLW]", lambda r: (r.path_len_weighted_goal_condition_spl, r.gt_path_len)
    ),
    "consulted": Measure("Questions consulted", lambda r: (r.questions_consulted, 1), False),
    "kept": Measure("Pairs kept", lambda r: (r.questions_kept, 1), False),
    "previewed": Measure("Answers previewed", lambda r: (r.answers_previewed, 1), False),
    "steps": Measure("Steps", lambda r: (r.traj_len, 1), False),
}
SUCCESS = MEASURES["sr"]
