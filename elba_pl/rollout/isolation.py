"""Keeps an exception in one episode from costing the others."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.rollout.engine import Engine
from elba_pl.storage.errors import ElbaError, PartError, described, pass_on_signal, writable
from elba_pl.teach.instance import EdhInstance, Instance

log = logging.getLogger(__name__)


def unstarted_record(instance: Instance, reason: str) -> EpisodeRecord:
    """It keeps its weight in every rate, where TEACh's record of zeros drops out of three."""
    numbers = (f for f in msgspec.structs.fields(EpisodeRecord) if f.type in (int, float))
    fields: dict[str, Any] = {field.name: field.type(0) for field in numbers if field.required}
    fields["gt_path_len"] = len(instance.driver_actions_future)
    fields["total_goal_conditions"] = 1  # only a simulator could count those of a whole task
    if isinstance(instance, EdhInstance):
        total = instance.expected_init_goal_conditions_total
        fields["total_goal_conditions"] = total - instance.expected_init_goal_conditions_satisfied
    return EpisodeRecord(
        **fields,
        instance_id=instance.instance_id,
        game_id=instance.game_id,
        init_success=False,
        pred_actions=[],
        ended_by="init_failed",
        error_message=writable(reason),
        consultations=[],
        commander_words=0,
        cause="init_failed",
    )


# To be mended, and the run resumed. From a user's part, these too arrive as a `PartError`.
_NO_EPISODES_FAULT = (ElbaError, OSError, MemoryError)


class IsolatingEngine:
    """Runs an `Engine`, and survives an exception in one of its episodes.

    A batched call does not say which episode made it raise. So the unfinished ones begin again,
    each alone, and one that raises then too is recorded as crashed.

    Args:
        start: Makes a new engine for some instances.
        instances: All that are to be played.
    """

    def __init__(
        self, start: Callable[[Iterable[Instance]], Engine], instances: Iterable[Instance]
    ) -> None:
        self._start = start
        self._waiting = iter(instances)
        self._suspects: deque[Instance] = deque()
        self._unfinished: dict[str, Instance] = {}
        self._engine: Engine | None = None
        self.is_done = self._is_alone = self._has_explained = False

    def tick(self) -> list[EpisodeRecord]:
        if self._engine is None:
            self._is_alone = bool(self._suspects)
            group = [self._suspects.popleft()] if self._is_alone else self._waiting
            self._engine = self._start(self._noted(group))
        try:
            records = self._engine.tick()
        except Exception as error:
            pass_on_signal(error)
            if isinstance(error, _NO_EPISODES_FAULT):
                raise
            return self._recover(self._engine, error)
        for record in records:
            del self._unfinished[record.instance_id]
        if self._engine.is_done:
            self._engine, self.is_done = None, not self._is_alone
        return records

    def _noted(self, instances: Iterable[Instance]) -> Iterator[Instance]:
        for instance in instances:
            self._unfinished[instance.instance_id] = instance
            yield instance

    def _recover(self, engine: Engine, error: Exception) -> list[EpisodeRecord]:
        engine.abandon()
        unfinished, self._unfinished, self._engine = list(self._unfinished.values()), {}, None
        if not unfinished:
            raise error
        cause = described(error)
        if not self._is_alone:
            log.warning("%s: running %d episodes again, each alone.", cause, len(unfinished))
            self._suspects += unfinished
            return []
        (instance,) = unfinished
        traceback = None
        if not self._has_explained and not isinstance(error, PartError):  # a part shows its own
            traceback, self._has_explained = error, True
        log.error("%s crashed: %s", instance.instance_id, cause, exc_info=traceback)
        crashed = {"ended_by": "crashed", "cause": "crashed", "error": 1, "init_success": True}
        return [msgspec.structs.replace(unstarted_record(instance, cause), **crashed)]
