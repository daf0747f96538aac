"""How far the twin, or a Unity build, agrees with the recorded games, action by action."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from elba_pl.corpus.refusals import Recorded
from elba_pl.corpus.replay import open_twin
from elba_pl.sim.backend import NO_OBJECT, Backend, Point
from elba_pl.sim.driver import REACH, Driver, pixel_of, select
from elba_pl.sim.thor.backend import ThorDriver
from elba_pl.sim.thor.unity import SimulatorError, UnityLauncher
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.sim.twin.rough import Attempt
from elba_pl.teach.actions import Action
from elba_pl.teach.game import Event, Game, read_game
from elba_pl.teach.lexicon import exact_type
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import task_of

Measure = Literal[
    "goal_reached", "move_agreement", "click_agreement", "refusal_agreement",
    "place_refusal_agreement",
]  # fmt: skip

_STEPS = (Action.FORWARD, Action.BACKWARD, Action.PAN_LEFT, Action.PAN_RIGHT)


class Trial(Struct):
    """One recorded outcome, against the simulator's own."""

    measure: Measure
    game_id: str
    event: int  # an index into the game's `interactions`; for a goal, their number
    action: str  # for a goal, the task
    object_type: str
    cause: str | None  # of the disagreement; None if they agree


class Tally(NamedTuple):
    trials: Counter[Measure]
    disagreements: list[Trial]
    attempts: Sequence[Recorded] = ()  # those that the rough twin may refuse

    @classmethod
    def of(cls, trials: Iterable[Trial]) -> "Tally":
        trials = list(trials)
        return cls(Counter(t.measure for t in trials), [t for t in trials if t.cause])


def replay_game(path: Path, facts: RoomFacts) -> Tally:
    game, trials, attempts = read_game(path), [], []
    guided = Driver(twin := open_twin(game, facts))
    for index, event in enumerate(game.events):
        is_refused = False
        if _is_tried(event):
            trials.append(_try_unaided(unaided := Driver(twin.fork()), game, index))
            is_refused = unaided.last_target is None
        if attempt := _attempt_of(event, twin):
            attempts.append(Recorded(attempt, not event.success, is_refused))
        guided.follow(event)
    return Tally.of([*trials, *_goal_trials(twin, game)])._replace(attempts=attempts)


def _attempt_of(event: Event, twin: Twin) -> Attempt | None:
    """A failure names no target, so every attempt is taken to be on what the twin would choose."""
    if event.is_motion:
        return twin.attempt(Action(event.name), None, None)
    if not event.is_interaction or not Driver(twin).hand_allows(action := Action(event.name)):
        return None
    assert event.x is not None and event.y is not None
    return twin.attempt(action, select(twin, action, point := (event.x, event.y)), point)


def _is_tried(event: Event) -> bool:
    return event.is_interaction or (event.is_motion and event.name in _STEPS)


def _try_unaided(driver: Driver, game: Game, index: int) -> Trial:
    """Take a recorded action from its name and point alone. This changes the driver's world."""
    event, backend = game.events[index], driver.backend
    action, where = Action(event.name), (game.game_id, index, event.name)
    if event.is_motion:
        moved = driver.step(action)
        cause = None if moved == bool(event.success) else "not blocked" if moved else "blocked"
        return Trial("move_agreement", *where, "", cause)
    assert event.x is not None and event.y is not None
    point = (event.x, event.y)
    chosen = select(backend, action, point)
    chosen_id = chosen["objectId"] if chosen else ""
    miss = None if chosen_id == event.oid or not event.success else _miss(backend, point, chosen_id)
    done = driver.step(action, point)
    if event.success:
        cause = miss or (None if done else "refused")
        return Trial("click_agreement", *where, exact_type(event.oid or ""), cause)
    measure: Measure = "place_refusal_agreement" if action == Action.PLACE else "refusal_agreement"
    return Trial(measure, *where, exact_type(chosen_id), "not refused" if done else None)


def _goal_trials(backend: Backend, game: Game) -> list[Trial]:
    """After a whole replay: one trial if the recorded game met its task, else none."""
    task = task_of(game)
    if not check_progress(task, game.final_state.objects).success:
        return []
    cause = None if check_progress(task, backend.objects).success else "goal missed"
    return [Trial("goal_reached", game.game_id, len(game.events), task.task_name, "", cause)]


def _miss(backend: Backend, point: Point, chosen_id: str) -> str:
    if chosen_id:
        return f"chose {exact_type(chosen_id)}"
    if (pixel := pixel_of(point)) is None:
        return "off the screen"
    under = backend.segment(*(range(at, at + 1) for at in pixel)).item()
    hit = "wall" if under == NO_OBJECT else backend.objects[under]["objectType"]
    return f"hit {hit}" + (", out of reach" if backend.distance_at(point) > REACH else "")


def replay_in_unity(launcher: UnityLauncher, path: Path) -> Tally | None:
    """None if every attempt lost its simulator."""
    game, attempts = read_game(path), count(1)
    while True:
        unity = launcher.launch()
        try:
            return Tally.of(_unity_trials(ThorDriver(unity, game), game))
        except SimulatorError as error:
            if not launcher.may_retry(game.game_id, next(attempts), error):
                return None
        finally:
            unity.close()


def _unity_trials(driver: ThorDriver, game: Game) -> Iterator[Trial]:
    """Unity cannot be forked, so each try stands and is then mended where that is possible.

    An interaction that should have failed cannot be undone, and may spoil later trials.
    """
    for index, event in enumerate(game.events):
        if _is_tried(event):
            yield _try_unaided(driver, game, index)
        elif event.is_motion:
            driver.step(event.name)
        if event.is_motion and driver.backend.pose != event.pose_after:
            driver.backend.teleport(event.pose_after)
        if event.is_interaction and event.success and driver.last_target != event.oid:
            driver.repair(event)
    yield from _goal_trials(driver.backend, game)
