"""The engine for AI2-THOR: simulators work at once, and one that fails is replaced."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple, TypeVar

from elba_pl.contracts.agent import Inquiry, RolloutAgent
from elba_pl.contracts.questions import Answer
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.contracts.scene import Answerer
from elba_pl.contracts.timeline import Briefing
from elba_pl.rollout.broken import unstarted_record
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.episode import Episode
from elba_pl.sim.thor.unity import SimulatorError, Unity, UnityLauncher
from elba_pl.teach.instance import Instance

T = TypeVar("T")

_IDLE_TICK = 0.2  # seconds; the Trainer notices SIGTERM only between ticks


class _Attempt(NamedTuple):
    instance: Instance
    unity: Unity
    opening: Future[Episode]


class SupervisedEngine(Engine):
    """Each slot has a simulator of its own, and each attempt at an episode a new one.

    Simulators start in the background while the other slots go on. An episode whose simulator
    fails begins again, and when its attempts are used up it is recorded as TEACh would record it.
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
        self._lost: dict[int, SimulatorError] = {}

    def tick(self) -> list[EpisodeRecord]:
        self._refill()
        self.is_done = not self._attempts
        records = self._step()
        for slot in list(self._lost):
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
        openings = {s: a.opening for s, a in self._attempts.items() if s not in self._active}
        if not self._active:
            wait(openings.values(), _IDLE_TICK, FIRST_COMPLETED)
        started = self._results({slot: each for slot, each in openings.items() if each.done()})
        if started and self._on_queued:
            self._on_queued([episode.briefing for episode in started.values()])
        self._begin(started)

    def _next_instance(self) -> Instance | None:
        return self._retries.popleft() if self._retries else next(self._waiting, None)

    def _each(self, slots: Iterable[int], work: Callable[[int], T]) -> dict[int, T]:
        return self._results(
            {s: self._threads.submit(work, s) for s in slots if s not in self._lost}
        )

    def _results(self, futures: dict[int, Future[T]]) -> dict[int, T]:
        results = {}
        for slot, future in futures.items():
            try:
                results[slot] = future.result()
            except SimulatorError as error:
                self._lost[slot] = error
        return results

    def _answer(self, slot: int, inquiry: Inquiry) -> list[Answer | None]:
        try:
            return super()._answer(slot, inquiry)
        except SimulatorError as error:  # the agent must still be led out of its inquiry
            self._lost.setdefault(slot, error)
            return [None] * len(inquiry.questions)

    def _finish(self, slot: int) -> EpisodeRecord:
        self._attempts.pop(slot).unity.close()
        return super()._finish(slot)

    def _recover(self, slot: int) -> list[EpisodeRecord]:
        error, (instance, unity, _) = self._lost.pop(slot), self._attempts[slot]
        unity.close()
        name = instance.instance_id
        is_retried = self._launcher.may_retry(name, self._tries[name], error)
        if slot in self._active and not is_retried:
            self._active[slot].break_off("simulator_lost", str(error))
            return [self._finish(slot)]
        del self._attempts[slot]
        if self._active.pop(slot, None):
            self._agent.end(slot)
        if is_retried:
            self._retries.appendleft(instance)
            return []
        return [unstarted_record(instance, str(error))]
