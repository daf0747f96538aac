"""Engines that survive a failure: an exception in one episode, or a lost AI2-THOR simulator."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple, TypeVar

import msgspec

from elba_pl.contracts.agent import Inquiry, RolloutAgent
from elba_pl.contracts.questions import Answer
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.contracts.scene import Answerer
from elba_pl.contracts.timeline import Briefing
from elba_pl.rollout.engine import Engine, EpisodeBatch
from elba_pl.rollout.episode import Episode
from elba_pl.sim.thor.unity import SimulatorError, Unity, UnityLauncher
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


T = TypeVar("T")

_IDLE_TICK = 0.2  # seconds; the Trainer notices SIGTERM only between ticks


class _Attempt(NamedTuple):
    instance: Instance
    unity: Unity
    opening: Future[Episode]


class _ThreadedBatch(EpisodeBatch[Episode]):
    """Its simulators work at once. A slot whose simulator fails is left out, and noted as lost."""

    def __init__(self, threads: ThreadPoolExecutor) -> None:
        super().__init__()
        self._threads = threads
        self.lost: dict[int, SimulatorError] = {}

    def results(self, futures: dict[int, Future[T]]) -> dict[int, T]:
        """Wait for work in the slots' simulators, and return that of those which survived it."""
        results = {}
        for slot, future in futures.items():
            try:
                results[slot] = future.result()
            except SimulatorError as error:
                self.lost[slot] = error
        return results

    def _each(self, slots: Iterable[int], work: Callable[[int], T]) -> dict[int, T]:
        alive = [slot for slot in slots if slot not in self.lost]
        return self.results({slot: self._threads.submit(work, slot) for slot in alive})

    def _answer(self, slot: int, inquiry: Inquiry, answerer: Answerer) -> list[Answer | None]:
        try:
            return super()._answer(slot, inquiry, answerer)
        except SimulatorError as error:  # the agent must still be led out of its inquiry
            self.lost.setdefault(slot, error)
            return [None] * len(inquiry.questions)


class SupervisedEngine(Engine):
    """Each slot has a simulator of its own, and each attempt at an episode a new one.

    Simulators start in the background while the other slots go on. An episode whose simulator
    fails begins again, and when its attempts are used up it is recorded as TEACh would record it.

    Args:
        instances: Drawn from as slots fall free.
        open_episode: Brings a new simulator to an instance's start. It runs in a thread.
        launcher: Starts the simulators, and says whether a failure is worth another attempt.
    """

    def __init__(
        self,
        agent: RolloutAgent,
        answerer: Answerer,
        instances: Iterable[Instance],
        open_episode: Callable[[Instance, Unity], Episode],
        launcher: UnityLauncher,
        slots: int,
        on_queued: Callable[[Sequence[Briefing]], None] | None = None,
    ) -> None:
        super().__init__(agent, answerer, (), slots, on_queued)
        self._waiting = iter(instances)
        self._retries: deque[Instance] = deque()
        self._open_episode = open_episode
        self._launcher = launcher
        self._threads = ThreadPoolExecutor(slots)
        self._attempts: dict[int, _Attempt] = {}
        self._tries: Counter[str] = Counter()
        self._batch: _ThreadedBatch = _ThreadedBatch(self._threads)

    def tick(self) -> list[EpisodeRecord]:
        self._refill()
        self.is_done = not self._attempts
        records = self._step()
        for slot in list(self._batch.lost):
            records += self._recover(slot)
        for record in records:
            record.attempts = self._tries[record.instance_id]
        return records

    def abandon(self) -> None:
        super().abandon()
        for attempt in self._attempts.values():
            attempt.unity.close()

    def close(self) -> None:
        self._launcher.close()  # first, as that ends the calls which the threads wait on
        self._threads.shutdown()

    def _refill(self) -> None:
        for slot in range(self._slots):
            if slot not in self._attempts and (instance := self._next_instance()):
                unity = self._launcher.launch()
                opening = self._threads.submit(self._open_episode, instance, unity)
                self._attempts[slot] = _Attempt(instance, unity, opening)
                self._tries[instance.instance_id] += 1
        running = self._batch.episodes
        openings = {s: a.opening for s, a in self._attempts.items() if s not in running}
        if not running:
            wait(openings.values(), _IDLE_TICK, FIRST_COMPLETED)
        opened = {slot: opening for slot, opening in openings.items() if opening.done()}
        started = self._batch.results(opened)
        self._announce(started.values())
        self._begin(started)

    def _next_instance(self) -> Instance | None:
        return self._retries.popleft() if self._retries else next(self._waiting, None)

    def _finish(self, slot: int) -> EpisodeRecord:
        self._attempts.pop(slot).unity.close()
        return super()._finish(slot)

    def _recover(self, slot: int) -> list[EpisodeRecord]:
        error, (instance, unity, _) = self._batch.lost.pop(slot), self._attempts[slot]
        unity.close()
        name = instance.instance_id
        is_retried = self._launcher.may_retry(name, self._tries[name], error)
        has_begun = slot in self._batch.episodes
        if has_begun and not is_retried:
            self._batch.episodes[slot].break_off("simulator_lost", str(error))
            return [self._finish(slot)]
        del self._attempts[slot]
        if has_begun:
            self._batch.remove(slot)
            self._agent.end(slot)
        if is_retried:
            self._retries.appendleft(instance)
            return []
        return [unstarted_record(instance, str(error))]
