"""Success by task type, room, length and ending, and the kinds of question that were kept."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from elba_pl.contracts.records import SUCCESS, EpisodeRecord, Measure
from elba_pl.language.questions import GENERATED, KINDS
from elba_pl.report.episode_rows import CAUSES, ENDINGS
from elba_pl.report.intervals import estimate
from elba_pl.report.results import Results
from elba_pl.report.sheet import Number, Sheet
from elba_pl.report.summaries import INTERVALS, Columns, gain_note, gains, levels, sheet_of

DIFFERENCE = "Generated − templates"


def question_types(view: Results, rows: Sequence[str], slug: str) -> Sheet:
    episodes = [
        [record for run in view.runs[row] for record in run.read_records(with_logs=False)]
        for row in rows
    ]
    columns: Columns = {"Episodes": [str(sum(r.success for r in each)) for each in episodes]}
    for label, weights in _columns().items():
        kept = _measure(label, weights)
        columns[label] = [Number(estimate(e, kept), kept, label == DIFFERENCE) for e in episodes]
    note = f"Pairs kept per 100 steps, as a mean over successful episodes. {INTERVALS}"
    return sheet_of(view, f"{slug}-table", "Questions by type", columns, note, rows)


def _columns() -> dict[str, dict[str, int]]:
    """Return for each column how much a question of each kind counts in it."""
    templates = [kind for kind in KINDS.values() if kind.wording is not None]
    generated = {kind.name: 1 for kind in KINDS.values() if kind.wording is None}
    columns: dict[str, dict[str, int]] = {}
    for kind in templates:
        columns.setdefault(kind.column, {})[kind.name] = 1
    return columns | {
        "All templates": {kind.name: 1 for kind in templates},
        GENERATED.column: generated,
        DIFFERENCE: generated | {kind.name: -1 for kind in templates},
    }


def _measure(label: str, weights: Mapping[str, int]) -> Measure:
    def terms(record: EpisodeRecord) -> tuple[float, float]:
        kept = (each.chosen for each in record.consultations if each.chosen and each.kept)
        asked = sum(weights.get(pair.question.kind, 0) for pair in kept)
        return record.success * 100 * asked / max(1, record.traj_len), record.success

    return Measure(label, terms, is_rate=False)


Groups = dict[str, set[str]]  # instance ids
Label = Callable[[EpisodeRecord], str | None]

_UNKNOWN = "Not recorded"
_MOST_ROOMS = 8  # the seen splits have dozens, with a few instances each
_LONGEST = (10, 20, 40, 80)
_LENGTHS = ("Up to 10", "11 to 20", "21 to 40", "41 to 80", "Over 80", _UNKNOWN)


def breakdowns(view: Results) -> dict[str, list[Sheet]]:
    """By what they break down by."""
    lengths = _grouped(view, _length_of)
    groupings = {
        "task type": _largest_first(_grouped(view, lambda record: record.task_type)),
        "room": _with_few_rooms(_largest_first(_grouped(view, _room_of))),
        "reference length": {name: lengths[name] for name in _LENGTHS if name in lengths},
    }
    sheets = {by: list(_by_group(view, by, groups)) for by, groups in groupings.items()}
    sheets["ending"] = list(_by_ending(view))
    if any(record.cause for episodes in view.episodes.values() for record in episodes):
        sheets["cause of failure"] = [_by_cause(view)]
    return sheets


def _grouped(view: Results, group_of: Label) -> Groups:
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


def _length_of(record: EpisodeRecord) -> str | None:
    has_begun = record.ended_by != "init_failed"
    return _LENGTHS[bisect_left(_LONGEST, record.gt_path_len)] if has_begun else None


def _largest_first(groups: Groups) -> Groups:
    return dict(sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])))


def _with_few_rooms(groups: Groups) -> Groups:
    if len(groups) <= _MOST_ROOMS + 1:
        return groups
    rest = list(groups.values())[_MOST_ROOMS:]
    largest = dict(list(groups.items())[:_MOST_ROOMS])
    return largest | {f"{len(rest)} other rooms": set().union(*rest)}


def _by_group(view: Results, by: str, groups: Groups) -> Iterator[Sheet]:
    parts = {f"{name} (n={len(ids)})": replace(view, instances=ids) for name, ids in groups.items()}
    rates = {heading: levels(part, SUCCESS) for heading, part in parts.items()}
    slug, sizes = by.replace(" ", "-"), "n counts instances."
    if by == "reference length":
        sizes += " The length is the number of the human's actions."
    yield sheet_of(view, f"sr-by-{slug}", f"SR by {by}", rates, f"In %. {INTERVALS} {sizes}")
    if view.index.baselines:
        changes = {heading: gains(part, SUCCESS) for heading, part in parts.items()}
        note = f"{gain_note(view)} {sizes}"
        yield sheet_of(view, f"gain-by-{slug}", f"SR gain by {by}", changes, note)


def _by_ending(view: Results) -> Iterator[Sheet]:
    """Rows end different episodes in each way, so success within an ending is not paired."""
    seen = {record.ended_by for episodes in view.episodes.values() for record in episodes}
    endings = [wording.label for ending, wording in ENDINGS.items() if ending in seen]
    yield _shares(view, "endings", "How episodes end", _ending_of, endings)
    rates = {label: levels(view, _success_if_it_ends(label)) for label in endings}
    note = f"% of the episodes that end so. {INTERVALS}"
    yield sheet_of(view, "sr-by-ending", "SR by ending", rates, note)


def _by_cause(view: Results) -> Sheet:
    """The commonest cause comes first."""
    counts = Counter(cause_of(record) for episodes in view.episodes.values() for record in episodes)
    causes = (label for label, _ in counts.most_common() if label)
    return _shares(view, "causes", "Why episodes fail", cause_of, causes)


def _shares(view: Results, slug: str, title: str, label_of: Label, labels: Iterable[str]) -> Sheet:
    def share(label: str) -> Measure:
        return Measure(label, lambda record: (label_of(record) == label, 1))

    shares = {label: levels(view, share(label)) for label in labels}
    return sheet_of(view, slug, title, shares, f"% of episodes. {INTERVALS}")


def cause_of(record: EpisodeRecord) -> str | None:
    """Return why an episode failed, in a few words; None if it did not."""
    if record.success or not record.has_goal:
        return None
    return (ENDINGS | CAUSES)[record.cause].label if record.cause else _UNKNOWN


def _ending_of(record: EpisodeRecord) -> str:
    return ENDINGS[record.ended_by].label


def _success_if_it_ends(label: str) -> Measure:
    return Measure(label, lambda r: (r.success * (n := _ending_of(r) == label and r.has_goal), n))
