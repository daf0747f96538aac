"""Which episodes to show, when nobody has named any."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.storage.draws import keyed_random

Records = Sequence[EpisodeRecord]  # of one instance, from each run

# By each run's success, in the order of telling.
_OUTCOMES: dict[tuple[int, ...], str] = {
    (1,): "succeeded",
    (0,): "failed",
    (0, 1): "only B succeeded",
    (1, 0): "only A succeeded",
    (0, 0): "both failed",
    (1, 1): "both succeeded",
}
_ASKING = _OUTCOMES | {(0, 1): "asking won", (1, 0): "asking lost"}


def outcome_of(records: Records, is_silent_and_asking: bool) -> str:
    return (_ASKING if is_silent_and_asking else _OUTCOMES)[_successes(records)]


def choose(
    instances: Sequence[Records],
    count: int,
    is_silent_and_asking: bool,
    failures_first: bool = False,
) -> tuple[list[str], str]:
    """The ids of up to `count` episodes, and how they were chosen, in words."""

    def rank(records: Records) -> tuple[bool, float]:
        rng = keyed_random(0, records[0].instance_id, "viewer")
        return not any(record.consultations for record in records), rng.random()

    groups: dict[tuple[int, ...], list[Records]] = defaultdict(list)
    for records in sorted(instances, key=rank):
        groups[_successes(records)].append(records)
    keys = sorted(_OUTCOMES, key=lambda key: failures_first and key[-1])
    ordered = [groups[key] for key in keys if key in groups]
    in_turn = (records for records in chain(*zip_longest(*ordered)) if records)
    chosen = [records[0].instance_id for records in in_turn][:count]
    sizes = ", ".join(f"{outcome_of(g[0], is_silent_and_asking)} ({len(g)})" for g in ordered)
    if len(chosen) == len(instances):
        return chosen, "Every episode is shown."
    return chosen, (
        f"{len(chosen)} of {len(instances)} episodes, taken in turn from each outcome: {sizes}. "
        "Within an outcome they are drawn at random, those with a question first. They show the "
        "kinds of episode, not how common each is."
    )


def _successes(records: Records) -> tuple[int, ...]:
    return tuple(record.success for record in records)
