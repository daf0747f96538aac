"""Success by task type, room, reference length and ending, and the causes of failure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import get_args

from elba_pl.contracts.measures import SUCCESS, Measure
from elba_pl.contracts.records import Ending, EpisodeRecord
from elba_pl.report.intervals import difference, estimate
from elba_pl.report.sheet import Cell, Number, Sheet
from elba_pl.report.studies import SplitResults
from elba_pl.report.summaries import INTERVALS, gain, gain_note, level, sheet_of

Groups = dict[str, set[str]]  # instance ids

_UNKNOWN = "Not recorded"
_MOST_ROOMS = 8  # the seen splits have dozens, with a few instances each
_LENGTHS = ((10, "Up to 10"), (20, "11 to 20"), (40, "21 to 40"), (80, "41 to 80"))
_ENDINGS = {
    "stop": "Chose Stop",
    "max_api_fails": "Too many failed actions",
    "max_traj_steps": "Out of steps",
    "max_turns": "Out of turns",
    "person": "Ended by the person",
    "error": "Agent's fault",
    "simulator_lost": "Simulator lost",
    "init_failed": "Never began",
    "crashed": "Crashed",
}
_CAUSES = {
    "wrong_goal": "Wrong goal",
    "not_found": "Not found",
    "interaction_failed": "An interaction failed",
    "undone": "Undone",
    "out_of_steps": "Out of steps",
    "unknown": "Unknown",
}


def breakdowns(view: SplitResults) -> dict[str, list[Sheet]]:
    """By what they break down by."""
    lengths = _grouped(view, _length_of)
    groupings = {
        "task type": _largest_first(_grouped(view, lambda record: record.task_type)),
        "room": _with_few_rooms(_largest_first(_grouped(view, _room_of))),
        "reference length": {name: lengths[name] for name in _length_names() if name in lengths},
    }
    sheets = {by: list(_by_group(view, by, groups)) for by, groups in groupings.items()}
    sheets["ending"] = list(_by_ending(view))
    if any(record.cause for episodes in view.episodes.values() for record in episodes):
        sheets["cause of failure"] = [_by_cause(view)]
    return sheets


def _grouped(view: SplitResults, group_of: Callable[[EpisodeRecord], str | None]) -> Groups:
    """An instance is in one group for all rows, even where one run did not record it."""
    names: dict[str, str | None] = {}
    for episodes in view.episodes.values():
        for record in episodes:
            names[record.instance_id] = names.get(record.instance_id) or group_of(record)
    groups: Groups = defaultdict(set)
    for instance, name in names.items():
        groups[name or _UNKNOWN].add(instance)
    return groups


def _room_of(record: EpisodeRecord) -> str | None:
    return record.room and record.room.removesuffix("_physics")


def _length_names() -> list[str]:
    return [*(name for _, name in _LENGTHS), f"Over {_LENGTHS[-1][0]}", _UNKNOWN]


def _length_of(record: EpisodeRecord) -> str | None:
    if record.ended_by == "init_failed":
        return None
    return _length_names()[sum(record.gt_path_len > most for most, _ in _LENGTHS)]


def _largest_first(groups: Groups) -> Groups:
    return dict(sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])))


def _with_few_rooms(groups: Groups) -> Groups:
    if len(groups) <= _MOST_ROOMS + 1:
        return groups
    rest = list(groups.values())[_MOST_ROOMS:]
    largest = dict(list(groups.items())[:_MOST_ROOMS])
    return largest | {f"{len(rest)} other rooms": set().union(*rest)}


def _by_group(view: SplitResults, by: str, groups: Groups) -> Iterator[Sheet]:
    rates: dict[str, Sequence[Cell]] = {}
    gains: dict[str, Sequence[Cell]] = {}
    baselines = {row: view.baseline_of(row) for row in view.runs}
    for name, members in groups.items():
        pairs = [_within(view, row, baselines[row], members) for row in view.runs]
        heading = f"{name} (n={len(members)})"
        rates[heading], gains[heading] = [rate for rate, _ in pairs], [each for _, each in pairs]
    slug, sizes = by.replace(" ", "-"), "n counts instances."
    if by == "reference length":
        sizes += " The length is the number of the human's actions."
    yield sheet_of(view, f"sr-by-{slug}", f"SR by {by}", rates, f"In %. {INTERVALS} {sizes}")
    if view.index.baseline is not None:
        note = f"{gain_note(view)} {sizes}"
        yield sheet_of(view, f"gain-by-{slug}", f"SR gain by {by}", gains, note)


def _within(
    view: SplitResults, row: str, baseline: list[EpisodeRecord] | None, members: set[str]
) -> tuple[Cell, Cell]:
    if not (own := [record for record in view.episodes[row] if record.instance_id in members]):
        return "", ""
    rate = Number(estimate(own), SUCCESS)
    if baseline is None:
        return rate, gain(view, row, SUCCESS)
    others = [record for record in baseline if record.instance_id in members]
    return rate, Number(difference(others, own), SUCCESS, is_difference=True)


def _by_ending(view: SplitResults) -> Iterator[Sheet]:
    """Rows end different episodes in each way, so success within an ending is not paired."""
    seen = {record.ended_by for episodes in view.episodes.values() for record in episodes}
    measures = [_ending_measures(ending) for ending in get_args(Ending) if ending in seen]
    shares: dict[str, Sequence[Cell]] = {
        share.label: [level(view, row, share) for row in view.runs] for share, _ in measures
    }
    yield sheet_of(view, "endings", "How episodes end", shares, f"% of episodes. {INTERVALS}")
    rates: dict[str, Sequence[Cell]] = {
        rate.label: [level(view, row, rate) for row in view.runs] for _, rate in measures
    }
    note = f"% of the episodes that end so. {INTERVALS}"
    yield sheet_of(view, "sr-by-ending", "SR by ending", rates, note)


def _by_cause(view: SplitResults) -> Sheet:
    """The commonest cause comes first."""
    counts = Counter(
        _cause_of(record) for episodes in view.episodes.values() for record in episodes
    )
    measures = [_cause_measure(label) for label, _ in counts.most_common() if label]
    shares: dict[str, Sequence[Cell]] = {
        share.label: [level(view, row, share) for row in view.runs] for share in measures
    }
    return sheet_of(view, "causes", "Why episodes fail", shares, f"% of episodes. {INTERVALS}")


def _cause_of(record: EpisodeRecord) -> str | None:
    if record.success or not record.has_goal:
        return None
    return (_ENDINGS | _CAUSES).get(record.cause or "", _UNKNOWN)


def _cause_measure(label: str) -> Measure:
    return Measure(label, lambda record: (_cause_of(record) == label, 1))


def _ending_measures(ending: str) -> tuple[Measure, Measure]:
    label = _ENDINGS.get(ending, ending)
    return (
        Measure(label, lambda r: (r.ended_by == ending, 1)),
        Measure(label, lambda r: (r.success * (n := r.ended_by == ending and r.has_goal), n)),
    )
