"""TEACh's progress check, which says how far a world meets a task, and an episode's scores."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from elba_pl.teach.lexicon import TWIN_TYPES, uncut_type
from elba_pl.teach.objects import SceneObject, index_by_id, parent_ids
from elba_pl.teach.tasks import Component, Relation, Task


def holds(obj: SceneObject, name: str, wanted: Any, index: Mapping[str, SceneObject]) -> bool:
    if name not in obj:
        return False
    value: Any = obj.get(name)
    if name == "objectType":
        return _is_type(obj, wanted)
    if name == "simbotLastParentReceptacle" and wanted is not None:
        return value in index and _is_kind(index[value], wanted)
    if name == "parentReceptacles":
        return any(_is_kind(index[p], wanted) for p in parent_ids(obj, index) if p in index)
    if type(wanted) is int and wanted in (0, 1):
        return bool(value) == bool(wanted)
    if isinstance(value, list):
        return wanted in value
    return bool(value == wanted)


def _is_type(obj: SceneObject, wanted: str) -> bool:
    return wanted in (obj["objectType"], TWIN_TYPES.get(obj["objectType"], obj["objectType"]))


def _is_kind(obj: SceneObject, wanted: str) -> bool:
    return _is_type(obj, wanted) or wanted in obj.get("simbotObjectClass", ())


class Progress(NamedTuple):
    success: bool
    total: int
    satisfied: int  # raw, so it can exceed `total`

    @property
    def open(self) -> int:
        return max(0, self.total - self.satisfied)


class _Match(NamedTuple):
    progress: Progress
    full: list[SceneObject]  # objects that meet every condition
    pool: list[SceneObject]  # objects that relations may use


def check_progress(task: Task, objects: Sequence[SceneObject]) -> Progress:
    """Check a world. The order of `objects` can change the counts, as it does in TEACh."""
    return _Checker(objects).task(task, 1).progress


def _count(determiner: str) -> int:
    return 1 if determiner == "a" else int(determiner)


def _combine(parts: Iterable[Progress]) -> Progress:
    successes, totals, satisfied = zip(Progress(True, 0, 0), *parts, strict=True)
    return Progress(all(successes), sum(totals), sum(satisfied))


class _Checker:
    def __init__(self, objects: Sequence[SceneObject]) -> None:
        self.objects = objects
        self.index = index_by_id(objects)

    def task(self, task: Task, multiplier: int) -> _Match:
        matches = {
            key: self._component(component, multiplier)
            for key, component in task.components.items()
            if component.determiner != "0"
        }
        parts = [match.progress for match in matches.values()]
        parts += [self._relation(relation, matches, multiplier) for relation in task.relations]
        anchor = task.task_anchor_object
        anchors = matches[anchor].full if anchor in matches else []
        return _Match(_combine(parts), anchors, anchors)

    def _component(self, component: Component, multiplier: int) -> _Match:
        if component.task is not None:
            return self.task(component.task, multiplier * _count(component.determiner))
        if component.determiner == "all":
            return self._all(component)
        needed = 1 if component.instance_shareable else multiplier * _count(component.determiner)
        return self._counted(component, needed)

    def _score(self, obj: SceneObject, component: Component) -> int:
        conditions = component.conditions.items()
        return sum(holds(obj, name, wanted, self.index) for name, wanted in conditions)

    def _is_primary(self, obj: SceneObject, component: Component) -> bool:
        return holds(obj, component.primary_condition, component.wanted, self.index)

    def _all(self, component: Component) -> _Match:
        size = len(component.conditions)
        pool = [obj for obj in self.objects if self._is_primary(obj, component)]
        scores = [self._score(obj, component) for obj in pool]
        full = [obj for obj, score in zip(pool, scores, strict=True) if score == size]
        success = len(full) == len(pool)
        if success and not component.condition_failure_descs:
            return _Match(Progress(True, 0, 0), full, pool)
        return _Match(Progress(success, size * len(pool), sum(scores)), full, pool)

    def _counted(self, component: Component, needed: int) -> _Match:
        size = len(component.conditions)
        source_type = uncut_type(component.wanted)
        full: list[SceneObject] = []
        near: list[tuple[int, int, SceneObject]] = []  # score, full objects before it, object
        slots = needed
        objects = self.objects
        if component.primary_condition == "objectType":  # most are ruled out at a glance
            kinds = {component.wanted, TWIN_TYPES.get(component.wanted), source_type}
            objects = [obj for obj in objects if obj["objectType"] in kinds]
        for obj in objects:
            is_source = obj["objectType"] == source_type != component.wanted
            if not (is_source or self._is_primary(obj, component)):
                continue
            score = self._score(obj, component)
            if score == size:
                full.append(obj)
                continue
            near.append((score, len(full), obj))
            if is_source and "Sliced" in component.wanted and score == size - 1:
                slots = 1  # one source yields all the slices
        near.sort(key=lambda miss: -miss[0])
        credit = sum(score for score, _, _ in near[: max(0, slots - len(full))])
        satisfied = size * min(needed, len(full)) + credit
        pool = full + [obj for _, full_before, obj in near if full_before < needed]
        return _Match(Progress(len(full) >= needed, size * needed, satisfied), full, pool)

    def _relation(
        self, relation: Relation, matches: dict[str, _Match], multiplier: int
    ) -> Progress:
        determiners, quotas, head_parents = [], [], []
        for key, determiner in zip(
            relation.head_entity_list, relation.head_determiner_list, strict=True
        ):
            if key in matches:
                pool = matches[key].pool
                determiners.append(determiner)
                quotas.append(len(pool) if determiner == "all" else _count(determiner))
                head_parents.append([set(parent_ids(obj, self.index)) for obj in pool])
        total = multiplier * sum(quotas)
        tails = [obj["objectId"] for obj in matches[relation.tail_entity_list[0]].pool]
        if not tails:
            return Progress(False, total, 0)

        def heads_on(ids: Sequence[str]) -> list[int]:
            return [sum(not parents.isdisjoint(ids) for parents in head) for head in head_parents]

        if relation.tail_determiner_list[0] == "the":
            success, satisfied = _share_tails([heads_on([t]) for t in tails], quotas, multiplier)
            return Progress(success, total, satisfied)
        placed = heads_on(tails)
        success = all(
            count >= (quota if determiner == "all" else multiplier * quota)
            for count, quota, determiner in zip(placed, quotas, determiners, strict=True)
        )
        return Progress(success, total, sum(placed))


def _share_tails(tails: list[list[int]], quotas: list[int], needed: int) -> tuple[bool, int]:
    """Success and credit when each of `needed` tails must carry every head's quota."""
    complete = 0
    shortlist: list[tuple[int, int]] = []  # quotas met, credit
    for counts in tails:
        met = sum(count >= quota for count, quota in zip(counts, quotas, strict=True))
        credit = sum(map(min, counts, quotas))
        if met == len(quotas):
            complete += 1
        else:
            # TEACh ranks by either measure, so a tail can displace one with more credit.
            beaten = (i for i, rival in enumerate(shortlist) if met > rival[0] or credit > rival[1])
            shortlist.insert(next(beaten, len(shortlist)), (met, credit))
        del shortlist[max(0, needed - complete) :]
    satisfied = min(complete, needed) * sum(quotas) + sum(credit for _, credit in shortlist)
    return complete >= needed, satisfied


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
