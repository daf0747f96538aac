"""How far a simulator agrees with the recorded games, and the rough twin's rates of refusal."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count, pairwise
from pathlib import Path
from statistics import NormalDist, fmean
from typing import Literal, NamedTuple

from msgspec import Struct

from elba_pl.corpus.replay import open_twin
from elba_pl.sim.backend import NO_OBJECT, Backend, Point
from elba_pl.sim.driver import REACH, Driver, pixel_of, select
from elba_pl.sim.thor.backend import ThorDriver
from elba_pl.sim.thor.unity import SimulatorError, UnityLauncher
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.sim.twin.rough import Attempt, Refusals
from elba_pl.teach.actions import Action
from elba_pl.teach.game import Event, Game, read_game
from elba_pl.teach.lexicon import SHUT_AWAY, exact_type
from elba_pl.teach.objects import BASINS, DISHES, SEATS
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import task_of

_PRIOR = 20  # attempts that the wider class's rate is worth. A rarer class gets no rate.
_FEWEST_RETRIES = 20
_STEPS = 10  # into which the variance is divided, and over which a chance is integrated
_RECEPTACLES = {
    "in a sink or tub": BASINS, "on a dish": DISHES, "on a burner": {"StoveBurner"},
    "in a toaster or coffee machine": SEATS, "in a container": SHUT_AWAY,
}  # fmt: skip


class Recorded(NamedTuple):
    attempt: Attempt
    failed: bool  # in Unity
    fails_in_twin: bool  # the plain one


def fit_refusals(games: Sequence[Sequence[Recorded]]) -> Refusals:
    """Each rate adds to the twin's own refusals just so many that the sum is the real number."""
    classes: dict[str, list[Recorded]] = defaultdict(list)
    for each in chain(*map(_without_repeated_looks, games)):
        for name in each.attempt.kinds:
            classes[name].append(each)
    rates: dict[str, float] = {}
    for name, group in sorted(classes.items()):
        if len(group) >= _PRIOR:
            allowed = sum(not each.fails_in_twin for each in group)
            excess = sum(each.failed - each.fails_in_twin for each in group)
            wider = rates.get(name.rpartition(", ")[0], 0.0)
            rates[name] = round(max(0, (excess + _PRIOR * wider) / (allowed + _PRIOR)), 3)
    fitted = Refusals(rates, {})
    retries: dict[str, list[tuple[Attempt, Recorded]]] = defaultdict(list)
    for first, second in chain(*map(pairwise, games)):
        is_rough = first.failed and not (first.fails_in_twin or second.fails_in_twin)
        is_retry = first.attempt[:3] == second.attempt[:3] and first.attempt != second.attempt
        if is_rough and is_retry and first.attempt.target and fitted.rate(first.attempt):
            retries[first.attempt.kind[0]].append((first.attempt, second))
    for action, pairs in sorted(retries.items()):
        if len(pairs) >= _FEWEST_RETRIES:
            fitted.shares[action] = _shares(pairs, fitted)
    return fitted


def _without_repeated_looks(game: Sequence[Recorded]) -> Iterator[Recorded]:
    """Leave out the looks that follow a refused one with the same thing in the hand.

    Unity refuses most of those too, and people try again and again, so they are no fresh draws.
    """
    stuck = set()
    for each in game:
        if (grip := (each.attempt.kind[0], each.attempt.situation)) not in stuck:
            yield each
        if each.failed and not each.attempt.target:
            stuck.add(grip)


def _shares(retries: list[tuple[Attempt, Recorded]], rates: Refusals) -> tuple[float, float, float]:
    """Return the shares that best foretell, by squared error, which retries failed too."""

    def error(parts: tuple[int, int, int]) -> float:
        total = 0.0
        for first, (second, failed, _) in retries:
            is_kept = True, first.pose == second.pose, first.spot == second.spot
            common = sum(part * kept for part, kept in zip(parts, is_kept, strict=True))
            total += (_fails_again(rates.rate(first), common / _STEPS) - failed) ** 2
        return total

    options = ((a, b, _STEPS - a - b) for a in range(_STEPS) for b in range(_STEPS + 1 - a))
    situation, pose, spot = (part / _STEPS for part in min(options, key=error))
    return situation, pose, spot


@cache
def _fails_again(rate: float, common: float) -> float:
    """Return the chance of a refusal after one whose draw has this much variance in common."""
    if common == 1:
        return 1.0
    normal, rest = NormalDist(), NormalDist(0, (1 - common**2) ** 0.5)
    firsts = (normal.inv_cdf(rate * (step + 0.5) / _STEPS) for step in range(_STEPS))
    return fmean(rest.cdf(normal.inv_cdf(rate) - common * first) for first in firsts)


def failure_rates(games: Sequence[Sequence[Recorded]], rough: Refusals) -> dict[str, list[float]]:
    """By kind: the attempts, and the shares that fail in Unity, the twin and the rough twin.

    The last is the mean over all seeds.
    """
    kinds: dict[str, list[tuple[float, float, float]]] = defaultdict(list)
    for attempt, failed, fails_in_twin in chain(*games):
        name, receptacle, *_ = attempt.kind
        if name == Action.PLACE:
            fits = (words for words, types in _RECEPTACLES.items() if receptacle in types)
            name += f" {next(fits, 'on furniture')}"
        kinds[name].append((failed, fails_in_twin, fails_in_twin or rough.rate(attempt)))
    return {
        name: [len(rows), *map(fmean, zip(*rows, strict=True))]
        for name, rows in sorted(kinds.items())
    }


Measure = Literal[
    "goal_reached", "move_agreement", "click_agreement", "refusal_agreement",
    "place_refusal_agreement",
]  # fmt: skip

_WALKING = (Action.FORWARD, Action.BACKWARD, Action.PAN_LEFT, Action.PAN_RIGHT)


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
    return event.is_interaction or (event.is_motion and event.name in _WALKING)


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
