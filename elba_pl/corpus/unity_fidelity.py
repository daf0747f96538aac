"""How far a Unity build, as ELBA drives it, agrees with the recorded games."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from elba_pl.corpus.fidelity import Tally, Trial, goal_trials, is_tried, try_unaided
from elba_pl.sim.thor.backend import ThorDriver
from elba_pl.sim.thor.unity import SimulatorError, UnityLauncher
from elba_pl.teach.game import Game, read_game


def replay_in_unity(launcher: UnityLauncher, path: Path) -> Tally | None:
    """None if every attempt lost its simulator."""
    game, attempts = read_game(path), count(1)
    while True:
        unity = launcher.launch()
        try:
            return Tally.of(_trials(ThorDriver(unity, game), game))
        except SimulatorError as error:
            if not launcher.may_retry(game.game_id, next(attempts), error):
                return None
        finally:
            unity.close()


def _trials(driver: ThorDriver, game: Game) -> Iterator[Trial]:
    """Unity cannot be forked, so each try stands and is then mended where that is possible.

    An interaction that should have failed cannot be undone, and may spoil later trials.
    """
    for index, event in enumerate(game.events):
        if is_tried(event):
            yield try_unaided(driver, game, index)
        elif event.is_motion:
            driver.step(event.name)
        if event.is_motion and driver.backend.pose != event.pose_after:
            driver.backend.teleport(event.pose_after)
        if event.is_interaction and event.success and driver.last_target != event.oid:
            driver.repair(event)
    yield from goal_trials(driver.backend, game)
