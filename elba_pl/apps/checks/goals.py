"""Setting the instances that are cut from games beside TEACh's own lists and files."""

from collections import Counter
from pathlib import Path
from typing import Any

from msgspec import Struct

from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.cutting import CandidateSpan
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.edh_goal import edh_task, state_changes
from elba_pl.teach.instance import Changes, EdhInstance, read_instance
from elba_pl.teach.progress import check_progress

# Fields that follow from the game alone.
_TIMELINE = (
    "pred_start_idx", "dialog_history", "driver_action_history", "driver_actions_future",
    "history_subgoals", "future_subgoals",
)  # fmt: skip


class FilterScore(Struct):
    """Our filter against the ids that TEACh lists for a split."""

    split: str
    listed: int
    kept: int
    precision: float
    recall: float
    left_out: dict[str, str]  # listed id → why it cannot be evaluated


class GoalComparison(Struct):
    """One official instance against the one that is cut at the same place."""

    instance_id: str
    same_timeline: bool
    same_goal: bool
    same_unfiltered_goal: bool  # files from before December 2022 hold every change
    replay_meets_official: bool
    only_official: list[str]
    only_cut: list[str]


def score_filter(corpus: Corpus, split: str) -> FilterScore | None:
    """None if no list covers the split."""
    if not (listed := corpus.folder.listed_edh_ids(split)):
        return None
    kept = {n for n, c in _candidates(corpus, split).items() if c.serves_task and not c.flaw}
    both, left_out = len(kept & listed), corpus.cut_instances(split, "edh").left_out
    precision = both / len(kept) if kept else 0.0
    return FilterScore(split, len(listed), len(kept), precision, both / len(listed), left_out)


def compare_goals(corpus: Corpus, split: str, official: Path) -> list[GoalComparison]:
    """`official` is the folder that holds `edh_instances/`."""
    if not (files := corpus.folder.instance_files(split, "edh", official)):
        return []
    candidates = _candidates(corpus, split)
    comparisons = []
    for path in files:
        if path.stem not in candidates:
            raise ElbaError(
                f"{path}: its game has no such span. Use instances and games of one release."
            )
        theirs = read_instance(path, "edh")
        assert isinstance(theirs, EdhInstance)
        comparisons.append(_compare(corpus, split, theirs, candidates[path.stem].instance))
    return comparisons


def _candidates(corpus: Corpus, split: str) -> dict[str, CandidateSpan]:
    return {c.instance.instance_id: c for g in corpus.cut_games(split) for c in g.candidates}


def _compare(corpus: Corpus, split: str, theirs: EdhInstance, ours: EdhInstance) -> GoalComparison:
    _, driver = corpus.open(split, theirs.game_id)
    for event in theirs.interactions:
        driver.follow(event)
    stored = theirs.state_changes.objects
    official, cut = _conditions(stored), _conditions(ours.state_changes.objects)
    every_change = state_changes(ours.init_state_diff.objects, ours.final_state_diff.objects)
    return GoalComparison(
        theirs.instance_id,
        all(getattr(theirs, field) == getattr(ours, field) for field in _TIMELINE),
        official == cut,
        official == _conditions(every_change),
        check_progress(edh_task(stored), driver.backend.objects).success,
        sorted((official - cut).elements()),
        sorted((cut - official).elements()),
    )


def _conditions(changes: Changes) -> Counter[str]:
    """A goal as the check sees it: `Mug isDirty=False`, once for each object that is needed."""

    def spelled(value: Any) -> Any:
        return bool(value) if isinstance(value, int) else value

    conditions: Counter[str] = Counter()
    for component in edh_task(changes).components.values():
        wanted = (f"{k}={spelled(v)}" for k, v in component.conditions.items() if k != "objectType")
        conditions[" ".join([component.wanted, *wanted])] += int(component.determiner)
    return conditions
