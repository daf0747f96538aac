"""Guided replay: recorded events get their recorded poses and objects."""

from collections.abc import Iterable, Iterator

from elba_pl.contracts.timeline import Frames
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.facts import RoomFacts
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.game import REDOWNLOAD, Event, Game, GameSetup


def open_twin(game: GameSetup, facts: RoomFacts) -> Twin:
    """The twin at the game's initial state."""
    if not any(obj["objectType"] == "Floor" for obj in game.initial_state.objects):
        raise ElbaError(f"{game.path}: the initial state has no Floor. {REDOWNLOAD}")
    return Twin(game.initial_state, facts)


def open_game(game: Game, facts: RoomFacts) -> Driver:
    return Driver(open_twin(game, facts))


def replay_steps(driver: Driver, events: Iterable[Event]) -> Iterator[Event]:
    """Replay events, pausing before each of the Driver's steps."""
    for event in events:
        if event.is_step:
            yield event
        driver.follow(event)


def replay_frames(driver: Driver, events: Iterable[Event], size: int) -> list[Frames]:
    """Replay events, and return the view before each step and the one after the last."""
    frames = [driver.backend.render(size).frame for _ in replay_steps(driver, events)]
    return [*frames, driver.backend.render(size).frame]
