"""TEACh's scores for one episode."""

from msgspec import Struct

from elba_pl.teach.progress import Progress

MAX_TRAJ_STEPS = 1000
MAX_API_FAILS = 30


class Score(Struct, kw_only=True):
    """The ten fields of TEACh's per-instance record, under its names."""

    success: int
    total_goal_conditions: int  # open at the start
    completed_goal_conditions: int  # negative if the agent undid something
    goal_condition_success: float
    success_spl: float
    goal_condition_spl: float
    path_len_weighted_success_spl: float
    path_len_weighted_goal_condition_spl: float
    gt_path_len: int
    traj_len: int


def length_weight(gt_path_len: int, traj_len: int) -> float:
    """The factor of Eq. 12."""
    return gt_path_len / max(gt_path_len, traj_len, 1)


def score_episode(initial: Progress, final: Progress, gt_path_len: int, traj_len: int) -> Score:
    """`traj_len` counts failed actions and Stop; `gt_path_len` has neither."""
    share = 1 - final.open / initial.open if initial.open else 1.0
    weight = length_weight(gt_path_len, traj_len)
    return Score(
        success=int(final.success),
        total_goal_conditions=initial.open,
        completed_goal_conditions=initial.open - final.open,
        goal_condition_success=share,
        success_spl=final.success * weight,
        goal_condition_spl=share * weight,
        path_len_weighted_success_spl=final.success * weight * gt_path_len,
        path_len_weighted_goal_condition_spl=share * weight * gt_path_len,
        gt_path_len=gt_path_len,
        traj_len=traj_len,
    )
